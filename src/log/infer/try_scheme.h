/* try_scheme.h: replays one stretch of a log on an endless heap, to see how far an allocator holds.
 */
#pragma once

#include "log/infer/infer_scheme.h"

typedef struct {
    uint32_t calls, frees;
} Followed;

/* The first calls, for as long as they get the address that the log has. */
Followed try_scheme_follow(const Script *script, const Allocator *allocator,
                           const Stretch *stretch);
/* Whether blocks went to other stretches only when the lowest had no room, as on heap_5. */
bool try_scheme_overflows(const Script *script, const Allocator *allocator,
                          const Stretches *stretches);
