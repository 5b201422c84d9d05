#include "analysis/fit/workload.h"

#include "base/arrays.h"

Workload workload_from(const Timeline *timeline) {
    Workload workload = {0};
    uint32_t *slot_of_block = memory_zeroed(arrlenu(timeline->blocks), sizeof(uint32_t));
    uint32_t *unused_slots = NULL;
    uint64_t live_bytes = 0;
    uint32_t end = arrlenu(timeline->blocks) ? arrlast(timeline->blocks).call + 1 : 0;
    arrsetcap(workload.demands, end);
    for (uint32_t call = 0; call < end; call++) {
        const Result *result = &timeline->results[call];
        if (result->outcome == OUTCOME_KEPT)
            slot_of_block[result->block] =
                slot_of_block[timeline->results[timeline_call(timeline, call)->target].block];
        bool frees = result->outcome == OUTCOME_FREED || result->outcome == OUTCOME_STALE_FREE;
        if (result->outcome != OUTCOME_ALLOCATED && !frees)
            continue;
        uint32_t *slot = &slot_of_block[result->block];
        uint32_t size_bytes = timeline->blocks[result->block].place.size_bytes;
        if (frees) {
            arrput(workload.demands, ((Demand){.slot = *slot}));
            arrput(unused_slots, *slot);
            live_bytes -= size_bytes;
            continue;
        }
        *slot = arrlenu(unused_slots) ? arrpop(unused_slots) : workload.slot_count++;
        arrput(workload.demands, ((Demand){timeline_request(timeline, call), size_bytes, *slot}));
        live_bytes += size_bytes;
        workload.peak_bytes = MAX(workload.peak_bytes, live_bytes);
        workload.largest_bytes = MAX(workload.largest_bytes, size_bytes);
    }
    arrfree(unused_slots);
    free(slot_of_block);
    return workload;
}
