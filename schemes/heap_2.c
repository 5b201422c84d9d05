/* heap_2: best fit from a list sorted by size. Neighbouring holes are never merged. */
#include "schemes/model.h"

// clang-format off
static const Rules releases[] = {
    {KERNEL(11, 0, 0), ROUND_TIGHT,    MISUSE_ASSERTS,  .marks_use = true},
    {KERNEL(10, 5, 0), ROUND_PADDED,   MISUSE_ASSERTS,  .marks_use = true},
    {KERNEL(10, 4, 6), ROUND_PADDED,   MISUSE_CORRUPTS, .marks_use = false},
    {KERNEL(10, 4, 3), ROUND_PADDED,   MISUSE_CORRUPTS, .skips_aligned_start = true},
    {0,                ROUND_WRAPPING, MISUSE_CORRUPTS, .skips_aligned_start = true, .refuses_whole_heap = true},
};
// clang-format on

static bool lay_out(Heap *heap, Refusal *refusal) {
    heap->header_bytes = model_header_bytes(heap);
    if (!model_lay_out_trimmed(heap, heap->header_bytes, refusal))
        return false;
    heap->capacity_bytes -= heap->rules->refuses_whole_heap;
    return true;
}

/* A newcomer goes ahead of holes of its own size. */
static void release(Heap *heap, Hole block, Sink sink) {
    (void)sink;
    HoleCursor cursor;
    holes_seek_fit(&heap->holes, block.size_bytes, &cursor);
    holes_insert(&heap->holes, &cursor, block);
}

static bool allocate(Heap *heap, uint64_t request_bytes, uint64_t needed_bytes, Sink sink,
                     Placement *place) {
    HoleCursor cursor;
    if (!model_search(heap, needed_bytes, sink, &cursor) || needed_bytes > heap->capacity_bytes)
        return false;
    Hole hole = holes_get(&heap->holes, &cursor);
    holes_remove(&heap->holes, &cursor);
    Hole rest = model_cut(heap, hole, request_bytes, needed_bytes, sink, place);
    if (rest.size_bytes)
        release(heap, rest, sink);
    return true;
}

const Scheme heap_2_scheme = {
    .name = "heap_2",
    .summary = "best fit, never merges",
    .order = ORDER_BY_SIZE,
    .links_in_header = true,
    .rules = releases,
    .lay_out = lay_out,
    .needed = model_needed_with_header,
    .allocate = allocate,
    .release = release,
};
