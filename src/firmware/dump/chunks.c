/* chunks.c: heap_3 leaves the work to the C library. This reads newlib's two mallocs, whose
 * variables the map must name. Each chunk has its size ahead of its data. */
#include "base/arrays.h"
#include "base/compare.h"
#include "firmware/dump/dump.h"

enum { WORD = 4, POINTER_ALIGN = 8 };

static void add_chunk(Walk *walk, uint64_t address, uint64_t end, HeaderState state,
                      bool is_sound) {
    Header header = {address,
                     0,
                     (uint32_t)(end - address),
                     (uint16_t)(align_up(address + WORD, POINTER_ALIGN) - address),
                     state,
                     is_sound ? NULL : "its size does not lead to the next chunk",
                     !is_sound};
    walk->fault_count += !is_sound;
    if (end > address)
        arrput(walk->headers, header);
}

typedef struct {
    const Ram *ram;
    uint64_t start, limit;
    uint64_t *ends; /* stb_ds, in order: what the variables below the arena point at in it. */
} NanoArena;

/* sbrk keeps the break in a variable of the user's naming, so any may be the one. */
static bool may_be_break(const NanoArena *arena, uint64_t address) {
    return arena->ends &&
           bsearch(&address, arena->ends, arrlenu(arena->ends), sizeof address, compare_uint64);
}

static void list_ends(NanoArena *arena) {
    for_each (piece, arena->ram->pieces)
        for (uint64_t at = align_up(piece->region.address, WORD);
             at < MIN(region_end(piece->region), arena->start); at += WORD)
            if (ram_word(arena->ram, at, 0) - arena->start <= arena->limit - arena->start)
                arrput(arena->ends, ram_word(arena->ram, at, 0));
    arrsort(arena->ends, compare_uint64);
}

/* Follows sizes to the hole or, if that is 0, to the last place that may be the break. Returns
 * where it arrived; 0 if it did not. *stop is where the sizes ceased to make sense. */
static uint64_t follow_sizes(const NanoArena *arena, uint64_t at, uint64_t hole, uint64_t *stop) {
    enum { LEAST_BYTES = 2 * WORD };
    uint64_t limit = hole ? MIN(hole, arena->limit) : arena->limit, end = 0;
    for (uint64_t size_bytes;; at += size_bytes) {
        end = (hole ? at == hole : may_be_break(arena, at)) ? at : end;
        size_bytes = ram_word(arena->ram, at, 0);
        if (at >= limit || size_bytes < LEAST_BYTES || size_bytes % WORD || size_bytes > limit - at)
            break;
    }
    *stop = at;
    return end;
}

/* The first chunk after a bad one from which the sizes lead on; 0 if there is none. */
static uint64_t find_next_chunk(const NanoArena *arena, uint64_t bad, uint64_t hole) {
    enum { SEARCHED_BYTES = 64 << 10, MAX_TRIES = 64 };
    uint64_t stop;
    int tries = 0;
    for (uint64_t at = bad + 3ULL * WORD;
         at < MIN(bad + SEARCHED_BYTES, arena->limit) && tries < MAX_TRIES; at += WORD) {
        /* A variable that points at a chunk's data is no break. */
        if (follow_sizes(arena, at, hole, &stop) > at || at == hole)
            return at;
        tries += stop > at;
    }
    return 0;
}

/* newlib-nano lists its free chunks by address. Returns the break. */
static uint64_t walk_nano(const Dump *dump, Walk *walk, uint64_t start, uint64_t limit) {
    enum { MAX_FAULTS = 16 };
    NanoArena arena = {&dump->ram, start, limit};
    list_ends(&arena);
    uint64_t hole = dump_value(dump, "__malloc_free_list"), at = align_up(start, WORD);
    while (at < limit) {
        uint64_t stop, end = follow_sizes(&arena, at, hole, &stop);
        for (; at < (end ? end : stop); at += ram_word(arena.ram, at, 0))
            add_chunk(walk, at, at + ram_word(arena.ram, at, 0), HEADER_USED, true);
        if (end && !hole)
            break;
        bool is_free = end;
        uint64_t size_bytes = ram_word(arena.ram, at, 0),
                 link = is_free ? ram_word(arena.ram, at, 1) : hole;
        bool is_listed = !link || (link > at && link < limit);
        bool is_sound = is_free && is_listed && size_bytes >= 2ULL * WORD &&
                        size_bytes % WORD == 0 && size_bytes <= (link ? link : limit) - at;
        uint64_t next = is_sound ? at + size_bytes
                        : is_listed && walk->fault_count < MAX_FAULTS
                            ? find_next_chunk(&arena, at, link)
                            : 0;
        add_chunk(walk, at, next ? next : limit,
                  !next     ? HEADER_UNREAD
                  : is_free ? HEADER_FREE
                            : HEADER_USED,
                  is_sound);
        at = next ? next : limit;
        hole = link;
    }
    arrfree(arena.ends);
    return at;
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
                            : HEADER_USED,
                  is_sound);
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
    add_chunk(walk, top, region_end(*arena), HEADER_FREE, true);
    return true;
}
