/* dump.h: a debugger's copy of a heap as a Timeline with no calls, whose blocks were always there.
 */
#pragma once

#include "replay/panels.h"
#include "replay/timeline.h"

/* Unless a size is given, the heap is as large as the dump. */
bool dump_settle_size(Script *script, Error *error);

/* Walks the headers. A corrupt one ends the walk, and is a result: see Timeline.corrupt_header.
 * NULL if the plan does not suit the dump; the error then names settings that do, if any. */
Timeline *dump_timeline(Script *script, const PanelPlan *plan, Error *error);
