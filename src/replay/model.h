/* model.h: runs a Script's calls on a model of an allocator. */
#pragma once

#include "script/timeline.h"

/* Runs the calls that the Script has gained. */
void model_extend(Timeline *timeline);
/* A Timeline keeps no events. This does a call of any Timeline again, with a sink for them, to a
 * `heap` that stands at position `call`. */
void model_repeat(const Timeline *timeline, Heap *heap, uint32_t call, Sink sink);
