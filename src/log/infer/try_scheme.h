/* try_scheme.h: replays one stretch of a log on an endless heap, to see how far a verdict holds. */
#pragma once

#include "log/infer/infer_scheme.h"

typedef struct {
    uint32_t calls, frees;
} Followed;

/* The first calls, for as long as they get the address that the log has. */
Followed rehearsal_follow(const Script *script, const Verdict *verdict, const Stretch *stretch);
/* Whether blocks went to other stretches only when the lowest had no room, as on heap_5. */
bool rehearsal_overflows(const Script *script, const Verdict *verdict, const Stretches *stretches);
