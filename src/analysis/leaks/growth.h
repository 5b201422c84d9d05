/* growth.h: whether something grew all through a run, as a leak does.
 *
 * The run is cut into slices of equal activity, not of equal time or equally many calls: the clock
 * moves when an allocation follows a free, and when time passes between two calls. So start-up, a
 * burst and a tear-down each fall into a single slice, however many calls they have. */
#pragma once

#include "script/known.h"

enum {
    SLICE_COUNT = 64,
    START_UP_SLICES = SLICE_COUNT / 8,
    LEAST_LEAKED_BLOCKS = 4,
    BEATS_PER_SLICE = 4,
    BEAT_COUNT = SLICE_COUNT * BEATS_PER_SLICE
};

typedef struct {
    uint32_t *moments; /* stb_ds: the clock before each call, and last at the end. */
    uint32_t length;
    uint64_t beats_per_moment; /* Times 2^32. */
    bool counts_calls; /* The input has no times and hardly a free, so each call moves it. */
} RunClock;

RunClock run_clock_create(const Timeline *timeline);
void run_clock_destroy(RunClock *clock);

static inline uint32_t run_clock_beat(const RunClock *clock, uint32_t moment) {
    return (uint32_t)(moment * clock->beats_per_moment >> 32);
}

static inline uint32_t run_clock_slice(const RunClock *clock, uint32_t moment) {
    return run_clock_beat(clock, moment) / BEATS_PER_SLICE;
}

/* There are two signs of a leak. Each test gives the number of blocks that came to stay after
 * start-up, if they kept coming at about the same pace to the last, and otherwise 0. */

/* The first sign: blocks that have outlived by far those of their kind that were freed. It finds a
 * slow leak beside much traffic. */
typedef struct {
    uint32_t births[SLICE_COUNT];    /* Blocks that are live at the end, by when they came. */
    uint32_t lifetimes[SLICE_COUNT]; /* Freed blocks, by how many whole slices they lived. */
    uint64_t failing_slices;         /* Bit i: a request of this owner's failed in slice i. */
} GrowthSeries;

/* False if too few births lie far enough apart for any lifetimes to make them overdue. */
bool growth_may_be_overdue(const GrowthSeries *history);
/* In how many slices nearly every freed block was freed. */
uint32_t growth_usual_lifetime(const uint32_t lifetimes[SLICE_COUNT]);
/* `usual_lifetime` is that of the whole heap, for a kind that has too few frees to tell its own. */
uint32_t growth_of_overdue(const GrowthSeries *history, uint32_t usual_lifetime);

/* The second sign: the fewest live blocks rise by far more than their number ever fell. It finds a
 * backlog, whose blocks are all freed, but ever later. `changes` has the blocks that came in each
 * beat, less those that went. */
uint32_t growth_of_floor(const int32_t changes[BEAT_COUNT], uint64_t failing_slices);
