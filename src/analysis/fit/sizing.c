#include "analysis/fit/sizing.h"

#include "analysis/log_notes.h"
#include "base/arrays.h"
#include "chip/chip.h"

#include <inttypes.h>

static void find_leaks(Sizing *sizing, const Timeline *timeline) {
    Owners owners = {0};
    owners_update(&owners, timeline->script);
    Leak *leaks = leaks_find(timeline, &owners);
    for_each (leak, leaks)
        arrput(sizing->leaks, leak_describe(leak));
    arrfree(leaks);
    owners_destroy(&owners);
}

/* The scheme that a log came from stands in for `recorded`, and for none. */
static Setting schemes_to_size(const Allocator *allocator, Setting named) {
    if (named.origin <= ORIGIN_INFERRED)
        named = (Setting){allocator->scheme_shown ? ORIGIN_INFERRED : ORIGIN_DEFAULT, .count = 1,
                          .values = {SCHEME_RECORDED}};
    Setting sized = {.origin = named.origin};
    unsigned listed = 0;
    for (unsigned i = 0; i < named.count; i++) {
        uint64_t id = named.values[i] == SCHEME_RECORDED ? allocator->scheme : named.values[i];
        if (!(listed & 1U << id))
            sized.values[sized.count++] = id;
        listed |= 1U << id;
    }
    return sized;
}

static void choose_for_log(Sizing *sizing, const Script *script) {
    Settings *settings = &sizing->settings;
    Setting named = settings->of[SETTING_SCHEME];
    if (named.origin <= ORIGIN_INFERRED && settings->own[SETTING_SCHEME].given)
        named =
            (Setting){ORIGIN_INPUT, .count = 1, .values = {settings->own[SETTING_SCHEME].value}};
    settings->of[SETTING_SCHEME] = schemes_to_size(&script->facts.allocator, named);
    log_notes_add(script->facts.recorded, &sizing->notes);
    if (script->facts.allocator.scheme == SCHEME_HEAP_5 && !settings->region_count)
        notes_add(&sizing->notes,
                  "the log's blocks lie in several regions, which are sized as one; "
                  "add --region ADDRESS:BYTES for each to vary only the last");
}

#define EXPLAIN(answer, ...) snprintf((answer)->obstacle, sizeof(answer)->obstacle, __VA_ARGS__)

static void explain_hopeless_request(const Timeline *endless, Answer *answer) {
    const Call *call = &endless->script->calls[endless->first_failure];
    if (call->flags & CALL_SIZE_UNKNOWN)
        EXPLAIN(answer, "line %" PRIu32 " does not say how much was asked for.%s", call->line,
                call->address ? "" : " Give that with --failed-size BYTES.");
    else
        EXPLAIN(answer, "line %" PRIu32 " asks for %s, which fails in a heap of any size.",
                call->line, format_bytes(timeline_request(endless, endless->first_failure)).text);
}

static void find_answer(const EndlessRun *run, FitProgress progress, Answer *answer) {
    const Timeline *endless = run->timeline;
    uint32_t known_until = endless->script->facts.known_until;
    answer->is_estimate = !known_requests(endless);
    if (known_until < timeline_end(endless)) {
        EXPLAIN(answer,
                "the log starts late or has lost lines by line %" PRIu32
                ", so it does not show all that the heap held.",
                endless->script->calls[known_until].line);
    } else if (endless->first_failure != NO_CALL) {
        explain_hopeless_request(endless, answer);
    } else {
        answer->fit = fit_search(run, progress);
        if (answer->fit.smallest_bytes == UNKNOWN)
            EXPLAIN(answer, "a request fails even in the largest heap that %s can have.",
                    endless->config.target->name);
    }
}

static bool size_plans(const Script *script, FitProgress progress, Sizing *sizing, Error *error) {
    PanelPlans plans;
    const Timeline *recorded = script->facts.recorded;
    Script asked = *script;
    asked.settings = sizing->settings;
    bool ok = panels_plan(&asked, &plans, error);
    for (size_t i = 0; ok && i < plans.count; i++) {
        EndlessRun run;
        ok = fit_begin(&run, script, &plans.of[i], error);
        if (ok) {
            if (i == 0)
                find_leaks(sizing, recorded ? recorded : run.timeline);
            Answer *answer = &sizing->answers[sizing->count++];
            *answer = (Answer){.plan = plans.of[i], .fit = {UNKNOWN, UNKNOWN}};
            find_answer(&run, progress, answer);
        }
        fit_end(&run);
    }
    return ok;
}

bool sizing_find(const Script *script, FitProgress progress, Sizing *sizing, Error *error) {
    *sizing = (Sizing){.settings = script->settings};
    if (script->kind == SCRIPT_DUMP || script->kind == SCRIPT_MAP || chip_is_subject(script)) {
        error_set(error, "fit needs the calls on one heap, but this is %s",
                  script->kind == SCRIPT_DUMP ? "a dump" : "a whole chip");
        error_hint(error, "give a log, or a scenario that describes no chip");
        return error_place(error, script->file, 0);
    }
    Setting *heap = &sizing->settings.of[SETTING_HEAP];
    heap->count = MIN(heap->count, 1U);
    if (script->facts.recorded)
        choose_for_log(sizing, script);
    return size_plans(script, progress, sizing, error);
}
