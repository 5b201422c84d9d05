/* made_up_run.h: seeded logs of made-up firmware, whose leaks are known.
 *
 * A run has start-up blocks, traffic, a few habits that look like leaks and are none, and at most
 * one leak. Habits share tasks and sizes at random, and the seed also picks the style of the log.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Habit Habit;

typedef struct {
    const char *name;
    bool leaks;
    void (*act)(Habit *habit);
} HabitKind;

extern const HabitKind habit_kinds[];
extern const size_t habit_kind_count;

typedef enum { NAMES_NONE, NAMES_OWNERS, NAMES_SITES, NAMING_COUNT } Naming;

/* The arrays are stb_ds's. */
typedef struct {
    char *log;
    Naming naming;
    const HabitKind **kind_of_line; /* Of an allocation's habit, from line 0; NULL for traffic. */
    uint32_t lost_blocks;
} MadeUpRun;

/* `kind` is among the run's habits. */
MadeUpRun made_up_run(const HabitKind *kind, uint32_t seed);
void made_up_run_destroy(MadeUpRun *run);
