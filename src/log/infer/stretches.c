#include "log/infer/stretches.h"

#include "base/arrays.h"
#include "base/bisect.h"

enum { CLUSTER_REACH_BYTES = 64 << 10 };

static uint64_t gap_after(const Stretch *stretch) {
    return stretch[1].start > stretch->end ? stretch[1].start - stretch->end : 0;
}

static void join_with_next(Stretches *stretches, size_t index) {
    Stretch *stretch = &stretches->of[index];
    stretch->end = MAX(stretch->end, stretch[1].end);
    stretch->block_count += stretch[1].block_count;

    stretches->count--;
    memmove(stretch + 1, stretch + 2, (stretches->count - index - 1) * sizeof *stretch);
}

static void join_closest(Stretches *stretches) {
    size_t closest = 0;
    for (size_t i = 1; i + 1 < stretches->count; i++)
        if (gap_after(&stretches->of[i]) < gap_after(&stretches->of[closest]))
            closest = i;
    join_with_next(stretches, closest);
}

void stretches_add(Stretches *stretches, uint64_t pointer, uint64_t size_bytes) {
    uint64_t end = pointer + MIN(MAX(size_bytes, 1), UINT64_MAX - pointer);
    size_t above = 0;
    LOWER_BOUND(above, stretches->count, stretches->of[above].start <= pointer);
    if (above && end <= stretches->of[above - 1].end) {
        stretches->of[above - 1].block_count++;
        return;
    }
    size_t index = stretches->count++;
    for (; index > 0 && stretches->of[index - 1].start > pointer; index--)
        stretches->of[index] = stretches->of[index - 1];
    stretches->of[index] = (Stretch){pointer, end, 1};
    if (index > 0 && gap_after(&stretches->of[index - 1]) <= STRETCH_REACH_BYTES)
        join_with_next(stretches, --index);
    while (index + 1 < stretches->count && gap_after(&stretches->of[index]) <= STRETCH_REACH_BYTES)
        join_with_next(stretches, index);
    if (stretches->count > MAX_REGIONS)
        join_closest(stretches);
}

const Stretch *stretches_find(const Stretches *stretches, uint64_t address) {
    for (size_t i = 0; i < stretches->count; i++)
        if (stretch_holds(&stretches->of[i], address))
            return &stretches->of[i];
    return NULL;
}

const Stretch *stretches_busiest(const Stretches *stretches) {
    const Stretch *busiest = stretches->of;
    for (size_t i = 1; i < stretches->count; i++)
        if (stretches->of[i].block_count > busiest->block_count)
            busiest = &stretches->of[i];
    return busiest;
}

Stretch stretches_cluster(const Stretches *stretches, const Stretch *member) {
    const Stretch *first = member, *last = member;
    while (first > stretches->of && gap_after(first - 1) <= CLUSTER_REACH_BYTES)
        first--;
    while (last + 1 < stretches->of + stretches->count && gap_after(last) <= CLUSTER_REACH_BYTES)
        last++;
    return (Stretch){first->start, last->end};
}
