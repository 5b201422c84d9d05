/* panels.h: from settings to the heaps that they ask for. */
#pragma once

#include "script/script.h"

typedef struct {
    uint64_t scheme; /* A SchemeId, or SCHEME_RECORDED. */
    HeapConfig config;
    const ChipHeap *chip_heap;
    /* False for a log whose size nobody gave; the one region then has size 0. */
    bool sized;
    unsigned panel;
} PanelPlan;

typedef struct {
    PanelPlan of[MAX_PANELS];
    size_t count;
} PanelPlans;

/* For a reader: infers heap_5 from regions, and the pool's block size from the largest request.
 * The calls before `first_new_call` were looked at last time. */
void panels_infer(Script *script, uint32_t first_new_call);
/* One plan for each combination of the comma lists. False for settings that cannot apply. */
bool panels_plan(const Script *script, PanelPlans *plans, Error *error);
/* Makes an error about the heap's settings a usage error, or gives it their line in the input. */
bool panels_blame(const Script *script, Error *error);

typedef struct {
    TargetId target;
    uint32_t align_bytes;
} Platform;

typedef struct {
    Platform of[32];
    size_t count;
} Platforms;

/* Those that a log or a dump may come from, each once: what is presumed, then the commonest. */
Platforms platforms_to_try(Platform presumed);
