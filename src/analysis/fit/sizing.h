/* sizing.h: what can be said about the size of each heap that a Script's settings ask for. */
#pragma once

#include "analysis/fit/fit.h"
#include "analysis/leaks/leaks.h"

typedef struct {
    PanelPlan plan;
    Fit fit;
    bool is_estimate;
    char obstacle[256]; /* Why there is no figure; else empty. */
} Answer;

typedef struct {
    LeakSentence *leaks; /* stb_ds array; the caller frees it, whatever sizing_find returns. */
    Answer answers[MAX_PANELS];
    size_t count;
} Sizing;

/* Changes the Script's settings of scheme and heap size. False for settings that cannot apply, and
 * for an input that is not a list of calls on one heap. */
bool sizing_find(Script *script, FitProgress progress, Sizing *sizing, Error *error);
