#include "log/infer/try_scheme.h"

#include "base/arrays.h"

enum { MOST_FREES = 4096, MOST_VISITORS = 64 };

typedef struct {
    const Script *script;
    const Allocator *allocator;
    const Stretch *stretch;
    HeapConfig config;
    Heap *heap;
    Placement *places; /* stb_ds, by call; of size 0 unless the call holds a block. */
    uint32_t free_count;
} SchemeTry;

static bool begin(SchemeTry *attempt) {
    attempt->config = allocator_config(attempt->allocator);
    uint64_t base = attempt->stretch->start - attempt->allocator->lead_bytes;
    const Target *target = attempt->config.target;
    attempt->config.regions[attempt->config.region_count++] =
        (Region){base, MIN(heap_most_bytes(target), target->size_max - base)};
    Refusal refusal;
    attempt->heap = heap_create(schemes[attempt->allocator->scheme], &attempt->config, &refusal);
    return attempt->heap != NULL;
}

static void end(SchemeTry *attempt) {
    heap_destroy(attempt->heap);
    arrfree(attempt->places);
}

static bool allocate(SchemeTry *attempt, const Call *call, Placement *place) {
    return heap_allocate(attempt->heap, allocator_request(attempt->allocator, call), (Sink){0},
                         place);
}

/* Makes the next call, if it is in the stretch. False if the address differs from the log's. */
static bool step(SchemeTry *attempt) {
    const Call *call = &attempt->script->calls[arrlenu(attempt->places)];
    arrput(attempt->places, (Placement){0});
    if (call->kind == CALL_ALLOCATE && stretch_holds(attempt->stretch, call->address))
        return allocate(attempt, call, &arrlast(attempt->places)) &&
               placement_pointer(&arrlast(attempt->places)) == call->address;
    if (call->kind == CALL_FREE && call->target != NO_CALL &&
        attempt->places[call->target].size_bytes) {
        heap_release(attempt->heap, &attempt->places[call->target], (Sink){0});
        attempt->places[call->target].size_bytes = 0;
        attempt->free_count++;
    }
    return true;
}

Followed try_scheme_follow(const Script *script, const Allocator *allocator,
                           const Stretch *stretch) {
    SchemeTry attempt = {script, allocator, stretch};
    uint32_t followed = 0;
    if (begin(&attempt))
        while (followed < script_call_count(script) && attempt.free_count < MOST_FREES &&
               step(&attempt))
            followed++;
    end(&attempt);
    return (Followed){followed, attempt.free_count};
}

static bool would_fit(SchemeTry *attempt, const Call *call) {
    Placement place;
    if (!allocate(attempt, call, &place))
        return false;
    heap_release(attempt->heap, &place, (Sink){0});
    return placement_pointer(&place) + call->size_bytes <= attempt->stretch->end;
}

bool try_scheme_overflows(const Script *script, const Allocator *allocator,
                          const Stretches *stretches) {
    SchemeTry attempt = {script, allocator, &stretches->of[0]};
    uint32_t visitors = 0;
    bool holds = begin(&attempt);
    for (uint32_t i = 0; holds && i < script_call_count(script) && visitors < MOST_VISITORS; i++) {
        const Call *call = &script->calls[i];
        bool visits = call->kind == CALL_ALLOCATE && call->address >= attempt.stretch->end;
        visitors += visits;
        holds = step(&attempt) && !(visits && would_fit(&attempt, call));
    }
    end(&attempt);
    return holds;
}
