/* panel_runs.h: a Machine for each panel, kept in step with the settings. */
#pragma once

#include "scenario/line_up.h"
#include "scenario/machine/running.h"

/* The heaps that a scenario is run on. */
typedef struct {
    PanelPlans plans; /* None, if the settings make no sense yet. */
    bool is_chip;     /* One run then has them all. */
} HeapPlan;

/* Start from {0}. */
typedef struct {
    HeapPlan plan;
    size_t count; /* 0 until they have been started. */
    Machine *machines[MAX_PANELS];
    PanelRun runs[MAX_PANELS]; /* Unused with one Machine, which writes to the Script itself. */
} PanelRuns;

/* What the Script's settings, or its chip, ask for now. */
HeapPlan heap_plan_from(Script *script);
bool heap_plans_agree(const HeapPlan *a, const HeapPlan *b);

void panel_runs_start(PanelRuns *runs, Program *program, const HeapPlan *plan);
/* Brings what they have done into the Script. An error is placed at `offset`. */
void panel_runs_collect(PanelRuns *runs, Program *program, uint32_t offset);
void panel_runs_destroy(PanelRuns *runs); /* Leaves it as {0}. */
