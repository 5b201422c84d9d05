/* run_clock.h: how far a run has come at each call, from 0 to 1.
 *
 * It follows the input's times. Without times it moves when an allocation follows a free, so that
 * start-up, a burst and a tear-down each take one instant, however many calls they have. */
#pragma once

#include "script/known.h"

typedef struct {
    float progress;
    double elapsed; /* In the input's unit of time, or in calls. */
} ClockReading;

typedef struct {
    ClockReading *readings; /* stb_ds: one for every `stride` calls, and one for the end. */
    uint32_t stride;
    bool has_times;
    float tick; /* The usual advance, if it advances; 0 if it never does. */
} RunClock;

RunClock run_clock_create(const Timeline *timeline);
void run_clock_destroy(RunClock *clock);

/* `call` may also be the end of the timeline. */
ClockReading run_clock_read(const RunClock *clock, uint32_t call);
