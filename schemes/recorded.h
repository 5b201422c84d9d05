/* recorded.h: a heap that chooses nothing. The caller says where each block lies, as a log told
 * it, and the heap keeps the holes in between, in address order. heap_allocate always fails on it;
 * the other functions of scheme.h work as usual. */
#pragma once

#include "schemes/scheme.h"

/* Headers, rounding and merging are those of `like`; if that is NULL, a block is its data alone.
 * Unless `sized`, the regions only enclose the blocks, and have no markers. NULL, with the reason,
 * where heap_create would refuse. */
Heap *recorded_create(const Scheme *like, const HeapConfig *config, bool sized, Refusal *refusal);

/* The hole that holds an address, with a cursor on it; its size is 0 if there is none. */
Hole recorded_hole_at(const Heap *heap, uint64_t address, HoleCursor *cursor);
/* Whether no block has ever covered an address. */
bool recorded_is_unseen(const Heap *heap, uint64_t address);
/* Takes a block's bytes out of whichever holes have them. `first` is NULL, or saves a search
 * by pointing at the hole that holds the block's first byte. */
void recorded_take(Heap *heap, const Placement *place, const HoleCursor *first, Sink sink);
