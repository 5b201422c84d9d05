#include "analysis/fit/sizing.h"

#include "base/arrays.h"
#include "chip/chip.h"
#include "log/infer/heap_extent.h"
#include "replay/notes.h"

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
static Setting schemes_to_size(const Verdict *verdict, Setting named) {
    if (named.origin <= ORIGIN_INFERRED)
        named = (Setting){verdict->scheme_shown ? ORIGIN_INFERRED : ORIGIN_DEFAULT, .count = 1,
                          .values = {SCHEME_RECORDED}};
    Setting sized = {.origin = named.origin};
    unsigned listed = 0;
    for (unsigned i = 0; i < named.count; i++) {
        uint64_t id = named.values[i] == SCHEME_RECORDED ? verdict->scheme : named.values[i];
        if (!(listed & 1U << id))
            sized.values[sized.count++] = id;
        listed |= 1U << id;
    }
    return sized;
}

/* Infers a log's settings, and replays it as recorded. */
static Timeline *study_log(Script *script, Error *error) {
    Setting named = script->settings.of[SETTING_SCHEME];
    survey_update(script);
    script->settings.of[SETTING_SCHEME] = schemes_to_size(&script->survey->verdict, named);
    PanelPlan plan = panels_plan_recorded(script);
    Timeline *recorded = timeline_create_recorded(script, &plan.config, plan.sized, error);
    if (!recorded) {
        panels_blame(script, error);
        return NULL;
    }
    timeline_extend(recorded);
    notes_add(&(Reel){.script = script, .panels = {recorded}, .panel_count = 1});
    if (script->survey->verdict.scheme == SCHEME_HEAP_5 && !script->settings.region_count)
        script_note(script, "the log's blocks lie in several regions, which are sized as one; "
                            "add --region ADDRESS:BYTES for each to vary only the last");
    return recorded;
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

/* `recorded` is NULL unless the input is a log with addresses. */
static void find_answer(const EndlessRun *run, const Timeline *recorded, FitProgress progress,
                        Answer *answer) {
    const Timeline *endless = run->timeline;
    answer->is_estimate = !endless->knows_requests;
    if (recorded && recorded->whole_until < timeline_end(recorded)) {
        EXPLAIN(answer,
                "the log starts late or has lost lines by line %" PRIu32
                ", so it does not show all that the heap held.",
                recorded->script->calls[recorded->whole_until].line);
    } else if (endless->first_failure != NO_CALL) {
        explain_hopeless_request(endless, answer);
    } else {
        answer->fit = fit_search(run, progress);
        if (answer->fit.smallest_bytes == UNKNOWN)
            EXPLAIN(answer, "a request fails even in the largest heap that %s can have.",
                    endless->config.target->name);
    }
}

static bool size_plans(Script *script, const Timeline *recorded, FitProgress progress,
                       Sizing *sizing, Error *error) {
    PanelPlans plans;
    panels_infer_scheme(script);
    bool ok = panels_plan(script, &plans, error);
    for (size_t i = 0; ok && i < plans.count; i++) {
        EndlessRun run;
        ok = fit_begin(&run, script, &plans.of[i], error);
        if (ok) {
            if (i == 0)
                find_leaks(sizing, recorded ? recorded : run.timeline);
            Answer *answer = &sizing->answers[sizing->count++];
            *answer = (Answer){.plan = plans.of[i], .fit = {UNKNOWN, UNKNOWN}};
            find_answer(&run, recorded, progress, answer);
        }
        fit_end(&run);
    }
    return ok;
}

bool sizing_find(Script *script, FitProgress progress, Sizing *sizing, Error *error) {
    *sizing = (Sizing){0};
    if (script->kind == SCRIPT_DUMP || script->kind == SCRIPT_MAP || chip_is_subject(script)) {
        error_set(error, "fit needs the calls on one heap, but this is %s",
                  script->kind == SCRIPT_DUMP ? "a dump" : "a whole chip");
        error_hint(error, "give a log, or a scenario that describes no chip");
        return error_place(error, script->file, 0);
    }
    Setting *heap = &script->settings.of[SETTING_HEAP];
    heap->count = MIN(heap->count, 1U);
    if (script->kind != SCRIPT_LOG || !script->log.has_addresses)
        return size_plans(script, NULL, progress, sizing, error);
    Timeline *recorded = study_log(script, error);
    bool ok = recorded && size_plans(script, recorded, progress, sizing, error);
    timeline_destroy(recorded);
    return ok;
}
