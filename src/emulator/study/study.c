#include "emulator/study/study.h"

#include "base/arrays.h"
#include "base/compare.h"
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
    uint64_t spent_steps, budget_steps; /* In this stage. */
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

static void pin_reversed(Studying *studying, const MarkedBranch *branch) {
    arrput(studying->plan.pins, ((BranchPin){branch->key, graph_other_edge(branch->last_edge)}));
}

static RunRecord *run_counted(Studying *studying, const RunPlan *plan) {
    RunRecord *run = emulator_run(studying->emulator, plan);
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
        pin_reversed(studying, &branches[i]);
        RunRecord *run = run_counted(studying, &studying->plan);
        helped = run->end != END_LIMIT && gets_further(run, study->run);
        run_destroy(helped ? study->run : run);
        if (helped)
            study->run = run;
        else
            (void)arrpop(studying->plan.pins);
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

static uint32_t *sorted_sizes(const RunRecord *run) {
    uint32_t *sizes = NULL;
    arrput(sizes, 0);
    for_each (call, run->calls)
        if (!call->c_library && !call->is_void)
            arrput(sizes, call->size_bytes);
    arrsort(sizes, compare_uint32);
    return sizes;
}

static bool has_other_size(const RunRecord *run, const RunRecord *than) {
    uint32_t *sizes = sorted_sizes(run), *known = sorted_sizes(than);
    bool found = false;
    for_each (size, sizes)
        found |= !bsearch(size, known, arrlenu(known), sizeof *known, compare_uint32);
    arrfree(sizes);
    arrfree(known);
    return found;
}

static bool looks_complete(const Study *study) {
    for_each (finding, study->findings)
        if (!finding_is_repeat(finding))
            return false;
    return true;
}

static void take_doubts(Study *study, const RunRecord *run) {
    for_each (doubt, run->doubts)
        if (doubt->kind == DOUBT_SIZE || doubt->kind == DOUBT_LOOP)
            arrput(study->findings, ((RunFinding){FOUND_DOUBT, doubt->node, NO_TASK, doubt->kind}));
}

static bool is_one_sided(const MarkedBranch *branch) {
    return branch->edges == branch->last_edge;
}

static bool was_marked(const RunRecord *run, uint32_t node) {
    return run->nodes[node] & (NODE_TAKEN | NODE_NOT_TAKEN);
}

/* Runs with the branch the other way, and then with the first few that this brings to light. */
static void try_reversed(Studying *studying, const MarkedBranch *branch, int depth) {
    enum { MAX_DEPTH = 2, MAX_FOLLOWED = 3 };
    Study *study = studying->study;
    pin_reversed(studying, branch);
    RunPlan plan = short_plan(studying, branch->first_tick, branch->first_step);
    RunRecord *run = run_counted(studying, &plan);
    if (run->peak_bytes > study->run->peak_bytes)
        arrput(study->findings, ((RunFinding){FOUND_HIGHER_PEAK, branch->node, NO_TASK,
                                              .bytes = run->peak_bytes - study->run->peak_bytes}));
    else if (run->end == END_LIMIT)
        arrput(study->findings, ((RunFinding){FOUND_UNTRIED_BRANCH, branch->node, NO_TASK}));
    MarkedBranch *found = depth < MAX_DEPTH ? list_reversible(studying->graph, run) : NULL;
    run_destroy(run);
    int followed = 0;
    for (ptrdiff_t i = arrlen(found); i-- > 0 && followed < MAX_FOLLOWED && looks_complete(study);)
        if (is_one_sided(&found[i]) && !found[i].in_driver &&
            !was_marked(study->run, found[i].node) &&
            studying->spent_steps < studying->budget_steps) {
            try_reversed(studying, &found[i], depth + 1);
            followed++;
        }
    arrfree(found);
    (void)arrpop(studying->plan.pins);
}

/* A branch with an allocation ahead of it in its own function must be tried. The others can only
 * act through what they store or free, and are tried while that is cheap. */
typedef enum { REVERSAL_NEEDED, REVERSAL_OWN, REVERSAL_IN_DRIVER, REVERSAL_USELESS } ReversalNeed;

static ReversalNeed need_to_reverse(const Studying *studying, const MarkedBranch *branch) {
    if (studying->graph->nodes[branch->node].may & MAY_ALLOCATE)
        return REVERSAL_NEEDED;
    return !is_one_sided(branch) || branch->first_step > studying->study->run->last_request_step
               ? REVERSAL_USELESS
           : branch->in_driver ? REVERSAL_IN_DRIVER
                               : REVERSAL_OWN;
}

static void try_branches(Studying *studying, const MarkedBranch *branches, ReversalNeed need) {
    static const uint64_t budgets[] = {40000000, 2000000, 500000};
    studying->spent_steps = 0;
    studying->budget_steps = budgets[need];
    for_each (branch, branches) {
        if (need_to_reverse(studying, branch) != need || !looks_complete(studying->study))
            continue;
        if (studying->spent_steps >= studying->budget_steps) {
            if (need == REVERSAL_NEEDED)
                arrput(studying->study->findings,
                       ((RunFinding){FOUND_UNTRIED_BRANCH, branch->node, NO_TASK}));
            return;
        }
        try_reversed(studying, branch, 0);
        MarkedBranch mirrored = *branch; /* One that went both ways is held to each. */
        mirrored.last_edge = graph_other_edge(branch->last_edge);
        if (!is_one_sided(branch) && can_reverse(studying->graph, &mirrored) &&
            looks_complete(studying->study))
            try_reversed(studying, &mirrored, 0);
    }
}

static void try_other_branches(Studying *studying) {
    MarkedBranch *branches = list_reversible(studying->graph, studying->study->run);
    for (ReversalNeed need = REVERSAL_NEEDED; need < REVERSAL_USELESS; need++) {
        begin_stage(studying, 0.5 + 0.1 * need, 0);
        try_branches(studying, branches, need);
    }
    arrfree(branches);
}

/* A run in which registers read otherwise, ticks are shorter, and the globals that unrun code would
 * write are marked. The branches that only those globals decide are then reversed too. */
static void try_other_hardware(Studying *studying) {
    Study *study = studying->study;
    studying->plan.unsure_globals = findings_unsure_globals(studying->graph, study->run);
    /* The findings so far are repeats, and a race among those may take long to show. */
    RunPlan plan = study->findings ? short_plan(studying, study->run->ticks, study->run->steps)
                                   : short_plan(studying, 0, 0);
    plan.other_hardware = true;
    begin_stage(studying, 0.8, 0.2);
    RunRecord *run = emulator_run(studying->emulator, &plan);
    if (run->peak_bytes > study->run->peak_bytes || has_other_size(run, study->run))
        arrput(study->findings, ((RunFinding){FOUND_OTHER_HARDWARE, NO_NODE, NO_TASK}));
    take_doubts(study, run);
    MarkedBranch *branches = list_reversible(studying->graph, run), *unsure = NULL;
    for_each (branch, branches)
        if (study->run->nodes[branch->node] & NODE_RAN && !was_marked(study->run, branch->node))
            arrput(unsure, *branch);
    begin_stage(studying, 1, 0);
    try_branches(studying, unsure, REVERSAL_NEEDED);
    arrfree(branches);
    arrfree(unsure);
    arrfree(studying->plan.unsure_globals);
    run_destroy(run);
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
