/* heap_extent.h: what a log's addresses tell about the heap that it came from. */
#pragma once

#include "log/infer/infer_scheme.h"

typedef struct Survey {
    Verdict verdict;
    Stretches stretches;
    size_t apart_count; /* Of the stretches. */
    unsigned revision;  /* Changes when calls that were replayed would now come out otherwise. */
    uint32_t calls_done;
    uint32_t calls_judged; /* How many there were when the verdict was reached. */
} Survey;

/* Catches up with a log that has addresses; other scripts get no survey. It fills script->survey,
 * and gives the settings that were left open their inferred values. The cost follows what is new.
 */
void survey_update(Script *script);

/* Whether a logged pointer belongs to another heap. One that lies beyond the end of a heap that is
 * smaller than the logged one does not: that is a what-if. */
bool survey_is_outside(const Script *script, uint64_t pointer);

/* Whether the log's lowest block lies well above the given base, with no word of those below. */
bool survey_misses_first_blocks(const Script *script);

/* Regions that enclose all blocks of a log. While it grows, they grow by doubling. */
void survey_enclose(const Script *script, HeapConfig *config);
