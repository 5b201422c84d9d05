/* placing.h: the calls of a Timeline that is shown as recorded. Only timeline.c includes this. */
#pragma once

#include "replay/timeline.h"

/* Where the log puts an allocation that succeeded; false if that is not in this heap. Takes the
 * bytes, first from any block that must have been freed on a line that was lost. */
bool placing_allocate(Timeline *timeline, uint32_t call, Placement *place);
/* Call for each block that is added or freed. */
void placing_note(Timeline *timeline, uint32_t block, bool live);
/* A block lay at `address` before `call`, and the log never showed it. */
void placing_miss_block(Timeline *timeline, uint32_t call, uint64_t address);
/* Does to `heap` what an allocation did. */
void placing_apply(const Timeline *timeline, Heap *heap, uint32_t call, Sink sink);
