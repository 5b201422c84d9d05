/* panels.h: from settings to the heaps that they ask for. */
#pragma once

#include "script/script.h"

typedef struct {
    uint64_t scheme; /* A SchemeId, or SCHEME_RECORDED. */
    HeapConfig config;
    const ChipHeap *chip_heap;
    /* False for a log whose size nobody gave. As recorded its regions then enclose its blocks;
     * under a scheme its one region has size 0. */
    bool sized;
} PanelPlan;

typedef struct {
    PanelPlan of[MAX_PANELS];
    size_t count;
} PanelPlans;

/* One plan for each combination of the comma lists. False for settings that cannot apply. A log
 * must have had its survey_update. */
bool panels_plan(const Script *script, PanelPlans *plans, Error *error);
/* The plan of a log as recorded, whether or not the settings ask for it. */
PanelPlan panels_plan_recorded(const Script *script);
/* Regions with no scheme can only mean heap_5. */
void panels_infer_scheme(Script *script);
/* Raises the pool's default block size to the largest request from `first_call` on. Without it,
 * each panels_plan looks at every call. */
void panels_infer_block(Script *script, uint32_t first_call);
/* Makes an error about the heap's settings a usage error, or gives it their line in the input. */
bool panels_blame(const Script *script, Error *error);
