/* reports.h: replays as tests need them: through `report --json`, or in memory. */
#pragma once

#include "input/input.h"
#include "replay/reel.h"
#include "replay/snapshot.h"

/* A jq filter applied to the first heap of `heapreel report ARGUMENTS --json`, on one line with no
 * newline. Valid until the next shell command. */
const char *report_of(const char *arguments, const char *filter);

/* Flags as "name=value" words with spaces between them. The caller destroys the settings. */
void settings_from_words(Settings *settings, const char *words);

typedef struct {
    Input *input;
    Reel *reel;
    const Timeline *timeline; /* The first panel. */
} Replayed;

Replayed replay_text(const char *text, const char *flag_words);
Replayed replay_file(const char *path, const char *flag_words);
void replayed_destroy(Replayed *replayed);

/* Fails the test unless the spans cover each region exactly, and the totals are their sums. */
void assert_spans_tile(const Snapshot *snapshot, const Timeline *timeline);
void assert_snapshots_equal(const Snapshot *a, const Snapshot *b);
