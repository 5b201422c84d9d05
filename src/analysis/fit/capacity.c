#include "analysis/fit/capacity.h"

#include "base/arrays.h"
#include "base/compare.h"

/* Of a sample of the last requests: the largest, and then ever further down. */
static void choose_measures(const Workload *workload, FutureNeed *need) {
    enum { SAMPLE = 2048 };
    uint32_t *sizes = NULL;
    for (size_t i = arrlenu(workload->demands); i-- > 0 && arrlen(sizes) < SAMPLE;)
        if (workload->demands[i].needed_bytes)
            arrput(sizes, workload->demands[i].needed_bytes);
    arrsort(sizes, compare_uint32);
    size_t ranks[MEASURES] = {1}, count = arrlenu(sizes);
    for (size_t i = 1; i < MEASURES; i++)
        ranks[i] = ranks[i - 1] * 3 / 2 + 1;
    for (size_t i = MEASURES; i-- > 0;) {
        uint32_t size_bytes = ranks[i] <= count ? sizes[count - ranks[i]] : 0;
        if (size_bytes > (need->count ? need->measure_bytes[need->count - 1] : 0))
            need->measure_bytes[need->count++] = size_bytes;
    }
    arrfree(sizes);
}

static void raise_to(Capacity *most, const Capacity *other) {
    for (size_t i = 0; i < MEASURES; i++)
        most->of[i] = MAX(most->of[i], other->of[i]);
}

FutureNeed future_need_create(const Workload *workload) {
    enum { ENTRIES = 1 << 14 };
    size_t count = arrlenu(workload->demands);
    FutureNeed need = {.stride = count / ENTRIES + 1};
    choose_measures(workload, &need);
    size_t entries = count / need.stride + 2;
    memset(arraddnptr(need.most, entries), 0, entries * sizeof *need.most);
    uint32_t *slot_bytes = memory_zeroed(workload->slot_count, sizeof *slot_bytes);
    Capacity live = {0};
    for (size_t i = 0; i < count; i++) {
        const Demand *demand = &workload->demands[i];
        if (demand->needed_bytes)
            slot_bytes[demand->slot] = demand->needed_bytes;
        capacity_count(&live, &need, slot_bytes[demand->slot], demand->needed_bytes ? 1 : -1);
        if (demand->needed_bytes >= need.measure_bytes[0])
            raise_to(&need.most[i / need.stride], &live);
    }
    for (size_t i = entries - 1; i-- > 0;)
        raise_to(&need.most[i], &need.most[i + 1]);
    free(slot_bytes);
    return need;
}

void future_need_destroy(FutureNeed *need) {
    arrfree(need->most);
}

uint64_t capacity_lack_bytes(const Capacity *capacity, const FutureNeed *need, size_t position) {
    const Capacity *most = &need->most[(position + need->stride - 1) / need->stride];
    int64_t lack_bytes = 0;
    for (size_t i = 0; i < need->count; i++)
        lack_bytes = MAX(lack_bytes, (most->of[i] - capacity->of[i]) * need->measure_bytes[i]);
    return (uint64_t)lack_bytes;
}
