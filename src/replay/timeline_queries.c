/* timeline_queries.c: the functions of timeline.h that only read. */
#include "base/arrays.h"
#include "base/bisect.h"
#include "log/infer/heap_extent.h"
#include "replay/timeline.h"

uint32_t timeline_end(const Timeline *timeline) {
    return (uint32_t)arrlenu(timeline->results);
}

uint64_t timeline_request(const Timeline *timeline, uint32_t call) {
    const Script *script = timeline->script;
    if (script->calls[call].flags & CALL_SIZE_UNKNOWN)
        return UNKNOWN;
    return script->survey ? verdict_request(&script->survey->verdict, &script->calls[call])
                          : script_call_size(script, call, timeline->config.kernel);
}

bool timeline_is_estimate(const Timeline *timeline) {
    return !timeline->knows_requests && !timeline->recorded && timeline->first_mismatch != NO_CALL;
}

const Checkpoint *timeline_checkpoint(const Timeline *timeline, uint32_t position) {
    size_t after = 0;
    LOWER_BOUND(after, arrlenu(timeline->checkpoints),
                timeline->checkpoints[after].position <= position);
    return &timeline->checkpoints[after - 1];
}

uint32_t timeline_list_live(const Timeline *timeline, const uint32_t *earlier, uint32_t block_count,
                            uint32_t position, uint32_t **live) {
    const Block *blocks = timeline->blocks;
    for_each (index, earlier)
        if (blocks[*index].freed_by >= position)
            arrput(*live, *index);
    for (; block_count < arrlenu(blocks) && block_is_made(&blocks[block_count], position);
         block_count++)
        if (blocks[block_count].freed_by >= position)
            arrput(*live, block_count);
    return block_count;
}

HeapFigures timeline_figures(const Timeline *timeline, uint32_t position) {
    return position ? timeline->results[position - 1].figures
                    : heap_figures(timeline->checkpoints[0].heap);
}

bool timeline_knows_free(const Timeline *timeline, uint32_t position) {
    return timeline->knows_size && timeline->knows_headers && !timeline->corrupt_header &&
           position <= timeline->whole_until && timeline->whole_until > 0;
}

uint64_t timeline_pointer(const Timeline *timeline, uint32_t call) {
    const Result *result = &timeline->results[call];
    if (result->block != NO_BLOCK)
        return placement_pointer(&timeline->blocks[result->block].place);
    bool as_logged = result->outcome == OUTCOME_OUTSIDE ||
                     result->outcome == OUTCOME_FREED_UNSEEN ||
                     result->outcome == OUTCOME_WILD_FREE;
    return as_logged ? timeline->script->calls[call].address : 0;
}

uint32_t timeline_step_number(const Timeline *timeline, uint32_t call) {
    size_t skipped = 0;
    LOWER_BOUND(skipped, arrlenu(timeline->skipped), timeline->skipped[skipped] <= call);
    return call + 1 - (uint32_t)skipped;
}

const char *outcome_name(Outcome outcome) {
    static const char *const names[OUTCOME_COUNT] = {
        [OUTCOME_ALLOCATED] = "allocated",
        [OUTCOME_FAILED] = "failed",
        [OUTCOME_FREED] = "freed",
        [OUTCOME_FREED_NULL] = "null",
        [OUTCOME_OUTSIDE] = "outside",
        [OUTCOME_FREED_UNSEEN] = "unseen",
        [OUTCOME_DOUBLE_FREE] = "double_free",
        [OUTCOME_NEVER_FREES] = "never_frees",
        [OUTCOME_WILD_FREE] = "wild_free",
    };
    return names[outcome];
}
