/* Finds where tasks settle into making the same heap calls over and over. */
#include "base/text/words.h"
#include "scenario/kernel/kernel.h"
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
static CallCycle cycle_find(const Script *script) {
    uint32_t end = script_call_count(script);
    CallCycle cycle = end ? cycle_before(script->calls, end) : (CallCycle){0};
    while (end && !script->calls[end - 1].task)
        end--;
    return cycle.length || !end ? cycle : cycle_before(script->calls, end);
}

CallCycle cycle_of_run(const Script *script, Machine *const *machines, size_t count) {
    bool was_cut = false;
    for (size_t i = 0; i < count; i++)
        was_cut |= machines[i]->kernel->cut_off || machines[i]->kernel->was_busy;
    return was_cut ? cycle_find(script) : (CallCycle){0};
}

CallCycle cycle_to_show(const Script *script, Machine *const *machines, size_t count) {
    const Settings *settings = &script->settings;
    if (!settings->is_for_picture || settings_given(settings, SETTING_RUN_FOR) ||
        settings_given(settings, SETTING_STEPS))
        return (CallCycle){0};
    CallCycle cycle = cycle_of_run(script, machines, count);
    const Call *calls = script->calls;
    uint32_t shown = cycle.first + SHOWN_CYCLES * cycle.length;
    /* The same calls may still be taking a heap to new lows. */
    for (size_t i = 0; i < count; i++)
        while (shown < cycle.end &&
               calls[shown - cycle.length].time < machines[i]->kernel->lowest_tick)
            shown += cycle.length;
    /* Not in the middle of a job, nor of a tick. */
    while (shown < cycle.end && calls[shown].kind == CALL_FREE)
        shown++;
    while (shown < cycle.end && cycle.ticks > 0 && calls[shown].time == calls[shown - 1].time)
        shown++;
    if (shown + cycle.length > cycle.end)
        return (CallCycle){0};
    cycle.end = shown;
    return cycle;
}

void cycle_add_caption(Script *script, CallCycle cycle) {
    Language language = (Language)settings_value(&script->settings, SETTING_LANG);
    Figure calls = format_count(cycle.length), ticks = format_count((uint64_t)cycle.ticks);
    Phrase caption =
        cycle.ticks > 0
            ? format_phrase(
                  words(language, "From here on the same %s calls repeat, in a %s-tick cycle."),
                  calls.text, ticks.text)
            : format_phrase(
                  words(language,
                        "From here on the same %s calls repeat, and the task never blocks."),
                  calls.text);
    Cue cue = {CUE_SAY, cycle.end - 1, script_intern(script, caption.text, strlen(caption.text))};
    size_t at = arrlenu(script->cues);
    while (at && script->cues[at - 1].position > cue.position)
        at--;
    arrins(script->cues, at, cue);
    script_note(script, "the tasks repeat themselves, so the picture ends after the third "
                        "identical cycle; --run-for shows more");
}
