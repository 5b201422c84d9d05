/* pool: blocks of one size with no headers. The one freed last is handed out first. */
#include "schemes/model.h"

#include <inttypes.h>

static const Rules releases[] = {{.double_free = MISUSE_CORRUPTS}};

static bool lay_out(Heap *heap, Refusal *refusal) {
    Region array = heap->config->regions[0];
    uint64_t start = model_up(heap, array.address), skipped_bytes = start - array.address;
    uint64_t stride_bytes = model_up(heap, heap->config->block_bytes);
    if (stride_bytes == 0 || array.size_bytes < skipped_bytes + stride_bytes)
        return model_refuse(refusal, "%" PRIu64 " bytes do not hold one pool block of %" PRIu64,
                            array.size_bytes, heap->config->block_bytes);
    uint64_t count = (array.size_bytes - skipped_bytes) / stride_bytes;
    if (count > MAX_POOL_BLOCKS)
        return model_refuse(refusal, "this pool would have %" PRIu64 " blocks; the limit is %d",
                            count, MAX_POOL_BLOCKS);
    for (uint64_t i = 0; i < count; i++)
        holes_append(&heap->holes, (Hole){start + i * stride_bytes, (uint32_t)stride_bytes});
    heap->capacity_bytes = stride_bytes;
    return true;
}

static uint64_t needed(const Heap *heap, uint64_t request_bytes) {
    if (request_bytes == 0)
        return 0;
    if (request_bytes <= heap->config->block_bytes)
        return heap->capacity_bytes;
    /* The gap after a block is not for data, so this must come out larger than any hole. */
    return request_bytes > heap->capacity_bytes ? request_bytes : heap->capacity_bytes + 1;
}

static bool allocate(Heap *heap, uint64_t request_bytes, uint64_t needed_bytes, Sink sink,
                     Placement *place) {
    HoleCursor cursor;
    if (needed_bytes > heap->capacity_bytes || !model_search(heap, needed_bytes, sink, &cursor))
        return false;
    model_cut(heap, holes_get(&heap->holes, &cursor), request_bytes, needed_bytes, sink, place);
    place->spare_bytes = (uint32_t)(heap->config->block_bytes - request_bytes);
    holes_remove(&heap->holes, &cursor);
    return true;
}

static void release(Heap *heap, Hole block, Sink sink) {
    (void)sink;
    HoleCursor cursor;
    holes_seek_fit(&heap->holes, 0, &cursor);
    holes_insert(&heap->holes, &cursor, block);
}

const Scheme pool_scheme = {
    .name = "pool",
    .summary = "blocks of one size",
    .order = ORDER_NEWEST_FIRST,
    .rules = releases,
    .lay_out = lay_out,
    .needed = needed,
    .allocate = allocate,
    .release = release,
};
