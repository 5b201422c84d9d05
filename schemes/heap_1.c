/* heap_1: a boundary that only moves up. There are no headers, and nothing is ever freed. */
#include "schemes/model.h"

static const Rules releases[] = {
    {.since = KERNEL(10, 4, 6)},
    {.skips_aligned_start = true},
};

static bool lay_out(Heap *heap, Refusal *refusal) {
    if (!model_lay_out_trimmed(heap, 0, refusal))
        return false;
    heap->capacity_bytes -= heap->capacity_bytes > 0;
    return true;
}

static bool allocate(Heap *heap, uint64_t request_bytes, uint64_t needed_bytes, Sink sink,
                     Placement *place) {
    HoleCursor cursor;
    /* The real test is "less than", so the very last byte is never handed out. */
    if (!model_search(heap, needed_bytes, sink, &cursor) || needed_bytes == heap->holes.total_bytes)
        return false;
    Hole hole = holes_get(&heap->holes, &cursor);
    model_shrink(heap, &cursor, model_cut(heap, hole, request_bytes, needed_bytes, sink, place));
    return true;
}

const Scheme heap_1_scheme = {
    .name = "heap_1",
    .summary = "only moves up, never frees",
    .rules = releases,
    .lay_out = lay_out,
    .needed = model_needed_with_header,
    .allocate = allocate,
};
