/* sizes.h: a bag of holes' sizes, from which best fit picks. Small sizes are counted in bins,
 * since a search runs hundreds of millions of calls; the rare large ones go into a sorted list. */
#pragma once

#include "schemes/holes.h"

enum { WORD_BITS = 64, SIZE_BINS = WORD_BITS * WORD_BITS };
#define NO_SIZE UINT32_MAX

/* Sizes are in units of the alignment. */
typedef struct {
    uint64_t filled_words;      /* Bit w: filled[w] is not 0. */
    uint64_t filled[WORD_BITS]; /* Bit b of word w: the bin of size 64w + b is not empty. */
    uint32_t counts[SIZE_BINS];
    HoleList large;
} SizeBag;

static inline void size_bag_add(SizeBag *bag, uint32_t size) {
    if (size >= SIZE_BINS) {
        HoleCursor cursor;
        holes_seek_fit(&bag->large, size, &cursor);
        holes_insert(&bag->large, &cursor, (Hole){.size_bytes = size});
        return;
    }
    bag->counts[size]++;
    bag->filled[size / WORD_BITS] |= 1ULL << size % WORD_BITS;
    bag->filled_words |= 1ULL << size / WORD_BITS;
}

/* The size must be in the bag. */
static inline void size_bag_remove(SizeBag *bag, uint32_t size) {
    if (size >= SIZE_BINS) {
        HoleCursor cursor;
        holes_seek_fit(&bag->large, size, &cursor);
        holes_remove(&bag->large, &cursor);
        return;
    }
    uint64_t *word = &bag->filled[size / WORD_BITS];
    *word ^= (uint64_t)(--bag->counts[size] == 0) << size % WORD_BITS;
    bag->filled_words ^= (uint64_t)(*word == 0) << size / WORD_BITS;
}

/* The smallest size that is at least `size`, or NO_SIZE. */
static inline uint32_t size_bag_best(const SizeBag *bag, uint32_t size) {
    if (size < SIZE_BINS) {
        uint64_t near = bag->filled[size / WORD_BITS] >> size % WORD_BITS;
        if (near)
            return size + (uint32_t)__builtin_ctzll(near);
        uint64_t words_above = bag->filled_words & ~1ULL << size / WORD_BITS;
        if (words_above) {
            int word = __builtin_ctzll(words_above);
            return (uint32_t)(word * WORD_BITS + __builtin_ctzll(bag->filled[word]));
        }
    }
    HoleCursor cursor;
    return holes_seek_fit(&bag->large, size, &cursor) ? holes_get(&bag->large, &cursor).size_bytes
                                                      : NO_SIZE;
}
