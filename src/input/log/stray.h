/* stray.h: a log frees an address that is not live. Is the program at fault, or the log? */
#pragma once

#include "input/script.h"

typedef enum {
    STRAY_DOUBLE_FREE,
    STRAY_BAD_POINTER, /* No allocation can have returned it. */
    STRAY_LATE_START,  /* The block is older than the log. */
    STRAY_LOST_LINE,   /* The line that allocated it is missing. */
} Stray;

/* `call` is about to follow the Script's calls, which show no gap so far. `earlier_free` is the
 * latest free of the same address, or NO_CALL. `from_boot`: the log is known to hold the first
 * call. */
Stray stray_explain(const Script *script, const Call *call, uint32_t earlier_free, bool from_boot);
