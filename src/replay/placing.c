#include "replay/placing.h"

#include "base/arrays.h"
#include "base/bisect.h"
#include "log/infer/heap_extent.h"
#include "schemes/recorded.h"

static uint64_t end_of(const Placement *place) {
    return place->address + place->size_bytes;
}

/* The loss shows at `call`, but may have happened as soon as those bytes were last freed. */
void placing_miss_block(Timeline *timeline, uint32_t call, uint64_t address) {
    uint32_t whole_until = timeline->first_gap == NO_CALL ? 0 : call;
    for (size_t i = arrlenu(timeline->blocks); !whole_until && i-- > 0;) {
        const Block *block = &timeline->blocks[i];
        if (block->place.address <= address && address < end_of(&block->place))
            whole_until = block->freed_by == NO_CALL ? call : block->freed_by + 1;
    }
    timeline_lose_line(timeline, call, whole_until);
}

/* The list of holes serves as a sorted map: an entry's size is its block's index plus one. */
void placing_note(Timeline *timeline, uint32_t block, bool live) {
    HoleList *index = &timeline->by_address;
    if (!index->chunks)
        return;
    HoleCursor cursor;
    uint64_t address = timeline->blocks[block].place.address;
    holes_seek_address(index, address, &cursor);
    if (live)
        holes_insert(index, &cursor, (Hole){address, block + 1});
    else
        holes_remove(index, &cursor);
}

static void index_blocks(Timeline *timeline) {
    holes_init(&timeline->by_address);
    for (uint32_t i = 0; i < arrlenu(timeline->blocks); i++)
        if (timeline->blocks[i].freed_by == NO_CALL)
            placing_note(timeline, i, true);
}

static uint32_t last_block_below(const Timeline *timeline, uint64_t address) {
    HoleCursor cursor;
    holes_seek_address(&timeline->by_address, address, &cursor);
    return holes_previous(&timeline->by_address, &cursor)
               ? holes_get(&timeline->by_address, &cursor).size_bytes - 1
               : NO_BLOCK;
}

static void evict(Timeline *timeline, uint32_t call, uint32_t index) {
    Block *block = &timeline->blocks[index];
    timeline_lose_line(timeline, call, block->call + 1);
    heap_release(timeline->heap, &block->place, (Sink){0});
    block->freed_by = call;
    placing_note(timeline, index, false);
    arrput(timeline->evictions, ((Eviction){call, index}));
}

/* The block as its own line tells it, without a spare. */
static bool shape_block(const Timeline *timeline, uint32_t call, Placement *place) {
    const Call *logged = &timeline->script->calls[call];
    uint32_t header_bytes = timeline->heap->header_bytes;
    uint64_t size_bytes =
        timeline->knows_requests ? heap_needed(timeline->heap, logged->size_bytes) : 0;
    size_bytes = MAX(MAX(size_bytes, logged->size_bytes), MAX(header_bytes, 1));
    *place = (Placement){.address = logged->address - header_bytes,
                         .size_bytes = (uint32_t)size_bytes,
                         .data_bytes = (uint32_t)MIN(logged->size_bytes, size_bytes - header_bytes),
                         .header_bytes = (uint16_t)header_bytes,
                         .pointer_offset = (uint16_t)header_bytes};
    return size_bytes <= MAX_HEAP_BYTES && logged->address >= header_bytes &&
           end_of(place) > place->address;
}

/* Its hole was not as long as the log had shown, so the block kept no spare after all. */
static void give_back_spare(Timeline *timeline, Block *block, Placement core) {
    Placement spare = {end_of(&core), block->place.size_bytes - core.size_bytes};
    heap_release(timeline->heap, &spare, (Sink){0});
    block->place = core;
}

static void clear_way(Timeline *timeline, uint32_t call, const Placement *place) {
    if (!timeline->by_address.chunks)
        index_blocks(timeline);
    for (;;) {
        uint32_t index = last_block_below(timeline, end_of(place));
        if (index == NO_BLOCK || end_of(&timeline->blocks[index].place) <= place->address)
            return;
        Placement core;
        shape_block(timeline, timeline->blocks[index].call, &core);
        if (end_of(&core) > place->address)
            evict(timeline, call, index);
        else
            give_back_spare(timeline, &timeline->blocks[index], core);
    }
}

static bool lies_within(const Placement *place, Hole hole) {
    return hole.size_bytes && end_of(place) <= hole.address + hole.size_bytes;
}

/* The kernel hands out a hole whole if the rest would be too small to split off. */
static void keep_small_rest(const Timeline *timeline, uint32_t call, Hole hole, Placement *place) {
    uint64_t rest_bytes = hole.address + hole.size_bytes - end_of(place);
    if (!rest_bytes || rest_bytes > 2ULL * place->header_bytes ||
        (!timeline_knows_free(timeline, call) &&
         recorded_is_unseen(timeline->heap, end_of(place) + rest_bytes - 1)))
        return;
    place->size_bytes += rest_bytes;
    place->spare_bytes = (uint32_t)rest_bytes;
}

/* Every modelled scheme cuts from a hole's low end, so something lies below a block that is further
 * up. But regions that were only inferred may hide a seam, and an allocator that was not recognised
 * may pass over bytes that it has used before. */
static bool shows_hidden_block(const Timeline *timeline, const Placement *place) {
    const Verdict *verdict = &timeline->script->survey->verdict;
    if (!timeline->knows_headers || timeline->overruns)
        return false;
    if (!timeline->knows_size && arrlen(timeline->blocks))
        return verdict->scheme_shown && verdict->scheme != SCHEME_HEAP_5;
    return verdict->scheme_shown || recorded_is_unseen(timeline->heap, place->address - 1);
}

/* First fit would have taken a lower hole that is large enough, so that hole was not free. Bytes
 * that were never used prove nothing, since the heap may be smaller than is said. */
static void check_first_fit(Timeline *timeline, uint32_t call, const Placement *place) {
    const Verdict *verdict = &timeline->script->survey->verdict;
    const Heap *heap = timeline->heap;
    HoleCursor cursor;
    if (!timeline_knows_free(timeline, call) || timeline->overruns || !verdict->scheme_shown ||
        schemes[verdict->scheme]->order != ORDER_BY_ADDRESS ||
        !holes_seek_fit(&heap->holes, place->size_bytes, &cursor))
        return;
    uint64_t address = holes_get(&heap->holes, &cursor).address;
    if (address < place->address && !recorded_is_unseen(heap, address + place->size_bytes - 1))
        placing_miss_block(timeline, call, address);
}

bool placing_allocate(Timeline *timeline, uint32_t call, Placement *place) {
    if (!shape_block(timeline, call, place))
        return false;
    HoleCursor cursor;
    Hole hole = recorded_hole_at(timeline->heap, place->address, &cursor);
    if (!lies_within(place, hole)) {
        Hole room = recorded_hole_at(timeline->checkpoints[0].heap, place->address, &cursor);
        if (!lies_within(place, room)) {
            timeline->overruns |= room.size_bytes > 0;
            return false;
        }
        clear_way(timeline, call, place);
        hole = recorded_hole_at(timeline->heap, place->address, &cursor);
    }
    if (hole.size_bytes && hole.address < place->address && shows_hidden_block(timeline, place))
        placing_miss_block(timeline, call, hole.address);
    check_first_fit(timeline, call, place);
    if (lies_within(place, hole))
        keep_small_rest(timeline, call, hole, place);
    recorded_take(timeline->heap, place, hole.size_bytes ? &cursor : NULL, (Sink){0});
    return true;
}

void placing_apply(const Timeline *timeline, Heap *heap, uint32_t call, Sink sink) {
    size_t first = 0;
    LOWER_BOUND(first, arrlenu(timeline->evictions), timeline->evictions[first].call < call);
    for (; first < arrlenu(timeline->evictions) && timeline->evictions[first].call == call; first++)
        heap_release(heap, &timeline->blocks[timeline->evictions[first].block].place, (Sink){0});
    recorded_take(heap, &timeline->blocks[timeline->results[call].block].place, NULL, sink);
}
