#include "emulator/verdict/study.h"

#include "base/arrays.h"
#include "base/os/os.h"

/* Budgets count instructions, so that a result does not depend on the computer. */
enum {
    USUAL_TICKS = 5000,
    RUN_STEPS = 40000000, /* These two are for a run of the usual length. */
    QUIET_STEPS = 3000000,
    BACKTRACK_STEPS = 40000000,
    BACKTRACK_BRANCHES = 12,
    BACKTRACK_ROUNDS = 8,
    NEW_GROUND_NODES = 100, /* So many more instructions seen is progress, and no mere detour. */
    NEEDED_REVERSAL_STEPS = 40000000,
    OTHER_REVERSAL_STEPS = 2000000,
    RUN_COST_STEPS = 10000, /* What it costs to start a run. */
    MARGIN_TICKS = 100,
    MARGIN_STEPS = 200000,
};

typedef struct {
    const CodeGraph *graph;
    const KernelLayout *layout;
    const StudyOptions *options;
    Study *study;
    Emulator *emulator;
    RunPlan plan;
    double deadline_s, stage_start, stage_share;
    uint64_t spent_steps; /* In this stage. */
} Studying;

static bool watch_run(void *context, double fraction_done) {
    const Studying *studying = context;
    if (studying->options->show_progress)
        studying->options->show_progress(studying->options->context,
                                         studying->stage_start +
                                             studying->stage_share * MIN(fraction_done, 1));
    return os_clock_s() < studying->deadline_s && !os_memory_runs_short();
}

static void begin_stage(Studying *studying, double start, double share) {
    studying->stage_start = start;
    studying->stage_share = share;
    studying->spent_steps = 0;
}

static RunRecord *run_with_pin(Studying *studying, RunPlan *plan, const MarkedBranch *branch) {
    arrput(plan->pins, ((BranchPin){branch->key, graph_other_edge(branch->last_edge)}));
    RunRecord *run = emulator_run(studying->emulator, plan);
    (void)arrpop(plan->pins);
    studying->spent_steps += run->steps + RUN_COST_STEPS;
    return run;
}

/* Pinning a branch to stay in its loop would only make the loop endless. */
static bool can_reverse(const CodeGraph *graph, const MarkedBranch *branch) {
    if (!branch->edges || branch->pinned_edge)
        return false;
    const CodeNode *node = &graph->nodes[branch->node];
    return node->doomed != graph_other_edge(branch->last_edge) && node->exit != branch->last_edge;
}

static int compare_latest_first(const void *a, const void *b) {
    return COMPARE(((const MarkedBranch *)b)->last_step, ((const MarkedBranch *)a)->last_step);
}

static MarkedBranch *list_reversible(const CodeGraph *graph, const RunRecord *run) {
    MarkedBranch *list = NULL;
    for (ptrdiff_t i = 0; i < hmlen(run->branches); i++)
        if (can_reverse(graph, &run->branches[i]))
            arrput(list, run->branches[i]);
    arrsort(list, compare_latest_first);
    return list;
}

static bool gets_further(const RunRecord *run, const RunRecord *than) {
    if (run->sites_run != than->sites_run)
        return run->sites_run > than->sites_run;
    return !run_died(run) || run->nodes_run > than->nodes_run + NEW_GROUND_NODES;
}

/* Tries the last marked branches before the run died the other way, and keeps one that helps. */
static bool backtrack_once(Studying *studying) {
    Study *study = studying->study;
    MarkedBranch *branches = list_reversible(studying->graph, study->run);
    bool helped = false;
    for (ptrdiff_t i = 0; i < MIN(arrlen(branches), BACKTRACK_BRANCHES) && !helped &&
                          studying->spent_steps < BACKTRACK_STEPS;
         i++) {
        RunRecord *run = run_with_pin(studying, &studying->plan, &branches[i]);
        helped = run->end != END_LIMIT && gets_further(run, study->run);
        run_destroy(helped ? study->run : run);
        if (helped) {
            study->run = run;
            arrput(studying->plan.pins,
                   ((BranchPin){branches[i].key, graph_other_edge(branches[i].last_edge)}));
        }
    }
    arrfree(branches);
    return helped;
}

/* To die after a failed request is a finding, and no accident of the emulator. */
static void find_good_run(Studying *studying) {
    Study *study = studying->study;
    run_destroy(study->run);
    begin_stage(studying, 0, 0.5);
    study->run = emulator_run(studying->emulator, &studying->plan);
    begin_stage(studying, 0.5, 0);
    for (int round = 0; round < BACKTRACK_ROUNDS && run_died(study->run); round++)
        if (study->run->has_failure || study->run->end == END_LIMIT || !backtrack_once(studying))
            break;
}

/* A plan that stops soon after the heap has settled, or after a later moment. */
static RunPlan short_plan(const Studying *studying, uint32_t tick, uint64_t step) {
    const RunRecord *run = studying->study->run;
    RunPlan plan = studying->plan;
    plan.milliseconds = 0;
    plan.ticks = MIN(2 * (uint64_t)MAX(run->settled_tick, tick) + MARGIN_TICKS, MAX(run->ticks, 1));
    plan.max_steps = 2 * MAX(run->settled_step, step) + MARGIN_STEPS;
    return plan;
}

static int compare_sizes(const void *a, const void *b) {
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

static uint32_t *sorted_sizes(const RunRecord *run) {
    uint32_t *sizes = NULL;
    arrput(sizes, 0);
    for_each (call, run->calls)
        if (!call->c_library && !call->is_void)
            arrput(sizes, call->size_bytes);
    arrsort(sizes, compare_sizes);
    return sizes;
}

static bool has_other_size(const RunRecord *run, const RunRecord *than) {
    uint32_t *sizes = sorted_sizes(run), *known = sorted_sizes(than);
    bool found = false;
    for_each (size, sizes)
        found |= !bsearch(size, known, arrlenu(known), sizeof *known, compare_sizes);
    arrfree(sizes);
    arrfree(known);
    return found;
}

static void try_other_hardware(Studying *studying) {
    Study *study = studying->study;
    /* All that is left to find are repeats, and a race among those may take long to show. */
    RunPlan plan = study->findings ? short_plan(studying, study->run->ticks, study->run->steps)
                                   : short_plan(studying, 0, 0);
    plan.other_hardware = true;
    plan.unsure_globals = findings_unsure_globals(studying->graph, study->run);
    begin_stage(studying, 0.8, 0.2);
    RunRecord *run = emulator_run(studying->emulator, &plan);
    if (run->peak_bytes > study->run->peak_bytes || has_other_size(run, study->run))
        arrput(study->findings,
               ((RunFinding){FOUND_OTHER_HARDWARE, NO_NODE, NO_TASK, .bytes = run->peak_bytes}));
    for_each (doubt, run->doubts)
        if (doubt->kind == DOUBT_SIZE || doubt->kind == DOUBT_LOOP)
            arrput(study->findings, ((RunFinding){FOUND_DOUBT, doubt->node, NO_TASK, doubt->kind}));
    arrfree(plan.unsure_globals);
    run_destroy(run);
}

/* False if the branch casts doubt on the result. */
static bool try_reversed(Studying *studying, const MarkedBranch *branch) {
    Study *study = studying->study;
    RunPlan plan = short_plan(studying, branch->first_tick, branch->first_step);
    RunRecord *run = run_with_pin(studying, &plan, branch);
    studying->plan.pins = plan.pins;
    RunFinding finding = {FOUND_HIGHER_PEAK, branch->node, NO_TASK,
                          .bytes = run->peak_bytes - study->run->peak_bytes};
    bool is_higher = run->peak_bytes > study->run->peak_bytes, was_cut = run->end == END_LIMIT;
    run_destroy(run);
    if (!is_higher)
        finding.kind = FOUND_UNTRIED_BRANCH;
    if (is_higher || was_cut)
        arrput(study->findings, finding);
    return !is_higher && !was_cut;
}

/* A branch with an allocation ahead of it in its own function must be tried. The others can only
 * act through what they store, and are tried while that is cheap. */
static void try_other_branches(Studying *studying) {
    const CodeGraph *graph = studying->graph;
    Study *study = studying->study;
    MarkedBranch *branches = list_reversible(graph, study->run), *others = NULL;
    bool holds = true;
    begin_stage(studying, 0.5, 0);
    for (ptrdiff_t i = 0; i < arrlen(branches) && holds; i++) {
        const MarkedBranch *branch = &branches[i];
        studying->stage_start = 0.5 + 0.3 * i / arrlen(branches);
        if (branch->edges != branch->last_edge)
            continue;
        if (!(graph->nodes[branch->node].may & MAY_ALLOCATE)) {
            if (!branch->in_driver && branch->first_step < study->run->settled_step)
                arrput(others, *branch);
        } else if ((holds = studying->spent_steps < NEEDED_REVERSAL_STEPS)) {
            holds = try_reversed(studying, branch);
        } else {
            arrput(study->findings, ((RunFinding){FOUND_UNTRIED_BRANCH, branch->node, NO_TASK}));
        }
    }
    begin_stage(studying, 0.8, 0);
    for_each (branch, others)
        if (holds && studying->spent_steps < OTHER_REVERSAL_STEPS)
            holds = try_reversed(studying, branch);
    arrfree(branches);
    arrfree(others);
}

static bool looks_complete(const Study *study) {
    for_each (finding, study->findings)
        if (!finding_is_repeat(finding))
            return false;
    return true;
}

bool study_image(const CodeGraph *graph, const KernelLayout *layout, const StudyOptions *options,
                 Study *study, Error *error) {
    *study = (Study){0};
    uint64_t length = ((uint64_t)options->ticks + options->milliseconds - 1) / USUAL_TICKS + 1;
    Studying studying = {
        graph,
        layout,
        options,
        study,
        .plan = {options->ticks, options->milliseconds, RUN_STEPS * length, QUIET_STEPS * length},
        .deadline_s = os_clock_s() + (double)MAX_STUDY_SECONDS * length};
    studying.emulator = emulator_create(graph, layout, watch_run, &studying, error);
    if (!studying.emulator)
        return false;
    find_good_run(&studying);

    study->model = heap_model_find(layout, study->run);
    if (options->roomy && study->run->has_failure) {
        studying.plan.model_heap = heap_model_create_roomy(&study->model, &study->roomy_heap);
        find_good_run(&studying);
    }
    study->findings = findings_of_run(graph, layout, study->run);
    if (layout->has_allocator && looks_complete(study))
        try_other_branches(&studying);
    if (layout->has_allocator && looks_complete(study))
        try_other_hardware(&studying);
    heap_destroy(studying.plan.model_heap);
    arrfree(studying.plan.pins);
    emulator_destroy(studying.emulator);
    return true;
}

void study_free(Study *study) {
    run_destroy(study->run);
    arrfree(study->findings);
}
