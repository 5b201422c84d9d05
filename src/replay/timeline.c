#include "replay/timeline.h"

#include "base/arrays.h"

/* Checkpoints are this far apart, or further while copying the holes would cost more than the
 * calls between them. That bounds their memory by the number of calls. */
enum { CHECKPOINT_CALLS = 2048, CHECKPOINT_CALLS_PER_HOLE = 2 };

Timeline *timeline_create(const Script *script, const Scheme *scheme, const HeapConfig *config,
                          Error *error) {
    Timeline *timeline = memory_resize(NULL, sizeof *timeline);
    *timeline = (Timeline){.script = script,
                           .config = *config,
                           .first_failure = NO_CALL,
                           .first_mismatch = NO_CALL,
                           .knows_requests = true,
                           .knows_headers = true,
                           .knows_size = true,
                           .whole_until = UINT32_MAX};
    Refusal refusal;
    timeline->heap = heap_create(scheme, &timeline->config, &refusal);
    if (!timeline->heap) {
        error_set(error, "%s", refusal.text);
        timeline_destroy(timeline);
        return NULL;
    }
    arrput(timeline->checkpoints, ((Checkpoint){0, heap_clone(timeline->heap)}));
    return timeline;
}

void timeline_destroy(Timeline *timeline) {
    if (!timeline)
        return;
    for_each (checkpoint, timeline->checkpoints)
        heap_destroy(checkpoint->heap);
    arrfree(timeline->checkpoints);
    arrfree(timeline->results);
    arrfree(timeline->blocks);
    heap_destroy(timeline->heap);
    free(timeline);
}

uint32_t timeline_end(const Timeline *timeline) {
    return (uint32_t)arrlenu(timeline->results);
}

uint64_t timeline_request(const Timeline *timeline, uint32_t call) {
    if (timeline->script->calls[call].flags & CALL_SIZE_UNKNOWN)
        return UNKNOWN;
    return script_call_size(timeline->script, call, timeline->config.kernel);
}

static bool makes_call(const Timeline *timeline, const Call *call) {
    const ChipHeap *chip_heap = timeline->chip_heap;
    if (call->kind == CALL_STAGE ||
        (chip_heap && chip_heap->c_library != (bool)(call->flags & CALL_C_LIBRARY)))
        return false;
    /* A retry that was skipped has its first try's block, but succeeded only if it was due. */
    while (call->condition == WHEN_SUCCEEDED) {
        const Result *earlier = &timeline->results[call->after];
        if (earlier->outcome != OUTCOME_SKIPPED)
            return earlier->block != NO_BLOCK || earlier->outcome == OUTCOME_OUTSIDE;
        if (earlier->block == NO_BLOCK)
            return false;
        call = &timeline->script->calls[call->after];
    }
    return call->condition == WHEN_ALWAYS ||
           timeline->results[call->after].outcome == OUTCOME_FAILED;
}

static Outcome run_allocation(Timeline *timeline, uint32_t call, uint32_t *block) {
    Block made = {.call = call, .freed_by = NO_CALL, .lost_by = NO_CALL};
    if (!heap_allocate(timeline->heap, timeline_request(timeline, call), (Sink){0}, &made.place)) {
        timeline->first_failure = MIN(timeline->first_failure, call);
        return OUTCOME_FAILED;
    }
    *block = (uint32_t)arrlenu(timeline->blocks);
    arrput(timeline->blocks, made);
    return OUTCOME_ALLOCATED;
}

static Outcome run_free(Timeline *timeline, uint32_t call, uint32_t block_index) {
    const Call *free_call = &timeline->script->calls[call];
    if (block_index == NO_BLOCK)
        return free_call->target == NO_CALL && free_call->address ? OUTCOME_FREED_UNSEEN
                                                                  : OUTCOME_FREED_NULL;
    Block *block = &timeline->blocks[block_index];
    if (block->freed_by != NO_CALL)
        return OUTCOME_DOUBLE_FREE;
    if (!heap_release(timeline->heap, &block->place, (Sink){0}))
        return OUTCOME_NEVER_FREES;
    block->freed_by = call;
    return OUTCOME_FREED;
}

static Result run_call(Timeline *timeline, uint32_t index) {
    const Call *call = &timeline->script->calls[index];
    Result result = {.block = NO_BLOCK, .outcome = OUTCOME_SKIPPED};
    if (call->kind != CALL_STAGE && call->target != NO_CALL)
        result.block = timeline->results[call->target].block;
    if (makes_call(timeline, call)) {
        if (call->kind == CALL_FREE)
            result.outcome = run_free(timeline, index, result.block);
        else if (result.block == NO_BLOCK)
            result.outcome = run_allocation(timeline, index, &result.block);
    }
    result.figures = heap_figures(timeline->heap);
    return result;
}

static void mark_losses(Timeline *timeline) {
    const Script *script = timeline->script;
    for (; timeline->losses_done < arrlenu(script->losses); timeline->losses_done++) {
        const Loss *loss = &script->losses[timeline->losses_done];
        if (loss->call >= timeline_end(timeline) && !script->ended)
            return; /* It shows with the next call, which has yet to come. */
        uint32_t index = timeline->results[loss->allocation].block;
        if (index != NO_BLOCK && timeline->blocks[index].freed_by == NO_CALL)
            timeline->blocks[index].lost_by = MIN(loss->call, timeline_end(timeline) - 1);
    }
}

void timeline_extend(Timeline *timeline) {
    uint32_t call_count = script_call_count(timeline->script);
    arrsetcap(timeline->results, call_count);
    for (uint32_t call = timeline_end(timeline); call < call_count; call++) {
        uint32_t since = call - arrlast(timeline->checkpoints).position;
        if (since >= CHECKPOINT_CALLS &&
            since >= CHECKPOINT_CALLS_PER_HOLE * timeline->heap->holes.count)
            arrput(timeline->checkpoints, ((Checkpoint){call, heap_clone(timeline->heap)}));
        Result result = run_call(timeline, call);
        timeline->outcome_counts[result.outcome]++;
        arrput(timeline->results, result);
    }
    mark_losses(timeline);
}

void timeline_apply(const Timeline *timeline, Heap *heap, uint32_t call, Sink sink) {
    const Result *result = &timeline->results[call];
    Placement place;
    if (result->outcome == OUTCOME_ALLOCATED || result->outcome == OUTCOME_FAILED)
        heap_allocate(heap, timeline_request(timeline, call), sink, &place);
    else if (result->outcome == OUTCOME_FREED)
        heap_release(heap, &timeline->blocks[result->block].place, sink);
}

const Checkpoint *timeline_checkpoint(const Timeline *timeline, uint32_t position) {
    const Checkpoint *checkpoint = &arrlast(timeline->checkpoints);
    while (checkpoint->position > position)
        checkpoint--;
    return checkpoint;
}

HeapFigures timeline_figures(const Timeline *timeline, uint32_t position) {
    return position ? timeline->results[position - 1].figures
                    : heap_figures(timeline->checkpoints[0].heap);
}

bool timeline_knows_free(const Timeline *timeline, uint32_t position) {
    return timeline->knows_size && position <= timeline->whole_until;
}

uint64_t timeline_pointer(const Timeline *timeline, uint32_t call) {
    const Result *result = &timeline->results[call];
    if (result->block != NO_BLOCK)
        return placement_pointer(&timeline->blocks[result->block].place);
    bool as_logged = result->outcome == OUTCOME_OUTSIDE || result->outcome == OUTCOME_FREED_UNSEEN;
    return as_logged ? timeline->script->calls[call].address : 0;
}

uint32_t timeline_step_number(const Timeline *timeline, uint32_t call) {
    uint32_t steps = call + 1;
    for (uint32_t i = 0; timeline->outcome_counts[OUTCOME_SKIPPED] && i <= call; i++)
        steps -= timeline->results[i].outcome == OUTCOME_SKIPPED;
    return steps;
}
