/* failure.h: why an allocation failed. */
#pragma once

#include "replay/timeline.h"

/* The first that applies. */
typedef enum {
    CAUSE_UNKNOWN,
    CAUSE_ZERO_SIZE,
    CAUSE_TOO_LARGE,     /* It would fail on the empty heap. */
    CAUSE_FRAGMENTATION, /* Enough bytes are free, in no one hole. */
    CAUSE_EXHAUSTED,
} Cause;

/* Each figure is UNKNOWN where the input cannot tell. */
typedef struct {
    Cause cause;
    uint64_t requested_bytes, needed_bytes, free_bytes, largest_bytes;
} Failure;

Failure failure_explain(const Timeline *timeline, uint32_t call);
const char *cause_name(Cause cause); /* "too_large"; NULL for CAUSE_UNKNOWN. */
