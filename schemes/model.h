/* model.h: the steps that the schemes are built from. Only schemes include this. */
#pragma once

#include "schemes/scheme.h"

extern const Scheme heap_1_scheme, heap_2_scheme, heap_3_scheme, heap_4_scheme, heap_5_scheme,
    pool_scheme;

static inline void model_emit(Sink sink, BlockEventKind kind, uint64_t address,
                              uint64_t size_bytes) {
    if (sink.emit)
        sink.emit(sink.context, (BlockEvent){kind, address, size_bytes});
}

static inline uint64_t model_down(const Heap *heap, uint64_t value) {
    return value & ~(uint64_t)(heap->config->align_bytes - 1);
}

static inline uint64_t model_up(const Heap *heap, uint64_t value) {
    return model_down(heap, value + heap->config->align_bytes - 1);
}

static inline void model_note_low_water(Heap *heap) {
    if (heap->holes.total_bytes < heap->min_free_bytes)
        heap->min_free_bytes = heap->holes.total_bytes;
}

/* A heap with its release's rules, and no holes yet. */
Heap *model_create(const Scheme *scheme, const HeapConfig *config);
/* What holds for every scheme: the regions are in order, apart, and within the target's reach. */
bool model_check_regions(const HeapConfig *config, Refusal *refusal);

/* Fills the refusal, and returns false. */
bool model_refuse(Refusal *refusal, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool model_refuse_small(const Heap *heap, Region region, uint64_t least_bytes, Refusal *refusal);

/* heap_1 and heap_2 give up one alignment unit of the array, and start inside it. */
bool model_lay_out_trimmed(Heap *heap, uint64_t least_bytes, Refusal *refusal);

/* A link and a size, rounded up to the alignment. */
uint32_t model_header_bytes(const Heap *heap);
/* The request and its header under the release's Rounding. */
uint64_t model_needed_with_header(const Heap *heap, uint64_t request_bytes);

/* Finds the first hole of the list that fits. A watcher sees each hole on the way. */
bool model_search(const Heap *heap, uint64_t size_bytes, Sink sink, HoleCursor *cursor);
/* Places a block at the low end of a hole. Returns the rest, whose size is 0 if it was too small
 * to split off. The list is left to the caller. */
Hole model_cut(const Heap *heap, Hole hole, uint64_t request_bytes, uint64_t needed_bytes,
               Sink sink, Placement *place);
/* Replaces the hole at the cursor by what is left of it, if anything. */
void model_shrink(Heap *heap, const HoleCursor *cursor, Hole rest);
/* Adds a hole to a list in address order, merging it with those that it touches, except with one
 * that starts at `fence`. */
void model_merge(Heap *heap, Hole hole, uint64_t fence, Sink sink);
