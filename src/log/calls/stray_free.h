/* stray_free.h: a log frees an address that is not live. Is the program at fault, or the log? */
#pragma once

#include "script/script.h"

typedef enum {
    STRAY_DOUBLE_FREE,
    STRAY_BAD_POINTER, /* No allocation can have returned it. */
    STRAY_LATE_START,  /* The block is older than the log. */
    STRAY_LOST_LINE,   /* The line that allocated it is missing. */
} Stray;

/* Whether a tool on a PC or another allocator's tracer wrote the log, rather than a kernel's hook:
 * its sizes are true requests, and it is unlikely to lose a line. */
bool log_is_from_a_tool(const Script *script);

/* `call` is about to follow the Script's calls. `earlier_free` is the
 * latest free of the same address, or NO_CALL. `from_boot`: the log is known to hold the first
 * call. */
Stray stray_explain(const Script *script, const Call *call, uint32_t earlier_free, bool from_boot);
