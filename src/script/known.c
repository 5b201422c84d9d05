#include "script/known.h"

bool known_as_estimate(const Timeline *timeline) {
    return !known_requests(timeline) && timeline->agreement.first_mismatch != NO_CALL;
}

static uint64_t known_if(bool known, uint64_t figure) {
    return known ? figure : UNKNOWN;
}

static KnownHeap hide_unknown(const Timeline *timeline, uint32_t position, HeapFigures figures) {
    const Script *script = timeline->script;
    bool holes = known_free(timeline, position), history = script->kind != SCRIPT_DUMP;
    return (KnownHeap){known_if(known_size(timeline), heap_config_bytes(&timeline->config)),
                       known_if(holes, figures.free_bytes),
                       known_if(holes && history, figures.min_free_bytes),
                       known_if(holes, figures.largest_bytes),
                       known_if(holes, figures.hole_count),
                       known_if(history && script->facts.first_gap == NO_CALL,
                                timeline_figures(timeline, 0).free_bytes - figures.min_free_bytes)};
}

KnownHeap known_heap(const Timeline *timeline, uint32_t position) {
    return hide_unknown(timeline, position, timeline_figures(timeline, position));
}

KnownHeap known_counters(const Timeline *timeline, uint32_t position) {
    HeapFigures figures = heap_figures_as_kernel(timeline_figures(timeline, position));
    return hide_unknown(timeline, position, figures);
}

KnownBlock known_block(const Timeline *timeline, const Block *block) {
    const Placement *place = &block->place;
    bool request = known_requests(timeline), header = known_headers(timeline);
    return (KnownBlock){known_if(request, place->data_bytes), known_if(header, place->header_bytes),
                        known_if(request && header, placement_gap_bytes(place)),
                        known_if(request, place->spare_bytes), known_if(header, place->size_bytes)};
}

bool known_request(const Timeline *timeline, uint32_t call) {
    const Call *made = &timeline->script->calls[call];
    return made->kind == CALL_ALLOCATE && !(made->flags & CALL_SIZE_UNKNOWN) &&
           (known_requests(timeline) || made->flags & CALL_SIZE_GIVEN);
}
