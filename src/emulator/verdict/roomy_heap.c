#include "emulator/verdict/roomy_heap.h"

#include "base/arrays.h"

#include <assert.h>

enum { ROOMY_BYTES = 16 << 20, USUAL_BASE = 0x20000000, MAX_COMPARED_CALLS = 2000 };

/* How many of the run's first calls the model answers as the firmware did. */
static size_t count_agreements(const Scheme *scheme, const HeapConfig *config,
                               const RunRecord *run) {
    Refusal refusal;
    Heap *heap = heap_create(scheme, config, &refusal);
    struct {
        uint32_t key;
        Placement value;
    } *live = NULL;
    size_t count = 0;
    for (; heap && count < MIN(arrlenu(run->calls), MAX_COMPARED_CALLS); count++) {
        const SeenCall *call = &run->calls[count];
        Placement place = {0};
        if (call->c_library || call->is_void)
            continue;
        if (call->kind == SEEN_FREE && hmgeti(live, call->address) >= 0) {
            place = hmget(live, call->address);
            heap_release(heap, &place, (Sink){0});
            (void)hmdel(live, call->address);
        } else if (call->kind != SEEN_FREE) {
            bool fits = heap_allocate(heap, call->size_bytes, (Sink){0}, &place);
            if ((fits ? placement_pointer(&place) : 0) != call->address)
                break;
            hmput(live, call->address, place);
        }
    }
    hmfree(live);
    heap_destroy(heap);
    return count;
}

Heap *roomy_heap_create(const KernelLayout *layout, const RunRecord *run, HeapConfig *config) {
    static const uint32_t alignments[] = {8, 32, 16, 4};
    const Scheme *scheme = schemes[layout->scheme == SCHEME_COUNT ? SCHEME_HEAP_4 : layout->scheme];
    HeapConfig own = {&targets[TARGET_CORTEX_M], DEFAULT_KERNEL, alignments[0], .region_count = 1,
                      .regions = {{layout->heap.address, layout->heap.size_bytes}}};
    for (size_t i = 0; i < run->region_count; own.region_count = ++i)
        own.regions[i] = run->regions[i];
    *config = own;
    size_t most = 0;
    for (size_t i = 0; i < COUNT_OF(alignments); i++)
        for (size_t release = kernel_release_count; release-- > 0;) {
            own.align_bytes = alignments[i];
            own.kernel = kernel_releases[release];
            size_t count = count_agreements(scheme, &own, run);
            if (count > most)
                *config = own;
            most = MAX(most, count);
        }
    Refusal refusal;
    config->regions[config->region_count - 1].size_bytes = ROOMY_BYTES;
    Heap *heap = config->regions[0].address ? heap_create(scheme, config, &refusal) : NULL;
    if (heap)
        return heap;
    /* heap_3 has no place of its own, and heap_5 may have been given nonsense. */
    config->region_count = 1;
    config->regions[0] = (Region){USUAL_BASE, ROOMY_BYTES};
    heap = heap_create(scheme, config, &refusal);
    assert(heap && "every scheme accepts the usual place");
    return heap;
}
