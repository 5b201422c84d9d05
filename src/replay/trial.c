#include "replay/trial.h"

#include "base/arrays.h"

enum { MOST_FREES = 4096, MOST_VISITORS = 64 };

typedef struct {
    const Script *script;
    const Verdict *verdict;
    const Stretch *stretch;
    HeapConfig config;
    Heap *heap;
    Placement *places; /* stb_ds, by call; of size 0 unless the call holds a block. */
    uint32_t free_count;
} Trial;

static bool begin(Trial *trial) {
    trial->config = verdict_config(trial->verdict);
    uint64_t base = trial->stretch->start - trial->verdict->lead_bytes;
    const Target *target = trial->config.target;
    trial->config.regions[trial->config.region_count++] =
        (Region){base, MIN(heap_most_bytes(target), target->size_max - base)};
    Refusal refusal;
    trial->heap = heap_create(schemes[trial->verdict->scheme], &trial->config, &refusal);
    return trial->heap != NULL;
}

static void end(Trial *trial) {
    heap_destroy(trial->heap);
    arrfree(trial->places);
}

static bool allocate(Trial *trial, const Call *call, Placement *place) {
    return heap_allocate(trial->heap, verdict_request(trial->verdict, call), (Sink){0}, place);
}

/* Makes the next call, if it is in the stretch. False if the address differs from the log's. */
static bool step(Trial *trial) {
    const Call *call = &trial->script->calls[arrlenu(trial->places)];
    arrput(trial->places, (Placement){0});
    if (call->kind == CALL_ALLOCATE && stretch_holds(trial->stretch, call->address))
        return allocate(trial, call, &arrlast(trial->places)) &&
               placement_pointer(&arrlast(trial->places)) == call->address;
    if (call->kind == CALL_FREE && call->target != NO_CALL &&
        trial->places[call->target].size_bytes) {
        heap_release(trial->heap, &trial->places[call->target], (Sink){0});
        trial->places[call->target].size_bytes = 0;
        trial->free_count++;
    }
    return true;
}

Followed trial_follow(const Script *script, const Verdict *verdict, const Stretch *stretch) {
    Trial trial = {script, verdict, stretch};
    uint32_t followed = 0;
    if (begin(&trial))
        while (followed < script_call_count(script) && trial.free_count < MOST_FREES &&
               step(&trial))
            followed++;
    end(&trial);
    return (Followed){followed, trial.free_count};
}

static bool would_fit(Trial *trial, const Call *call) {
    Placement place;
    if (!allocate(trial, call, &place))
        return false;
    heap_release(trial->heap, &place, (Sink){0});
    return placement_pointer(&place) + call->size_bytes <= trial->stretch->end;
}

bool trial_overflows(const Script *script, const Verdict *verdict, const Stretches *stretches) {
    Trial trial = {script, verdict, &stretches->of[0]};
    uint32_t visitors = 0;
    bool holds = begin(&trial);
    for (uint32_t i = 0; holds && i < script_call_count(script) && visitors < MOST_VISITORS; i++) {
        const Call *call = &script->calls[i];
        bool visits = call->kind == CALL_ALLOCATE && call->address >= trial.stretch->end;
        visitors += visits;
        holds = step(&trial) && !(visits && would_fit(&trial, call));
    }
    end(&trial);
    return holds;
}
