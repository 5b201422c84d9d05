#include "replay/reel.h"

#include "base/arrays.h"
#include "replay/panels.h"

static void drop_panels(Reel *reel) {
    while (reel->panel_count)
        timeline_destroy(reel->panels[--reel->panel_count]);
    arrfree(reel->steps);
    reel->calls_done = 0;
}

static bool follows_plans(const Reel *reel, const PanelPlans *plans) {
    if (reel->script_generation != reel->script->generation || reel->panel_count != plans->count)
        return false;
    for (size_t i = 0; i < plans->count; i++) {
        const HeapConfig *a = &reel->panels[i]->config, *b = &plans->of[i].config;
        if (reel->panels[i]->heap->scheme != schemes[plans->of[i].scheme] ||
            a->target != b->target || a->kernel != b->kernel || a->align_bytes != b->align_bytes ||
            a->block_bytes != b->block_bytes || a->region_count != b->region_count ||
            memcmp(a->regions, b->regions, a->region_count * sizeof(Region)) != 0)
            return false;
    }
    return true;
}

static bool make_panels(Reel *reel, const PanelPlans *plans, Error *error) {
    drop_panels(reel);
    reel->generation++;
    reel->script_generation = reel->script->generation;
    for (const PanelPlan *plan = plans->of; plan < plans->of + plans->count; plan++) {
        Timeline *panel =
            timeline_create(reel->script, schemes[plan->scheme], &plan->config, error);
        if (!panel)
            return panels_blame(reel->script, error);
        panel->chip_heap = plan->chip_heap;
        reel->panels[reel->panel_count++] = panel;
    }
    return true;
}

static bool is_step(const Reel *reel, uint32_t call) {
    for (size_t i = 0; i < reel->panel_count; i++)
        if (reel->panels[i]->results[call].outcome != OUTCOME_SKIPPED)
            return true;
    return reel->script->calls[call].kind == CALL_STAGE;
}

bool reel_update(Reel *reel, Error *error) {
    PanelPlans plans;
    if (!panels_plan(reel->script, &plans, error))
        return false;
    for (size_t i = 0; i < plans.count; i++) {
        if (plans.of[i].scheme == SCHEME_RECORDED) {
            error_set(error, "only a log with addresses can be shown as recorded");
            return panels_blame(reel->script, error);
        }
    }
    if (!follows_plans(reel, &plans) && !make_panels(reel, &plans, error))
        return false;
    for (size_t i = 0; i < reel->panel_count; i++)
        timeline_extend(reel->panels[i]);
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
    uint32_t low = 0, high = reel_step_count(reel);
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (reel->steps[middle] < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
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
    for (size_t i = 0; i < reel->panel_count && !timeline->chip_heap; i++) {
        const HeapConfig *other = &reel->panels[i]->config;
        kernel |= other->kernel != own->kernel;
        align |= other->align_bytes != own->align_bytes;
        size |= heap_config_bytes(other) != heap_config_bytes(own) && reel->panels[i]->knows_size;
    }
    PanelName name = {""};
    format_append(name.text, sizeof name.text, "%s", timeline->heap->scheme->name);
    if (kernel)
        format_append(name.text, sizeof name.text, " · %s", kernel_name(own->kernel).text);
    if (align)
        format_append(name.text, sizeof name.text, " · align %u", own->align_bytes);
    if (size && timeline->knows_size)
        format_append(name.text, sizeof name.text, " · %s",
                      format_bytes(heap_config_bytes(own)).text);
    return name;
}
