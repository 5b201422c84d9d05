#include "replay/reel.h"

#include "base/arrays.h"
#include "base/bisect.h"
#include "log/infer/heap_extent.h"
#include "log/infer/lost_lines.h"
#include "replay/dump.h"
#include "replay/notes.h"
#include "replay/panels.h"

static void drop_panels(Reel *reel) {
    while (reel->panel_count)
        timeline_destroy(reel->panels[--reel->panel_count]);
    timeline_destroy(reel->witness);
    reel->witness = NULL;
    arrfree(reel->steps);
    reel->calls_done = 0;
}

static bool follows_plan(const Timeline *timeline, const PanelPlan *plan) {
    bool same_scheme = plan->scheme == SCHEME_RECORDED
                           ? timeline->recorded
                           : timeline->heap->scheme == schemes[plan->scheme];
    return same_scheme && heap_config_equals(&timeline->config, &plan->config);
}

static bool follows_plans(const Reel *reel, const PanelPlans *plans) {
    bool follows = reel->panel_count == plans->count;
    for (size_t i = 0; follows && i < plans->count; i++)
        follows = follows_plan(reel->panels[i], &plans->of[i]);
    return follows;
}

/* Whether the calls that were run still mean what they did. */
static bool is_current(const Reel *reel) {
    const Script *script = reel->script;
    return reel->script_generation == script->generation &&
           reel->survey_revision == (script->survey ? script->survey->revision : 0);
}

static bool ask_for_size(const PanelPlan *plan, Error *error) {
    error_usage(error, "a log does not tell how large its heap is, and %s needs to know",
                schemes[plan->scheme]->name);
    return error_hint(error, plan->scheme == SCHEME_HEAP_5
                                 ? "add --region ADDRESS:BYTES for each region"
                                 : "add --heap BYTES (configTOTAL_HEAP_SIZE), --config or --map");
}

static Timeline *make_panel(Script *script, const PanelPlan *plan, Error *error) {
    if (script->kind == SCRIPT_DUMP)
        return dump_timeline(script, plan, error);
    if (plan->scheme != SCHEME_RECORDED && !plan->sized) {
        ask_for_size(plan, error);
        return NULL;
    }
    Timeline *panel = plan->scheme == SCHEME_RECORDED
                          ? timeline_create_recorded(script, &plan->config, plan->sized, error)
                          : timeline_create(script, schemes[plan->scheme], &plan->config, error);
    if (panel)
        panel->chip_heap = plan->chip_heap;
    else
        panels_blame(script, error);
    return panel;
}

static bool make_panels(Reel *reel, const PanelPlans *plans, Error *error) {
    drop_panels(reel);
    reel->generation++;
    reel->script_generation = reel->script->generation;
    reel->survey_revision = reel->script->survey ? reel->script->survey->revision : 0;
    for (; reel->panel_count < plans->count; reel->panel_count++) {
        reel->panels[reel->panel_count] =
            make_panel(reel->script, &plans->of[reel->panel_count], error);
        if (!reel->panels[reel->panel_count])
            return false;
    }
    return true;
}

static void extend_panels(Reel *reel) {
    for (size_t i = 0; i < reel->panel_count; i++)
        timeline_extend(reel->panels[i]);
    witness_consult(reel);
}

/* A model may have granted a request that failed in the log, before it came out that the log hides
 * blocks. The panels then run again, knowing that from the start. */
static bool withdraw_blind_grants(Reel *reel, const PanelPlans *plans, Error *error) {
    const Timeline *blind = NULL;
    for (size_t i = 0; i < reel->panel_count; i++) {
        const Timeline *panel = reel->panels[i];
        if (panel->overruled_until && !timeline_knows_free(panel, panel->overruled_until - 1))
            blind = panel;
    }
    if (!blind)
        return true;
    uint32_t first_gap = blind->first_gap, whole_until = blind->whole_until;
    if (!make_panels(reel, plans, error))
        return false;
    for (size_t i = 0; i < reel->panel_count; i++)
        timeline_lose_line(reel->panels[i], first_gap, whole_until);
    extend_panels(reel);
    return true;
}

static bool is_step(const Reel *reel, uint32_t call) {
    for (size_t i = 0; i < reel->panel_count; i++)
        if (reel->panels[i]->results[call].outcome != OUTCOME_SKIPPED)
            return true;
    return reel->script->calls[call].kind == CALL_STAGE;
}

bool reel_update(Reel *reel, Error *error) {
    Script *script = reel->script;
    if (script->kind == SCRIPT_DUMP && !script->ended)
        return true;
    survey_update(script);
    panels_infer_scheme(script);
    if (script->kind == SCRIPT_DUMP && !dump_settle_size(script, error))
        return false;
    panels_infer_block(script, is_current(reel) ? reel->calls_done : 0);
    PanelPlans plans;
    if (!panels_plan(script, &plans, error))
        return false;
    if (!(is_current(reel) && follows_plans(reel, &plans)) && !make_panels(reel, &plans, error))
        return false;
    extend_panels(reel);
    if (!withdraw_blind_grants(reel, &plans, error))
        return false;
    if (script->ended)
        notes_add(reel);
    arrsetcap(reel->steps, script_call_count(script));
    for (; reel->calls_done < script_call_count(reel->script); reel->calls_done++)
        if (is_step(reel, reel->calls_done))
            arrput(reel->steps, reel->calls_done);
    return true;
}

Reel *reel_create(Script *script, Error *error) {
    Reel *reel = memory_zeroed(1, sizeof *reel);
    reel->script = script;
    if (reel_update(reel, error))
        return reel;
    reel_destroy(reel);
    return NULL;
}

void reel_destroy(Reel *reel) {
    if (reel)
        drop_panels(reel);
    free(reel);
}

uint32_t reel_step_count(const Reel *reel) {
    return (uint32_t)arrlenu(reel->steps);
}

uint32_t reel_position(const Reel *reel, uint32_t step) {
    return step ? reel->steps[step - 1] + 1 : 0;
}

uint32_t reel_step_at(const Reel *reel, uint32_t position) {
    size_t step = 0;
    LOWER_BOUND(step, reel_step_count(reel), reel->steps[step] < position);
    return (uint32_t)step;
}

uint32_t reel_find_trouble(const Reel *reel, uint32_t step, int direction, bool faults_too) {
    for (step += direction; step >= 1 && step <= reel_step_count(reel); step += direction) {
        for (size_t i = 0; i < reel->panel_count; i++) {
            Outcome outcome = reel->panels[i]->results[reel->steps[step - 1]].outcome;
            if (outcome == OUTCOME_FAILED || (faults_too && outcome_is_fault(outcome)))
                return step;
        }
    }
    return 0;
}

PanelName reel_panel_name(const Reel *reel, size_t panel) {
    const Timeline *timeline = reel->panels[panel];
    const HeapConfig *own = &timeline->config;
    bool kernel = false, align = false, size = false;
    for (size_t i = 0; i < reel->panel_count && !timeline->chip_heap && !timeline->recorded; i++) {
        if (reel->panels[i]->recorded)
            continue;
        const HeapConfig *other = &reel->panels[i]->config;
        kernel |= other->kernel != own->kernel;
        align |= other->align_bytes != own->align_bytes;
        size |= heap_config_bytes(other) != heap_config_bytes(own);
    }
    PanelName name = {""};
    format_append(name.text, sizeof name.text, "%s", timeline->heap->scheme->name);
    if (kernel)
        format_append(name.text, sizeof name.text, " · %s", kernel_name(own->kernel).text);
    if (align)
        format_append(name.text, sizeof name.text, " · align %u", own->align_bytes);
    if (size)
        format_append(name.text, sizeof name.text, " · %s",
                      format_bytes(heap_config_bytes(own)).text);
    return name;
}
