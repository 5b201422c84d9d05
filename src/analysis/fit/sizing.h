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
    Settings settings;   /* The Script's, borrowed, with the schemes that were sized. */
    LeakSentence *leaks; /* stb_ds arrays; the caller frees both, whatever sizing_find returns. */
    char **notes;
    Answer answers[MAX_PANELS];
    size_t count;
} Sizing;

/* False for settings that cannot apply, and for an input that is not a list of calls on one heap.
 */
bool sizing_find(const Script *script, FitProgress progress, Sizing *sizing, Error *error);
