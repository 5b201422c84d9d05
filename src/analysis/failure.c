#include "analysis/failure.h"

Failure failure_explain(const Timeline *timeline, uint32_t call) {
    Failure failure = {CAUSE_UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN};
    if (timeline_knows_free(timeline, call)) {
        HeapFigures figures = timeline_figures(timeline, call);
        failure.free_bytes = figures.free_bytes;
        failure.largest_bytes = figures.largest_bytes;
    }
    if (timeline->script->calls[call].flags & CALL_SIZE_UNKNOWN)
        return failure;
    uint64_t request_bytes = timeline_request(timeline, call);
    uint64_t needed_bytes = heap_needed(timeline->heap, request_bytes);
    if (timeline->knows_requests)
        failure.requested_bytes = request_bytes;
    if (needed_bytes || !request_bytes)
        failure.needed_bytes = needed_bytes;

    if (!needed_bytes)
        failure.cause = request_bytes ? CAUSE_TOO_LARGE : CAUSE_ZERO_SIZE;
    else if (failure.free_bytes == UNKNOWN)
        failure.cause = CAUSE_UNKNOWN;
    else if (needed_bytes > timeline->heap->capacity_bytes)
        failure.cause = CAUSE_TOO_LARGE;
    else if (failure.free_bytes >= needed_bytes && failure.largest_bytes < needed_bytes)
        failure.cause = CAUSE_FRAGMENTATION;
    else
        failure.cause = CAUSE_EXHAUSTED;
    return failure;
}

const char *cause_name(Cause cause) {
    static const char *const names[] = {NULL, "zero_size", "too_large", "fragmentation",
                                        "exhausted"};
    return names[cause];
}
