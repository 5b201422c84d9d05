#include "analysis/leaks/growth.h"

#include "base/arrays.h"

#include <math.h>

enum {
    LEAST_SPAN_SLICES = SLICE_COUNT / 5,
    LATE_SHARE = 5, /* At least one in so many must come in the later half. */
    ALLOCATIONS_PER_FREE = 10,
    OUTLIER_SHARE = 10, /* For so many blocks that stay, one that lived nearly as long may go. */
    LEAST_LATE_RISE = 6,
};
/* A quiet ending that a steady leak would show more rarely than this means that growth is over. */
#define QUIET_ENDING_CHANCE 0.01

static bool is_real_free(const Call *call) {
    return (call->kind == CALL_FREE) & (call->role != ROLE_NEVER_HELD) &
           ((call->target != NO_CALL) | (call->address != 0));
}

/* Half of the mean time from call to call; NAN without times. A counter that wraps counts on. */
static double notable_time(const Call *calls, uint32_t call_count) {
    enum { SAMPLES = 4096 };
    double total = 0, before = NAN;
    for (uint32_t i = 0; i < call_count; i += call_count / SAMPLES + 1) {
        total += calls[i].time > before ? calls[i].time - before : 0;
        before = isnan(calls[i].time) ? before : calls[i].time;
    }
    return isnan(before) ? NAN : total / call_count / 2;
}

RunClock run_clock_create(const Timeline *timeline) {
    const Call *calls = timeline->script->calls;
    const uint32_t *counts = timeline->outcome_counts;
    uint32_t call_count = timeline_end(timeline),
             free_count = counts[OUTCOME_FREED] + counts[OUTCOME_NEVER_FREES];
    double notable = notable_time(calls, call_count);
    RunClock clock = {.counts_calls =
                          timeline->script->kind == SCRIPT_LOG && isnan(notable) &&
                          free_count < counts[OUTCOME_ALLOCATED] / ALLOCATIONS_PER_FREE};
    arrsetlen(clock.moments, call_count + 1);
    bool has_freed = false;
    for (uint32_t i = 0; i < call_count; i++) {
        /* Without branches, which the mix of calls would defeat. */
        bool turns = has_freed & (calls[i].kind == CALL_ALLOCATE);
        bool waits = calls[i].time - calls[i ? i - 1 : 0].time > notable;
        has_freed = (has_freed & !turns) | is_real_free(&calls[i]);
        clock.length += turns | waits | clock.counts_calls;
        clock.moments[i] = clock.length;
    }
    clock.moments[call_count] = clock.length;
    clock.beats_per_moment = ((uint64_t)BEAT_COUNT << 32) / (clock.length + 1);
    return clock;
}

void run_clock_destroy(RunClock *clock) {
    arrfree(clock->moments);
}

/* Blocks that came to stay, by the slice in which they came. */
typedef struct {
    const uint32_t *gains;
    uint32_t horizon;           /* Of this slice and the later ones, it is too early to tell. */
    uint32_t least_late_blocks; /* Fewer in the later half could be chance. */
} Growth;

/* An owner whose requests fail cannot gain blocks, however much it leaks. */
static void stop_at_failure(Growth *growth, uint64_t failing_slices) {
    for (uint32_t i = growth->horizon; i-- > 0;) {
        if (failing_slices >> i & 1)
            growth->horizon = i + 1;
        if (growth->gains[i])
            return;
    }
}

static int compare_counts(const void *a, const void *b) {
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

/* A burst counts for no more than a few slices of the usual gain. */
static uint32_t most_telling_gain(const Growth *growth) {
    enum { USUAL_GAINS = 3 };
    uint32_t gains[SLICE_COUNT] = {0}, count = 0;
    for (uint32_t i = START_UP_SLICES; i < growth->horizon; i++)
        if (growth->gains[i])
            gains[count++] = growth->gains[i];
    qsort(gains, count, sizeof *gains, compare_counts);
    return USUAL_GAINS * gains[count / 2];
}

/* How many blocks came to stay after start-up, if they kept coming to the last; else 0. */
static uint32_t steady_blocks(Growth *growth, uint64_t failing_slices) {
    stop_at_failure(growth, failing_slices);
    uint32_t most = most_telling_gain(growth);
    uint32_t first = 0, last = 0, slices = 0, blocks = 0, late_slices = 0, late_blocks = 0;
    for (uint32_t i = START_UP_SLICES; i < growth->horizon; i++) {
        if (!growth->gains[i])
            continue;
        first = slices++ ? first : i;
        last = i;
        blocks += MIN(growth->gains[i], most);
        bool late = 2 * i + 1 >= first + growth->horizon;
        late_slices += late;
        late_blocks += late ? MIN(growth->gains[i], most) : 0;
    }
    if (slices < LEAST_LEAKED_BLOCKS || last - first < LEAST_SPAN_SLICES)
        return 0;
    double covered = (double)(last + 1 - first) / (growth->horizon - first);
    bool goes_on = pow(covered, slices - 1) >= QUIET_ENDING_CHANCE;
    bool keeps_pace = late_blocks * LATE_SHARE >= blocks && late_slices * LATE_SHARE >= slices;
    return goes_on && keeps_pace && late_blocks >= growth->least_late_blocks ? blocks : 0;
}

static uint32_t sum(const uint32_t *counts, uint32_t from, uint32_t to) {
    uint32_t total = 0;
    for (uint32_t i = from; i < to; i++)
        total += counts[i];
    return total;
}

bool growth_may_be_overdue(const GrowthSeries *history) {
    return sum(history->births, START_UP_SLICES, SLICE_COUNT - LEAST_SPAN_SLICES) > 0 &&
           sum(history->births, START_UP_SLICES, SLICE_COUNT) >= LEAST_LEAKED_BLOCKS;
}

uint32_t growth_usual_lifetime(const uint32_t lifetimes[SLICE_COUNT]) {
    enum { RARE_SHARE = 20 };
    uint32_t slices = 0, all = sum(lifetimes, 0, SLICE_COUNT);
    while (sum(lifetimes, slices, SLICE_COUNT) > all / RARE_SHARE)
        slices++;
    return slices;
}

uint32_t growth_of_overdue(const GrowthSeries *history, uint32_t usual_lifetime) {
    enum { TELLING_FREES = 20 };
    uint32_t slices = 0;
    while (2 * slices < SLICE_COUNT &&
           sum(history->lifetimes, slices, SLICE_COUNT) >
               sum(history->births, 0, SLICE_COUNT - 2 * slices) / OUTLIER_SHARE)
        slices++;
    uint32_t overdue_age = 2 * slices;
    if (sum(history->lifetimes, 0, SLICE_COUNT) < TELLING_FREES)
        overdue_age = MAX(overdue_age, usual_lifetime);
    return steady_blocks(&(Growth){history->births, SLICE_COUNT - overdue_age},
                         history->failing_slices);
}

uint32_t growth_of_floor(const int32_t changes[BEAT_COUNT], uint64_t failing_slices) {
    uint32_t fewest[SLICE_COUNT], live = 0, most = 0, deepest_fall = 0;
    for (uint32_t beat = 0; beat < BEAT_COUNT; beat++) {
        uint32_t *least = &fewest[beat / BEATS_PER_SLICE];
        *least = beat % BEATS_PER_SLICE ? *least : live;
        live += changes[beat];
        *least = MIN(*least, live);
        most = MAX(most, live);
        deepest_fall = MAX(deepest_fall, most - live);
    }
    uint32_t gains[SLICE_COUNT] = {0}, floor = fewest[SLICE_COUNT - 1];
    for (uint32_t i = SLICE_COUNT - 1; i-- > 0;) {
        gains[i] = floor - MIN(floor, fewest[i]);
        floor -= gains[i];
    }
    Growth growth = {gains, SLICE_COUNT - 1, LEAST_LATE_RISE + 2 * deepest_fall};
    return steady_blocks(&growth, failing_slices);
}
