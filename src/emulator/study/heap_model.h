/* heap_model.h: the model that places blocks as the firmware's own allocator does. */
#pragma once

#include "emulator/run/run.h"

typedef struct {
    const Scheme *scheme;
    HeapConfig config; /* With the release and the alignment that agree best. */
    bool agrees;       /* On every address. If not, the allocator was changed or damaged. */
} HeapModel;

HeapModel heap_model_find(const KernelLayout *layout, const RunRecord *run);
/* The model with a last region of many megabytes. The heap borrows *config, which is filled. */
Heap *heap_model_create_roomy(const HeapModel *model, HeapConfig *config);
