#include "replay/timeline.h"

#include "base/arrays.h"
#include "log/infer/heap_extent.h"
#include "replay/placing.h"
#include "schemes/recorded.h"

/* Checkpoints are this far apart, or further while copying the holes and listing the live blocks
 * would cost more than the calls between them. That bounds their memory by the number of calls. */
enum { CHECKPOINT_CALLS = 2048, CHECKPOINT_CALLS_PER_HOLE = 2, CHECKPOINT_BLOCKS_PER_CALL = 2 };

static Timeline *create(const Script *script, const HeapConfig *config) {
    const Survey *survey = script->survey;
    Timeline *timeline = memory_resize(NULL, sizeof *timeline);
    *timeline = (Timeline){.script = script,
                           .config = *config,
                           .first_failure = NO_CALL,
                           .first_mismatch = NO_CALL,
                           .first_gap = NO_CALL,
                           .knows_requests = !survey || survey->verdict.sizes == SIZES_REQUESTED,
                           .knows_headers = true,
                           .knows_size = true,
                           .whole_until = UINT32_MAX};
    return timeline;
}

static Timeline *start(Timeline *timeline, const Refusal *refusal, Error *error) {
    if (!timeline->heap) {
        error_set(error, "%s", refusal->text);
        timeline_destroy(timeline);
        return NULL;
    }
    arrput(timeline->checkpoints, ((Checkpoint){0, heap_clone(timeline->heap)}));
    return timeline;
}

Timeline *timeline_create(const Script *script, const Scheme *scheme, const HeapConfig *config,
                          Error *error) {
    Timeline *timeline = create(script, config);
    Refusal refusal;
    timeline->heap = heap_create(scheme, &timeline->config, &refusal);
    return start(timeline, &refusal, error);
}

Timeline *timeline_create_recorded(const Script *script, const HeapConfig *config, bool sized,
                                   Error *error) {
    const Verdict *verdict = &script->survey->verdict;
    Timeline *timeline = create(script, config);
    timeline->recorded = true;
    timeline->knows_headers = verdict->modelled;
    timeline->knows_size = sized;
    if (!sized && survey_misses_first_blocks(script))
        timeline_lose_line(timeline, 0, 0);
    Refusal refusal;
    timeline->heap = recorded_create(verdict->modelled ? schemes[verdict->scheme] : NULL,
                                     &timeline->config, sized, &refusal);
    return start(timeline, &refusal, error);
}

void timeline_destroy(Timeline *timeline) {
    if (!timeline)
        return;
    for_each (checkpoint, timeline->checkpoints) {
        heap_destroy(checkpoint->heap);
        arrfree(checkpoint->live);
    }
    arrfree(timeline->checkpoints);
    arrfree(timeline->results);
    arrfree(timeline->blocks);
    arrfree(timeline->skipped);
    arrfree(timeline->evictions);
    holes_destroy(&timeline->by_address);
    heap_destroy(timeline->heap);
    free(timeline);
}

void timeline_lose_line(Timeline *timeline, uint32_t call, uint32_t whole_until) {
    timeline->first_gap = MIN(timeline->first_gap, call);
    timeline->whole_until = MIN(timeline->whole_until, whole_until);
}

/* On a chip with two heaps, a free goes to the heap that its block came from. */
static bool is_for_this_heap(const Timeline *timeline, const Call *call) {
    if (call->kind == CALL_FREE && call->target != NO_CALL)
        call = &timeline->script->calls[call->target];
    return timeline->chip_heap->c_library == (bool)(call->flags & CALL_C_LIBRARY);
}

static bool makes_call(const Timeline *timeline, const Call *call) {
    if (call->kind == CALL_STAGE || (timeline->chip_heap && !is_for_this_heap(timeline, call)))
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

/* A logged failure cannot be tried again if its size, or what the heap held, is unknown. */
static bool stands_as_logged(const Timeline *timeline, uint32_t call) {
    const Call *logged = &timeline->script->calls[call];
    return timeline->recorded || logged->flags & CALL_SIZE_UNKNOWN ||
           (timeline->script->survey && !logged->address && !timeline_knows_free(timeline, call));
}

static bool allocate_in_model(const Timeline *timeline, Heap *heap, uint32_t call, Sink sink,
                              Placement *place) {
    if (!stands_as_logged(timeline, call))
        return heap_allocate(heap, timeline_request(timeline, call), sink, place);
    if (sink.emit)
        sink.emit(sink.context, (BlockEvent){BLOCK_FAILED});
    return false;
}

static void compare_with_log(Timeline *timeline, uint32_t call, uint64_t pointer) {
    bool matches = pointer == timeline->script->calls[call].address;
    timeline->addresses_compared++;
    timeline->addresses_matched += matches;
    if (!matches)
        timeline->first_mismatch = MIN(timeline->first_mismatch, call);
}

static Outcome place_block(Timeline *timeline, uint32_t call, Placement *place) {
    const Call *logged = &timeline->script->calls[call];
    bool sizeless = logged->address && logged->flags & CALL_SIZE_UNKNOWN;
    if (sizeless)
        timeline_lose_line(timeline, call, call);
    if (logged->address && timeline->recorded)
        return placing_allocate(timeline, call, place) ? OUTCOME_ALLOCATED : OUTCOME_OUTSIDE;
    if (sizeless || survey_is_outside(timeline->script, logged->address))
        return OUTCOME_OUTSIDE;
    bool taken = allocate_in_model(timeline, timeline->heap, call, (Sink){0}, place);
    if (logged->address)
        compare_with_log(timeline, call, taken ? placement_pointer(place) : 0);
    else if (taken && timeline->script->survey)
        timeline->overruled_until = call + 1;
    return taken ? OUTCOME_ALLOCATED : OUTCOME_FAILED;
}

static Outcome run_allocation(Timeline *timeline, uint32_t call, uint32_t *block) {
    Block made = {.call = call, .freed_by = NO_CALL, .lost_by = NO_CALL};
    Outcome outcome = place_block(timeline, call, &made.place);
    if (outcome == OUTCOME_FAILED)
        timeline->first_failure = MIN(timeline->first_failure, call);
    timeline->outside_blocks += outcome == OUTCOME_OUTSIDE;
    if (outcome != OUTCOME_ALLOCATED)
        return outcome;
    if (!timeline->knows_requests)
        placement_forget_request(&made.place);
    *block = (uint32_t)arrlenu(timeline->blocks);
    arrput(timeline->blocks, made);
    placing_note(timeline, *block, true);
    return outcome;
}

static Outcome free_unseen(Timeline *timeline, uint32_t call) {
    if (timeline->recorded)
        placing_miss_block(timeline, call, timeline->script->calls[call].address);
    else
        timeline_lose_line(timeline, call, call);
    return OUTCOME_FREED_UNSEEN;
}

static Outcome free_without_block(Timeline *timeline, uint32_t call) {
    const Call *logged = &timeline->script->calls[call];
    if (logged->target != NO_CALL)
        return timeline->results[logged->target].outcome == OUTCOME_OUTSIDE ? OUTCOME_OUTSIDE
                                                                            : OUTCOME_FREED_NULL;
    if (!logged->address)
        return OUTCOME_FREED_NULL;
    /* The reader saw no sign of a lost line in it. */
    if (call < timeline->script->log.first_gap && timeline->knows_requests)
        return OUTCOME_WILD_FREE;
    return survey_is_outside(timeline->script, logged->address) ? OUTCOME_OUTSIDE
                                                                : free_unseen(timeline, call);
}

static Outcome free_again(Timeline *timeline, uint32_t call, const Block *block) {
    const Call *calls = timeline->script->calls;
    /* Its bytes went to a later block, so the reader need not have made up a free. */
    if (calls[block->freed_by].kind == CALL_ALLOCATE)
        return calls[call].flags & CALL_UNLOGGED ? OUTCOME_SKIPPED : OUTCOME_FREED_UNSEEN;
    /* Block sizes come from the kernel's hooks, which trace only the frees that take effect. */
    return timeline->knows_requests ? OUTCOME_DOUBLE_FREE : free_unseen(timeline, call);
}

static Outcome run_free(Timeline *timeline, uint32_t call, uint32_t block_index) {
    if (block_index == NO_BLOCK)
        return free_without_block(timeline, call);
    const Call *calls = timeline->script->calls;
    Block *block = &timeline->blocks[block_index];
    if (block->freed_by != NO_CALL)
        return free_again(timeline, call, block);
    if (calls[call].flags & CALL_UNLOGGED)
        timeline_lose_line(timeline, call, block->call + 1);
    if (!heap_release(timeline->heap, &block->place, (Sink){0}))
        return OUTCOME_NEVER_FREES;
    block->freed_by = call;
    placing_note(timeline, block_index, false);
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

/* The reader knows of lines that were cut short, but not of which heap a gap belongs to. */
static void heed_reader(Timeline *timeline) {
    const LogFacts *log = &timeline->script->log;
    if (log->first_gap == NO_CALL || (log->first_gap < timeline_end(timeline) &&
                                      timeline->results[log->first_gap].outcome == OUTCOME_OUTSIDE))
        return;
    timeline_lose_line(timeline, log->first_gap, log->starts_late ? 0 : log->first_gap);
}

static void keep_checkpoint(Timeline *timeline, uint32_t position) {
    const Checkpoint *last = &arrlast(timeline->checkpoints);
    uint32_t since = position - last->position;
    if (since < CHECKPOINT_CALLS ||
        since < CHECKPOINT_CALLS_PER_HOLE * timeline->heap->holes.count +
                    arrlenu(last->live) / CHECKPOINT_BLOCKS_PER_CALL)
        return;
    Checkpoint next = {position, heap_clone(timeline->heap)};
    next.block_count =
        timeline_list_live(timeline, last->live, last->block_count, position, &next.live);
    arrput(timeline->checkpoints, next);
}

/* With many live blocks, what a free needs has long left the cache. It takes two hops to reach.
 * Unless this is inlined, gcc finds no effect in it and drops the call. */
__attribute__((always_inline)) static inline void look_ahead(const Timeline *timeline,
                                                             uint32_t call, uint32_t call_count) {
    enum { NEAR_CALLS = 6, FAR_CALLS = 12 };
    if (call + FAR_CALLS >= call_count || !call)
        return;
    const Call *calls = timeline->script->calls;
    __builtin_prefetch(&timeline->results[MIN(calls[call + FAR_CALLS].target, call - 1)].block);
    uint32_t block = timeline->results[MIN(calls[call + NEAR_CALLS].target, call - 1)].block;
    if (block != NO_BLOCK) {
        __builtin_prefetch(&timeline->blocks[block]);
        __builtin_prefetch(&timeline->blocks[block].freed_by);
    }
}

void timeline_extend(Timeline *timeline) {
    uint32_t call_count = script_call_count(timeline->script);
    arrsetcap(timeline->results, call_count);
    arrsetcap(timeline->blocks, call_count / 2 + call_count / 16);
    for (uint32_t call = timeline_end(timeline); call < call_count; call++) {
        keep_checkpoint(timeline, call);
        look_ahead(timeline, call, call_count);
        Result result = run_call(timeline, call);
        timeline->outcome_counts[result.outcome]++;
        arrput(timeline->results, result);
        if (result.outcome == OUTCOME_SKIPPED)
            arrput(timeline->skipped, call);
    }
    mark_losses(timeline);
    heed_reader(timeline);
}

void timeline_apply(const Timeline *timeline, Heap *heap, uint32_t call, Sink sink) {
    const Result *result = &timeline->results[call];
    Placement place;
    if (result->outcome == OUTCOME_ALLOCATED && timeline->recorded)
        placing_apply(timeline, heap, call, sink);
    else if (result->outcome == OUTCOME_ALLOCATED)
        heap_allocate(heap, timeline_request(timeline, call), sink, &place);
    else if (result->outcome == OUTCOME_FAILED)
        allocate_in_model(timeline, heap, call, sink, &place);
    else if (result->outcome == OUTCOME_FREED)
        heap_release(heap, &timeline->blocks[result->block].place, sink);
}
