/* roomy_heap.h: a model heap that places blocks as the firmware's own does, but never fills. */
#pragma once

#include "emulator/run/run.h"

/* Takes the release and the alignment from a run on the firmware's own heap, and makes the last
 * region many megabytes long. The heap borrows *config, which is filled here. */
Heap *roomy_heap_create(const KernelLayout *layout, const RunRecord *run, HeapConfig *config);
