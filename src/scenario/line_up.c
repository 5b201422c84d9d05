#include "scenario/line_up.h"

#include "base/arrays.h"
#include "script/actions.h"

#define NEVER UINT32_MAX

typedef enum { ITEM_NONE, ITEM_CALL, ITEM_CUE, ITEM_ACTION } ItemKind;

/* Items with equal keys may become one. */
typedef struct {
    uint32_t kind, statement, name, detail;
} ItemKey;

/* A run's calls, cues and actions, read as one sequence. */
typedef struct {
    const PanelRun *run;
    size_t call, cue, action;
} ItemCursor;

/* What a run has yet to do. It is worked out only when the runs part. */
typedef struct {
    size_t first_item;
    uint32_t *next_alike; /* By item. */
    struct {
        ItemKey key;
        uint32_t value;
    } * earliest; /* stb_ds map. */
} Future;

typedef struct {
    Script *script;
    PanelRun *runs;
    size_t count;
    bool knows_futures;
    Future futures[MAX_PANELS];
} LineUp;

static ItemCursor cursor_of(const PanelRun *run) {
    return (ItemCursor){run, arrlenu(run->call_at), run->cues_done, arrlenu(run->action_at)};
}

static size_t item_number(ItemCursor cursor) {
    return cursor.call + cursor.cue + cursor.action;
}

static ItemKey key_at(ItemCursor at) {
    const Script *record = &at.run->record;
    const Action *action =
        at.action < arrlenu(record->actions) ? &record->actions[at.action] : NULL;
    const Cue *cue = at.cue < arrlenu(record->cues) ? &record->cues[at.cue] : NULL;
    if (action && action->position <= at.call && action->cue_count <= at.cue)
        return (ItemKey){ITEM_ACTION, action->statement, 0, action->ends_call};
    if (cue && cue->position <= at.call) {
        bool names_block = cue->kind == CUE_HIGHLIGHT || cue->kind == CUE_COLOUR;
        return (ItemKey){ITEM_CUE, cue->text, cue->kind, names_block ? 0 : cue->value};
    }
    if (at.call == arrlenu(record->calls))
        return (ItemKey){ITEM_NONE};
    const Call *call = &record->calls[at.call];
    return (ItemKey){ITEM_CALL, call->statement, call->name, call->kind << 8 | call->role};
}

static bool keys_match(ItemKey a, ItemKey b) {
    return memcmp(&a, &b, sizeof a) == 0;
}

static void find_future(Future *future, const PanelRun *run) {
    ItemKey *keys = NULL;
    ItemCursor at = cursor_of(run);
    future->first_item = item_number(at);
    for (ItemKey key; (key = key_at(at)).kind; arrput(keys, key)) {
        at.call += key.kind == ITEM_CALL;
        at.cue += key.kind == ITEM_CUE;
        at.action += key.kind == ITEM_ACTION;
    }
    hmdefault(future->earliest, NEVER);
    future->next_alike = memory_zeroed(arrlenu(keys) + 1, sizeof *future->next_alike);
    for (size_t i = arrlenu(keys); i-- > 0;) {
        future->next_alike[i] = hmget(future->earliest, keys[i]);
        hmput(future->earliest, keys[i], (uint32_t)i);
    }
    arrfree(keys);
}

/* How many items a run has to make before it comes to one like this; or NEVER. */
static uint32_t distance_to(LineUp *line_up, size_t panel, ItemKey key) {
    Future *future = &line_up->futures[panel];
    uint32_t now = (uint32_t)(item_number(cursor_of(&line_up->runs[panel])) - future->first_item);
    ptrdiff_t found = hmgeti(future->earliest, key);
    if (found < 0)
        return NEVER;
    uint32_t *item = &future->earliest[found].value;
    while (*item < now)
        *item = future->next_alike[*item];
    return *item == NEVER ? NEVER : *item - now;
}

/* The tail of a call comes at once. Else what goes first is what the others are furthest from. */
static ItemKey choose(LineUp *line_up, const ItemKey *heads) {
    ItemKey best = {ITEM_NONE};
    uint32_t longest_wait = 0;
    for (size_t i = 0; i < line_up->count; i++) {
        if (heads[i].kind == ITEM_ACTION && heads[i].detail)
            return heads[i];
        uint32_t wait = heads[i].kind ? NEVER : 0;
        for (size_t other = 0; wait && other < line_up->count; other++) {
            if (!heads[other].kind || keys_match(heads[other], heads[i]))
                continue;
            for (size_t each = 0; !line_up->knows_futures && each < line_up->count; each++)
                find_future(&line_up->futures[each], &line_up->runs[each]);
            line_up->knows_futures = true;
            wait = MIN(wait, distance_to(line_up, other, heads[i]));
        }
        if (wait > longest_wait) {
            best = heads[i];
            longest_wait = wait;
        }
    }
    return best;
}

static uint32_t placed(const PanelRun *run, uint32_t call) {
    return call == NO_CALL ? NO_CALL : run->call_at[call];
}

static bool calls_agree(const Call *a, const Call *b) {
    return a->size_bytes == b->size_bytes && a->target == b->target && a->count == b->count &&
           a->ending == b->ending && a->task == b->task && (a->time == b->time || !a->task);
}

static void take_call(Script *script, PanelRun *run, unsigned panel, bool is_first) {
    Call call = run->record.calls[arrlen(run->call_at)];
    call.target = placed(run, call.target);
    call.skipped_by = ALL_PANELS;
    if (is_first)
        arrput(script->calls, call);
    Call *shared = &arrlast(script->calls);
    shared->skipped_by &= (PanelSet) ~(1U << panel);
    call.skipped_by = 0;
    if (!calls_agree(shared, &call)) {
        shared->flags |= CALL_VARIES;
        arrput(script->variants,
               ((CallVariant){script_call_count(script) - 1, (uint8_t)panel, call}));
    }
    arrput(run->call_at, script_call_count(script) - 1);
}

static void take_cue(Script *script, PanelRun *run, bool is_first) {
    Cue cue = run->record.cues[run->cues_done++];
    cue.position = script_call_count(script);
    if (cue.kind == CUE_HIGHLIGHT || cue.kind == CUE_COLOUR)
        cue.value = placed(run, cue.value);
    if (is_first || (cue.kind == CUE_COLOUR && cue.value != arrlast(script->cues).value))
        arrput(script->cues, cue);
}

static void take_action(Script *script, PanelRun *run, unsigned panel, bool is_first) {
    const Script *record = &run->record;
    uint32_t own = (uint32_t)arrlenu(run->action_at);
    if (is_first) {
        Action action = record->actions[own];
        action.position = script_call_count(script);
        action.cue_count = (uint32_t)arrlenu(script->cues);
        action.panels = 0;
        arrput(script->actions, action);
    }
    arrlast(script->actions).panels |= (PanelSet)(1U << panel);
    arrput(run->action_at, (uint32_t)arrlenu(script->actions) - 1);
    while (run->moves_done < arrlenu(record->moves) &&
           record->moves[run->moves_done].action == own) {
        PointerMove move = record->moves[run->moves_done++];
        move.action = arrlast(run->action_at);
        move.holder = placed(run, move.holder);
        move.target = placed(run, move.target);
        arrput(script->moves, move);
    }
    while (run->faults_done < arrlenu(record->faults) &&
           record->faults[run->faults_done].action == own) {
        MemoryFault fault = record->faults[run->faults_done++];
        fault.action = arrlast(run->action_at);
        fault.allocation = placed(run, fault.allocation);
        fault.victim = placed(run, fault.victim);
        fault.header.allocation =
            fault.header.address ? placed(run, fault.header.allocation) : NO_CALL;
        arrput(script->faults, fault);
    }
}

static int compare_losses(const void *first, const void *second) {
    const Loss *a = first, *b = second;
    return a->call != b->call ? COMPARE(a->call, b->call) : COMPARE(a->allocation, b->allocation);
}

static void take_losses(Script *script, PanelRun *runs, size_t count) {
    size_t first = arrlenu(script->losses);
    for (size_t i = 0; i < count; i++) {
        for (PanelRun *run = &runs[i]; run->losses_done < arrlenu(run->record.losses);) {
            Loss loss = run->record.losses[run->losses_done++];
            loss.allocation = placed(run, loss.allocation);
            loss.call = loss.call < arrlenu(run->call_at) ? placed(run, loss.call)
                                                          : script_call_count(script);
            loss.panels = (PanelSet)(1U << i);
            arrput(script->losses, loss);
        }
    }
    if (arrlenu(script->losses) > first)
        qsort(script->losses + first, arrlenu(script->losses) - first, sizeof(Loss),
              compare_losses);
}

bool line_up(Script *script, PanelRun *runs, size_t count) {
    LineUp line_up = {script, runs, count};
    while (script_call_count(script) <= MAX_CALLS) {
        ItemKey heads[MAX_PANELS];
        for (size_t i = 0; i < count; i++)
            heads[i] = key_at(cursor_of(&runs[i]));
        ItemKey key = choose(&line_up, heads);
        if (!key.kind)
            break;
        bool is_first = true;
        for (unsigned i = 0; i < count; i++) {
            if (!keys_match(heads[i], key))
                continue;
            if (key.kind == ITEM_CALL)
                take_call(script, &runs[i], i, is_first);
            else if (key.kind == ITEM_CUE)
                take_cue(script, &runs[i], is_first);
            else
                take_action(script, &runs[i], i, is_first);
            is_first = false;
        }
    }
    for (size_t i = 0; i < count; i++) {
        free(line_up.futures[i].next_alike);
        hmfree(line_up.futures[i].earliest);
        script->follows_pointers &= runs[i].record.follows_pointers;
    }
    if (script_call_count(script) > MAX_CALLS)
        return false;
    take_losses(script, runs, count);
    return true;
}

void panel_run_destroy(PanelRun *run) {
    arrfree(run->record.calls);
    arrfree(run->record.cues);
    arrfree(run->record.losses);
    arrfree(run->record.actions);
    arrfree(run->record.moves);
    arrfree(run->record.faults);
    arrfree(run->call_at);
    arrfree(run->action_at);
    *run = (PanelRun){0};
}
