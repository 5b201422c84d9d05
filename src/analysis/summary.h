/* summary.h: what became of one heap over a whole run. */
#pragma once

#include "analysis/failure.h"
#include "analysis/leaks/leaks.h"

enum { MAX_LISTED_FAULTS = 100 };

/* Counted from the spans at the end. Each figure is UNKNOWN where the input cannot tell. The arrays
 * are stb_ds's. */
typedef struct {
    const Timeline *timeline;
    KnownHeap end;
    uint64_t steps, allocations, frees, failures; /* Allocations and frees that took effect. */
    uint64_t bytes[SPAN_KIND_COUNT];              /* See snapshot_known_totals. */
    uint64_t live_blocks;
    uint32_t peak_call; /* The first call after which blocks took the most, or NO_CALL. */

    Failure failure; /* The first; timeline->first_failure tells whether there is one. */
    Pins pins;       /* Only if its cause is fragmentation. */

    uint32_t *faults; /* The first few calls that were faults. */
    uint64_t fault_count;
    Leak *leaks;
    Holding *holdings;
} Summary;

/* Borrows the timeline and the owners, which must be up to date. */
Summary summary_create(const Timeline *timeline, const Owners *owners);
void summary_destroy(Summary *summary);

/* A failure, a fault, a corrupt header or a leak suspect. */
bool summary_has_trouble(const Summary *summary);
