/* panels.h: from settings to the heaps that they ask for. */
#pragma once

#include "input/script.h"

typedef struct {
    uint64_t scheme; /* A SchemeId, or SCHEME_RECORDED. */
    HeapConfig config;
    const ChipHeap *chip_heap;
} PanelPlan;

typedef struct {
    PanelPlan of[MAX_PANELS];
    size_t count;
} PanelPlans;

/* One plan for each combination of the comma lists. False for settings that cannot apply. */
bool panels_plan(const Script *script, PanelPlans *plans, Error *error);
/* Makes an error about the heap's settings a usage error, or gives it their line in the input. */
bool panels_blame(const Script *script, Error *error);
