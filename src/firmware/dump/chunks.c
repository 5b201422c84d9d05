/* chunks.c: heap_3 leaves the work to the C library. This reads newlib's two mallocs, whose
 * variables the map must name. Each chunk has its size ahead of its data. */
#include "base/arrays.h"
#include "firmware/dump/dump.h"

enum { WORD = 4, POINTER_ALIGN = 8 };

static void add_chunk(Walk *walk, uint64_t address, uint64_t end, HeaderState state) {
    Header header = {address, 0, (uint32_t)(end - address),
                     (uint16_t)(align_up(address + WORD, POINTER_ALIGN) - address), state};
    if (state == HEADER_UNREAD) {
        header.fault = "its size does not lead to the next chunk";
        header.damaged_bytes = 1;
        walk->fault_count++;
    }
    if (end > address)
        arrput(walk->headers, header);
}

/* sbrk keeps the break in a variable of the user's naming: the last boundary that one holds. */
static bool is_held_below(const Dump *dump, uint64_t address, uint64_t start) {
    return ram_find_word(&dump->ram, address, 0) < start;
}

/* newlib-nano lists its free chunks by address. Returns the break, or 0 if a size is bad. */
static uint64_t walk_nano(const Dump *dump, Walk *walk, uint64_t start, uint64_t limit) {
    const Ram *ram = &dump->ram;
    uint64_t hole = dump_value(dump, "__malloc_free_list"), at = align_up(start, WORD);
    for (uint64_t size_bytes; at < limit; at += size_bytes) {
        size_bytes = ram_word(ram, at, 0);
        bool is_sound = size_bytes >= 2 * WORD && size_bytes % WORD == 0 &&
                        size_bytes <= limit - at && (hole <= at || hole - at >= size_bytes);
        if (!is_sound && hole <= at)
            break;
        if (!is_sound)
            size_bytes = MIN(hole, limit) - at;
        add_chunk(walk, at, at + size_bytes,
                  !is_sound    ? HEADER_UNREAD
                  : at == hole ? HEADER_FREE
                               : HEADER_USED);
        hole = at == hole ? ram_word(ram, at, 1) : hole;
    }
    /* RAM above the break may look like chunks, but only for a few. */
    size_t count = arrlenu(walk->headers);
    for (size_t back = 0; back <= MIN(count, 4); back++) {
        uint64_t end = back ? walk->headers[count - back].address : at;
        if (!hole && is_held_below(dump, end, start) && (back < count || !count)) {
            arrsetlen(walk->headers, count - back);
            return end;
        }
        if (back < count && walk->headers[count - back - 1].state != HEADER_USED)
            break;
    }
    add_chunk(walk, at, limit, HEADER_UNREAD);
    return limit;
}

/* In full newlib the low bit of a size says that the chunk before is in use. Returns where the top
 * chunk starts, which grows with the break. */
static uint64_t walk_full(const Dump *dump, Walk *walk, uint64_t start, uint64_t limit) {
    const Ram *ram = &dump->ram;
    uint64_t top = ram_word(ram, dump_variable(dump, "__malloc_av_"), 2) + WORD;
    uint64_t at = align_up(start, POINTER_ALIGN) + WORD;
    if (top < at || top > limit)
        top = limit;
    for (uint64_t size_bytes; at < top; at += size_bytes) {
        size_bytes = ram_word(ram, at, 0) & ~3ULL;
        bool is_sound =
            size_bytes >= 4 * WORD && size_bytes % POINTER_ALIGN == 0 && size_bytes <= top - at;
        size_bytes = is_sound ? size_bytes : top - at;
        /* A free chunk also repeats its size in its last word. */
        bool is_free = !(ram_word(ram, at + size_bytes, 0) & 1) &&
                       ram_word(ram, at + size_bytes, -1) == size_bytes;
        add_chunk(walk, at, at + size_bytes,
                  !is_sound ? HEADER_UNREAD
                  : is_free ? HEADER_FREE
                            : HEADER_USED);
    }
    return top;
}

bool chunks_walk(const Dump *dump, Walk *walk, Error *error) {
    uint64_t nano = dump_value(dump, "__malloc_sbrk_start"),
             start = nano != UNKNOWN ? nano : dump_value(dump, "__malloc_sbrk_base");
    if (start == UNKNOWN || dump->ram.word_bytes != WORD) {
        error_usage(error,
                    "a dump of heap_3 can be read only through the variables of newlib's malloc");
        return error_hint(error,
                          "dump the whole RAM, and give --map; other C libraries are not known");
    }
    if (!start || start == UINT32_MAX)
        return error_set(error, "malloc has not been called yet, so there is no heap in the dump");
    Region *arena = &walk->config.regions[0];
    for_each (piece, dump->ram.pieces)
        if (region_holds(piece->region, start) &&
            !settings_given(&dump->script->settings, SETTING_HEAP)) {
            *arena = (Region){start, region_end(piece->region) - start};
            walk->remark = "the map does not tell how far sbrk may go, so all RAM above its start "
                           "counts as heap; --base and --heap correct that";
        }
    if (!region_holds(*arena, start) || !ram_has(&dump->ram, start)) {
        error_set(error, "malloc's memory starts at %s, which is not in the %s",
                  format_address(start).text, ram_has(&dump->ram, start) ? "heap" : "dump");
        return error_hint(error, "dump the whole RAM, and give the arena with --base and --heap");
    }
    uint64_t limit = region_end(*arena);
    for_each (piece, dump->ram.pieces)
        if (region_holds(piece->region, start))
            limit = MIN(limit, region_end(piece->region));
    uint64_t top = (nano != UNKNOWN ? walk_nano : walk_full)(dump, walk, start, limit);
    add_chunk(walk, top, region_end(*arena), HEADER_FREE);
    return true;
}
