/* panel_runs.h: a Machine for each panel, kept in step with the settings. */
#pragma once

#include "scenario/line_up.h"
#include "scenario/machine/running.h"

/* The heaps that a scenario is run on. */
typedef struct {
    PanelPlans plans; /* None, if the settings make no sense yet. */
    bool is_chip;     /* One run then has them all. */
} RunPlan;

/* Start from {0}. */
typedef struct {
    RunPlan plan;
    size_t count; /* 0 until they have been started. */
    Machine *machines[MAX_PANELS];
    PanelRun runs[MAX_PANELS]; /* Unused with one Machine, which writes to the Script itself. */
} PanelRuns;

/* What the Script's settings, or its chip, ask for now. */
RunPlan run_plan_from(Script *script);
bool run_plans_agree(const RunPlan *a, const RunPlan *b);

void panel_runs_start(PanelRuns *runs, Program *program, const RunPlan *plan);
/* Brings what they have done into the Script. An error is placed at `offset`. */
void panel_runs_collect(PanelRuns *runs, Program *program, uint32_t offset);
void panel_runs_destroy(PanelRuns *runs); /* Leaves it as {0}. */
