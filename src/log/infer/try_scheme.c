#include "log/infer/try_scheme.h"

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
} Rehearsal;

static bool begin(Rehearsal *rehearsal) {
    rehearsal->config = verdict_config(rehearsal->verdict);
    uint64_t base = rehearsal->stretch->start - rehearsal->verdict->lead_bytes;
    const Target *target = rehearsal->config.target;
    rehearsal->config.regions[rehearsal->config.region_count++] =
        (Region){base, MIN(heap_most_bytes(target), target->size_max - base)};
    Refusal refusal;
    rehearsal->heap =
        heap_create(schemes[rehearsal->verdict->scheme], &rehearsal->config, &refusal);
    return rehearsal->heap != NULL;
}

static void end(Rehearsal *rehearsal) {
    heap_destroy(rehearsal->heap);
    arrfree(rehearsal->places);
}

static bool allocate(Rehearsal *rehearsal, const Call *call, Placement *place) {
    return heap_allocate(rehearsal->heap, verdict_request(rehearsal->verdict, call), (Sink){0},
                         place);
}

/* Makes the next call, if it is in the stretch. False if the address differs from the log's. */
static bool step(Rehearsal *rehearsal) {
    const Call *call = &rehearsal->script->calls[arrlenu(rehearsal->places)];
    arrput(rehearsal->places, (Placement){0});
    if (call->kind == CALL_ALLOCATE && stretch_holds(rehearsal->stretch, call->address))
        return allocate(rehearsal, call, &arrlast(rehearsal->places)) &&
               placement_pointer(&arrlast(rehearsal->places)) == call->address;
    if (call->kind == CALL_FREE && call->target != NO_CALL &&
        rehearsal->places[call->target].size_bytes) {
        heap_release(rehearsal->heap, &rehearsal->places[call->target], (Sink){0});
        rehearsal->places[call->target].size_bytes = 0;
        rehearsal->free_count++;
    }
    return true;
}

Followed rehearsal_follow(const Script *script, const Verdict *verdict, const Stretch *stretch) {
    Rehearsal rehearsal = {script, verdict, stretch};
    uint32_t followed = 0;
    if (begin(&rehearsal))
        while (followed < script_call_count(script) && rehearsal.free_count < MOST_FREES &&
               step(&rehearsal))
            followed++;
    end(&rehearsal);
    return (Followed){followed, rehearsal.free_count};
}

static bool would_fit(Rehearsal *rehearsal, const Call *call) {
    Placement place;
    if (!allocate(rehearsal, call, &place))
        return false;
    heap_release(rehearsal->heap, &place, (Sink){0});
    return placement_pointer(&place) + call->size_bytes <= rehearsal->stretch->end;
}

bool rehearsal_overflows(const Script *script, const Verdict *verdict, const Stretches *stretches) {
    Rehearsal rehearsal = {script, verdict, &stretches->of[0]};
    uint32_t visitors = 0;
    bool holds = begin(&rehearsal);
    for (uint32_t i = 0; holds && i < script_call_count(script) && visitors < MOST_VISITORS; i++) {
        const Call *call = &script->calls[i];
        bool visits = call->kind == CALL_ALLOCATE && call->address >= rehearsal.stretch->end;
        visitors += visits;
        holds = step(&rehearsal) && !(visits && would_fit(&rehearsal, call));
    }
    end(&rehearsal);
    return holds;
}
