/* findings.h: why a run's list of calls may not be the whole story. */
#pragma once

#include "emulator/run/run.h"

typedef enum {
    /* The list is only "at least". */
    FOUND_STOP, /* The run died, or never reached the scheduler. */
    FOUND_SECOND_CORE,
    FOUND_UNRUN_SITE, /* `node` */
    FOUND_UNRUN_POINTER_CALL,
    FOUND_TASK_BEFORE_SITE, /* `task` has yet to make the call at `node`. */
    FOUND_TASK_IN_LOOP,     /* `task` has yet to leave the loop around `node`, and keeps blocks. */
    FOUND_DOUBT,            /* `doubt` at `node` */
    FOUND_OTHER_HARDWARE,   /* A run with other register values differs. */
    FOUND_HIGHER_PEAK,      /* `bytes` more, with the branch at `node` reversed. */
    FOUND_UNTRIED_BRANCH,   /* There was no time to reverse it. */
    FOUND_PACED_BY_DEVICE,  /* Blocks pile up from `node`, each after a poll. */
    FOUND_UNRUN_FREE,       /* While blocks pile up. */
    /* The list is whole, but only for as long as the run lasted. */
    FOUND_TASK_REPEATS,
    FOUND_CALLBACK_REPEATS, /* `node` is its entry. */
} FindingKind;

typedef struct {
    FindingKind kind;
    uint32_t node, task;
    DoubtKind doubt;
    uint64_t bytes;
} RunFinding;

static inline bool finding_is_repeat(const RunFinding *finding) {
    return finding->kind >= FOUND_TASK_REPEATS;
}

/* The globals that the application's code would have written, had all of it run. Returns an stb_ds
 * array. */
ImageSpan *findings_unsure_globals(const CodeGraph *graph, const RunRecord *run);

/* All that one run and the graph tell. Returns an stb_ds array. */
RunFinding *findings_of_run(const CodeGraph *graph, const KernelLayout *layout, RunRecord *run);
