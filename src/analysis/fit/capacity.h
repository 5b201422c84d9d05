/* capacity.h: a proof that a heap which never merges will fail, without running it to the failure.
 *
 * Take a size x, and let a block count for as many x as fit into it. Cutting a block never raises
 * the count. So a heap whose blocks and holes count for less than the live blocks will at some
 * later time must fail. A few sizes x among the largest requests are tried; best fit wears those
 * down. */
#pragma once

#include "analysis/fit/workload.h"

enum { MEASURES = 16 };

/* One count for each size x. */
typedef struct {
    int64_t of[MEASURES];
} Capacity;

typedef struct {
    uint32_t measure_bytes[MEASURES]; /* The sizes x, smallest first. */
    size_t count;
    size_t stride;
    Capacity *most; /* stb_ds. Entry i: the most that is live from demand i * stride on. */
} FutureNeed;

FutureNeed future_need_create(const Workload *workload);
void future_need_destroy(FutureNeed *need);

/* Counts a block or hole in (sign 1) or out (-1). */
static inline void capacity_count(Capacity *capacity, const FutureNeed *need, uint32_t size_bytes,
                                  int sign) {
    for (size_t i = 0; i < need->count && size_bytes >= need->measure_bytes[i]; i++)
        capacity->of[i] += size_bytes / 2 < need->measure_bytes[i]
                               ? sign
                               : sign * (int64_t)(size_bytes / need->measure_bytes[i]);
}

/* The least that one more hole must have, for the demands after `position` to be met. */
uint64_t capacity_lack_bytes(const Capacity *capacity, const FutureNeed *need, size_t position);
