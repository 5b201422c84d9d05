#include "scenario/panel_runs.h"

/* A plan outlives the chip that it was made from, and says only this of it. */
static const ChipHeap chip_heap_kinds[] = {{.c_library = false}, {.c_library = true}};

/* A chip's heaps are placed only once it has been run, so the first run has these instead. */
static PanelPlans stand_ins_for_chip(Script *script) {
    enum { ARENA_ADDRESS = 0x30000000, ARENA_BYTES = 64 << 10 };
    PanelPlans plans = {0};
    Error ignored;
    script->describes_chip = false;
    bool ok = panels_plan(script, &plans, &ignored);
    script->describes_chip = true;
    plans.count = ok ? 2 : 0;
    plans.of[1] = plans.of[0];
    plans.of[1].scheme = SCHEME_HEAP_3;
    plans.of[1].config.regions[0] = (Region){ARENA_ADDRESS, ARENA_BYTES};
    plans.of[1].config.region_count = 1;
    plans.of[1].chip_heap = &chip_heap_kinds[true];
    return plans;
}

HeapPlan heap_plan_from(Script *script) {
    HeapPlan plan = {.is_chip = script->describes_chip};
    Error ignored;
    panels_infer(script, UINT32_MAX);
    if (plan.is_chip && !script->chip_heaps)
        plan.plans = stand_ins_for_chip(script);
    else if (!panels_plan(script, &plan.plans, &ignored))
        plan.plans.count = 0;
    for (PanelPlan *panel = plan.plans.of; panel < plan.plans.of + plan.plans.count; panel++)
        if (panel->chip_heap)
            panel->chip_heap = &chip_heap_kinds[panel->chip_heap->c_library];
    return plan;
}

bool heap_plans_agree(const HeapPlan *a, const HeapPlan *b) {
    bool agree = a->is_chip == b->is_chip && a->plans.count == b->plans.count;
    for (size_t i = 0; agree && i < a->plans.count; i++)
        agree = a->plans.of[i].scheme == b->plans.of[i].scheme &&
                heap_config_equals(&a->plans.of[i].config, &b->plans.of[i].config);
    return agree;
}

void panel_runs_start(PanelRuns *runs, Program *program, const HeapPlan *plan) {
    runs->plan = *plan;
    runs->count = plan->is_chip ? 1 : MAX(plan->plans.count, 1U);
    program->script->follows_pointers = !program->script->settings.is_for_fit;
    if (runs->count == 1) {
        runs->machines[0] = machine_create(program, &plan->plans, program->script, 0);
        return;
    }
    for (unsigned i = 0; i < runs->count; i++) {
        runs->runs[i].record.follows_pointers = program->script->follows_pointers;
        runs->machines[i] = machine_create(program, &(PanelPlans){{plan->plans.of[i]}, 1},
                                           &runs->runs[i].record, i);
    }
}

void panel_runs_collect(PanelRuns *runs, Program *program, uint32_t offset) {
    if (runs->count > 1 && !line_up(program->script, runs->runs, runs->count))
        fail(program, offset, "the panels together make more than %s calls, which is the limit",
             format_count(MAX_CALLS).text);
}

void panel_runs_destroy(PanelRuns *runs) {
    for (size_t i = 0; i < runs->count; i++) {
        machine_destroy(runs->machines[i]);
        panel_run_destroy(&runs->runs[i]);
    }
    *runs = (PanelRuns){0};
}
