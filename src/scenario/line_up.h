/* line_up.h: makes one Script of the runs of several panels. What they do in the same statement
 * becomes one step. Where they part, one goes on alone, and the others wait until it comes to the
 * statement at which they stand. */
#pragma once

#include "script/script.h"

/* Start from {0}. The pointers are stb_ds arrays. */
typedef struct {
    Script record;     /* Only its calls, cues, losses, actions, moves and faults are used. */
    uint32_t *call_at; /* Where each call that has been lined up stands in the Script. */
    uint32_t *action_at;
    size_t cues_done, losses_done, moves_done, faults_done;
} PanelRun;

/* Adds to the Script what the runs have gained. False if that makes too many calls. */
bool line_up(Script *script, PanelRun *runs, size_t count);
void panel_run_destroy(PanelRun *run); /* Leaves it as {0}. */
