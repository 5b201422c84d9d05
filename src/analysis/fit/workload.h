/* workload.h: the calls of a run without failures, ready to be repeated many times. Every
 * size that works makes these same calls, since a call depends only on whether others failed. */
#pragma once

#include "script/known.h"

typedef struct {
    uint64_t request_bytes;
    uint32_t needed_bytes; /* 0 for a free. */
    uint32_t slot;         /* Names the block while it lives; slots are used again. */
} Demand;

typedef struct {
    Demand *demands; /* stb_ds array; the caller frees it. It ends with the last allocation. */
    uint32_t slot_count;
    uint32_t largest_bytes; /* Of a block. */
    uint64_t peak_bytes;    /* The most that live blocks need at one time. */
} Workload;

Workload workload_from(const Timeline *timeline);
