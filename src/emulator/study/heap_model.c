#include "emulator/study/heap_model.h"

#include "base/arrays.h"

#include <assert.h>

enum { ROOMY_BYTES = 16 << 20, USUAL_BASE = 0x20000000, C_HEADER_BYTES = 8 };

typedef struct {
    uint32_t key;
    Placement value;
} PlacedBlock;

/* False if the model answers otherwise than the firmware did. */
static bool replay_call(Heap *heap, PlacedBlock **live, const SeenCall *call) {
    Placement place = {0};
    if (call->kind == SEEN_FREE) {
        place = hmget(*live, call->address);
        heap_release(heap, &place, (Sink){0});
        (void)hmdel(*live, call->address);
        return true;
    }
    bool fits = heap_allocate(heap, call->size_bytes, (Sink){0}, &place);
    if (fits)
        hmput(*live, call->address, place);
    return (fits ? placement_pointer(&place) : 0) == call->address;
}

/* How many of the run's first calls the model answers as the firmware did. What follows a bad
 * free, or what only the C library decides, counts as agreed. */
static size_t count_agreements(const HeapModel *model, const RunRecord *run) {
    Refusal refusal;
    Heap *heap = heap_create(model->scheme, &model->config, &refusal);
    PlacedBlock *live = NULL;
    size_t count = 0;
    for (; heap && count < arrlenu(run->calls); count++) {
        const SeenCall *call = &run->calls[count];
        if (call->c_library || call->is_void)
            continue;
        if (call->kind == SEEN_FREE ? hmgeti(live, call->address) < 0
                                    : model->scheme == schemes[SCHEME_HEAP_3] &&
                                          (call->kind == SEEN_REALLOC || !call->address))
            count = arrlenu(run->calls) - 1;
        else if (!replay_call(heap, &live, call))
            break;
    }
    hmfree(live);
    heap_destroy(heap);
    return count;
}

/* heap_3, and an allocator that is none of the kernel's, begin at their first block. */
static Region own_region(const KernelLayout *layout, const RunRecord *run) {
    if (layout->heap.address)
        return (Region){layout->heap.address, layout->heap.size_bytes};
    for_each (call, run->calls)
        if (call->address > C_HEADER_BYTES && !call->c_library)
            return (Region){call->address - C_HEADER_BYTES, ROOMY_BYTES};
    return (Region){USUAL_BASE, ROOMY_BYTES};
}

HeapModel heap_model_find(const KernelLayout *layout, const RunRecord *run) {
    static const uint32_t alignments[] = {8, 32, 16, 4};
    HeapModel tried = {schemes[layout->scheme == SCHEME_COUNT ? SCHEME_HEAP_4 : layout->scheme],
                       {&targets[TARGET_CORTEX_M], DEFAULT_KERNEL, alignments[0], .region_count = 1,
                        .regions = {own_region(layout, run)}}};
    for (size_t i = 0; i < run->region_count; tried.config.region_count = ++i)
        tried.config.regions[i] = run->regions[i];
    HeapModel best = tried;
    size_t most = 0;
    if (layout->scheme == SCHEME_COUNT && layout->has_allocator)
        return best;
    for (size_t i = 0; i < COUNT_OF(alignments); i++)
        for (size_t release = kernel_release_count; release-- > 0;) {
            tried.config.align_bytes = alignments[i];
            tried.config.kernel = kernel_releases[release];
            size_t count = count_agreements(&tried, run);
            tried.agrees = count == arrlenu(run->calls);
            /* newlib's first pointer lies 4 or 8 B above its base. */
            if (!tried.agrees && tried.scheme == schemes[SCHEME_HEAP_3]) {
                tried.config.regions[0].address ^= 4;
                tried.agrees = count_agreements(&tried, run) == arrlenu(run->calls);
            }
            if (tried.agrees)
                return tried;
            if (count > most && i == 0)
                best = tried;
            most = MAX(most, count);
        }
    return best;
}

Heap *heap_model_create_roomy(const HeapModel *model, HeapConfig *config) {
    Refusal refusal;
    *config = model->config;
    config->regions[config->region_count - 1].size_bytes = ROOMY_BYTES;
    Heap *heap = heap_create(model->scheme, config, &refusal);
    if (heap)
        return heap;
    config->region_count = 1; /* heap_5 may have been given nonsense. */
    config->regions[0] = (Region){USUAL_BASE, ROOMY_BYTES};
    heap = heap_create(model->scheme, config, &refusal);
    assert(heap && "every scheme accepts the usual place");
    return heap;
}
