/* Finds where tasks settle into making the same heap calls over and over. */
#include "base/text/words.h"
#include "scenario/unseen/unseen.h"

#include <math.h>

enum { SHOWN_CYCLES = 3 };

static double wait_after(const Call *calls, uint32_t call, uint32_t end) {
    return call + 1 < end ? calls[call + 1].time - calls[call].time : NAN;
}

/* A call's time is left out, and compared once the length of the cycle is known. */
static bool are_alike(const Call *calls, uint32_t a, uint32_t b) {
    const Call *one = &calls[a], *other = &calls[b];
    return one->kind == other->kind && one->size_bytes == other->size_bytes &&
           one->line == other->line && one->task == other->task &&
           (one->kind != CALL_FREE || (one->target == NO_CALL) == (other->target == NO_CALL));
}

/* A cycle that gives back less than it takes leaves another heap each time. */
static bool is_balanced(const Call *calls, uint32_t first, uint32_t end) {
    int64_t held = 0;
    for (uint32_t i = first; i < end; i++) {
        if (calls[i].kind == CALL_ALLOCATE)
            held += 1 + (int64_t)MIN(calls[i].size_bytes, UINT32_MAX);
        else if (calls[i].kind == CALL_FREE && calls[i].target != NO_CALL)
            held -= 1 + (int64_t)MIN(calls[calls[i].target].size_bytes, UINT32_MAX);
    }
    return held == 0;
}

/* Knuth, Morris and Pratt's table, over the calls from the last backwards, gives the shortest
 * period of every ending. The longest ending that holds its period three times wins. */
static CallCycle cycle_before(const Call *calls, uint32_t end) {
    uint32_t *border = memory_zeroed(end + 1, sizeof *border);
    CallCycle cycle = {0};
    for (uint32_t length = 2, matched = 0; length <= end; length++) {
        uint32_t call = end - length;
        for (;; matched = border[matched]) {
            uint32_t twin = end - 1 - matched;
            bool alike = are_alike(calls, call, twin) &&
                         (!matched || wait_after(calls, call, end) == wait_after(calls, twin, end));
            if (alike || !matched) {
                matched += alike;
                break;
            }
        }
        border[length] = matched;
        if (length / (length - matched) >= SHOWN_CYCLES)
            cycle = (CallCycle){call, end, length - matched};
    }
    free(border);
    if (!cycle.length || !is_balanced(calls, end - cycle.length, end))
        return (CallCycle){0};
    cycle.ticks = calls[end - 1].time - calls[end - 1 - cycle.length].time;
    return cycle;
}

/* Statements after the scheduler's start belong to no task, and may follow the cycles. */
CallCycle cycle_find(const Script *script) {
    uint32_t end = script_call_count(script);
    CallCycle cycle = end ? cycle_before(script->calls, end) : (CallCycle){0};
    while (end && !script->calls[end - 1].task)
        end--;
    return cycle.length || !end ? cycle : cycle_before(script->calls, end);
}

static void insert_cue(Script *script, Cue cue) {
    size_t at = arrlenu(script->cues);
    while (at && script->cues[at - 1].position > cue.position)
        at--;
    arrins(script->cues, at, cue);
}

void cycle_cut_pictures(Script *script, CallCycle cycle, double settled_tick) {
    uint32_t shown = cycle.first + SHOWN_CYCLES * cycle.length;
    while (shown < cycle.end && script->calls[shown - cycle.length].time < settled_tick)
        shown += cycle.length;
    /* Ends where the heap is at its emptiest, not in the middle of a job. */
    while (shown < cycle.end && script->calls[shown].kind == CALL_FREE)
        shown++;
    if (shown + cycle.length > cycle.end || settings_given(&script->settings, SETTING_STEPS))
        return;
    Language language = (Language)settings_value(&script->settings, SETTING_LANG);
    Phrase caption = format_phrase(
        words(language, "The last %s calls now repeat every %s ticks; the rest is not shown."),
        format_count(cycle.length).text, format_count((uint64_t)cycle.ticks).text);
    insert_cue(script,
               (Cue){CUE_SAY, shown, script_intern(script, caption.text, strlen(caption.text))});
    if (cycle.end == script_call_count(script)) {
        script->settings.of[SETTING_STEPS] =
            (Setting){ORIGIN_INFERRED, .count = 2, .values = {0, shown}};
        return;
    }
    insert_cue(script, (Cue){CUE_PACE, shown, .value = PACE_UNSEEN});
    insert_cue(script, (Cue){CUE_PACE, cycle.end, .value = PACE_NORMAL});
}
