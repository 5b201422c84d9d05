#include "emulator/study/findings.h"

#include "base/arrays.h"
#include "emulator/code/constants.h"
#include "emulator/code/reachable.h"

typedef struct {
    const CodeGraph *graph;
    RunRecord *run;
    ReachableCode code;
    RunFinding *findings;
    uint32_t *visits, visit; /* For each node, the search that last came by. */
} FindingSearch;

static void add(FindingSearch *search, FindingKind kind, uint32_t node, uint32_t task) {
    arrput(search->findings, ((RunFinding){kind, node, task}));
}

static bool has_run(const FindingSearch *search, uint32_t node) {
    return search->run->nodes[node] & NODE_RAN;
}

static FunctionDuty callee_duty(const CodeGraph *graph, uint32_t node) {
    uint32_t target = graph->nodes[node].target;
    return target == NO_NODE ? DUTY_NONE : graph->nodes[target].duty;
}

static bool is_application(const CodeGraph *graph, uint32_t node) {
    return graph_function(graph, node)->meaning.maker == MAKER_APPLICATION;
}

/* A C library's start-up code has several ways to main, and takes one. */
static bool is_startup_detour(const FindingSearch *search, uint32_t node) {
    uint32_t callee = search->graph->nodes[node].target;
    return callee != NO_NODE && search->run->nodes[callee] & NODE_RAN_BEFORE_MAIN &&
           (graph_function(search->graph, callee)->meaning.maker == MAKER_LIBRARY ||
            (search->graph->nodes[node].thumb.flow == FLOW_JUMP &&
             search->run->nodes[node] & NODE_RAN_BEFORE_MAIN &&
             search->graph->nodes[callee].may & MAY_START)) &&
           !search->graph->nodes[callee].duty;
}

/* A call of a function that never ran at all is left out: the sites in that function say more. */
static void find_unrun_sites(FindingSearch *search, bool malloc_shares_heap) {
    const CodeGraph *graph = search->graph;
    uint32_t outer = NO_NODE;
    size_t count = arrlenu(search->findings);
    for (uint32_t node = 0; node < arrlenu(graph->nodes); node++) {
        if (!search->code.is_reachable[node] || search->run->nodes[node] & NODE_CALLED)
            continue;
        uint32_t callee = graph->nodes[node].target;
        FunctionDuty duty = callee_duty(graph, node);
        if (is_startup_detour(search, node))
            continue;
        if (graph_is_site(graph, node) && !has_run(search, callee) &&
            !graph_is_kernel(graph, callee))
            outer = node;
        else if (graph_is_site(graph, node) ||
                 (malloc_shares_heap && duty >= DUTY_C_MALLOC && duty <= DUTY_C_REALLOC &&
                  is_application(graph, node) && !has_run(search, node)))
            add(search, FOUND_UNRUN_SITE, node, NO_TASK);
    }
    if (outer != NO_NODE && arrlenu(search->findings) == count)
        add(search, FOUND_UNRUN_SITE, outer, NO_TASK);
}

/* Functions that allocate and are called through pointers, as callbacks or as handlers. */
static void find_callbacks(FindingSearch *search) {
    const CodeGraph *graph = search->graph;
    bool points_at_kernel = false;
    for_each (task, search->run->tasks)
        if (task->entry != NO_NODE)
            search->code.is_pointed_at[task->entry] = false;
    uint32_t reset = graph_node_at(graph, graph->image->vectors[VECTOR_RESET] - 1);
    for_each (function, graph->functions) {
        uint32_t entry = function->entry;
        if (entry == function->end || !search->code.is_pointed_at[entry] ||
            !(graph->nodes[entry].may & MAY_ALLOCATE) || function->meaning.duty == DUTY_MAIN ||
            entry == reset)
            continue;
        points_at_kernel |= graph_is_kernel(graph, entry);
        if (has_run(search, entry) &&
            (graph_is_kernel(graph, entry) || !(search->run->nodes[entry] & NODE_RAN_BEFORE_MAIN)))
            add(search, FOUND_CALLBACK_REPEATS, entry, NO_TASK);
    }
    for (uint32_t i = 0; points_at_kernel && i < arrlenu(graph->nodes); i++) {
        const CodeNode *node = &graph->nodes[i];
        if ((node->thumb.flow == FLOW_POINTER_CALL || node->thumb.flow == FLOW_POINTER_JUMP) &&
            node->target == NO_NODE && search->code.is_reachable[i] && is_application(graph, i) &&
            !has_run(search, i))
            add(search, FOUND_UNRUN_POINTER_CALL, i, NO_TASK);
    }
    for_each (node, search->run->unrun_callers)
        if (!points_at_kernel && search->code.is_reachable[*node])
            add(search, FOUND_UNRUN_POINTER_CALL, *node, NO_TASK);
}

/* Calls that may allocate, ahead of a point in its own function. */
typedef struct {
    uint32_t new_site,
        old_site; /* One that this chain of calls has not made, and one that it has. */
} SitesAhead;

static void look_ahead(FindingSearch *search, uint32_t from, uint64_t key, SitesAhead *ahead) {
    const CodeGraph *graph = search->graph;
    uint32_t *work = NULL;
    search->visits[from] = ++search->visit;
    arrput(work, from);
    for (size_t i = 0; i < arrlenu(work); i++) {
        uint32_t node = work[i];
        if (graph_calls(graph, node, MAY_ALLOCATE)) {
            uint32_t *site = hmgeti(search->run->sites, run_key(key, node)) < 0 ? &ahead->new_site
                                                                                : &ahead->old_site;
            *site = *site == NO_NODE ? node : *site;
        }
        for (uint32_t edge = graph->first_successor[node]; edge < graph->first_successor[node + 1];
             edge++) {
            uint32_t next = graph->successors[edge];
            if (search->visits[next] != search->visit && graph->nodes[next].may & MAY_ALLOCATE &&
                graph->nodes[next].function == graph->nodes[from].function) {
                search->visits[next] = search->visit;
                arrput(work, next);
            }
        }
    }
    arrfree(work);
}

static bool is_in_finite_allocating_loop(const CodeGraph *graph, uint32_t node) {
    for (uint32_t loop = graph->nodes[node].loop; loop; loop = graph->loops[loop].parent)
        if (graph->loops[loop].allocates && graph->loops[loop].has_exit)
            return true;
    return false;
}

static void examine_task(FindingSearch *search, uint32_t index) {
    const CodeGraph *graph = search->graph;
    const SeenTask *task = &search->run->tasks[index];
    SitesAhead ahead = {NO_NODE, NO_NODE};
    uint32_t unfinished = NO_NODE;
    for_each (point, task->waits) {
        const CodeNode *node = &graph->nodes[point->node];
        bool is_innermost = point == task->waits;
        if (!is_innermost &&
            (node->thumb.flow == FLOW_JUMP || node->thumb.flow == FLOW_POINTER_JUMP))
            continue; /* A tail call. */
        uint32_t from = is_innermost ? point->node : node->next;
        if (from == NO_NODE)
            break;
        look_ahead(search, from, point->key, &ahead);
        if (is_in_finite_allocating_loop(graph, from))
            unfinished = point->node;
        if (!(graph->nodes[from].may & MAY_RETURN))
            break;
    }
    bool keeps_blocks =
        task->last_allocation && search->run->calls[task->last_allocation - 1].is_live;

    if (ahead.new_site != NO_NODE) {
        add(search, FOUND_TASK_BEFORE_SITE, ahead.new_site, index);
        search->code.is_reachable[ahead.new_site] = false; /* So that it is told once. */
    } else if (unfinished != NO_NODE && keeps_blocks)
        add(search, FOUND_TASK_IN_LOOP, unfinished, index);
    if (ahead.old_site != NO_NODE)
        add(search, FOUND_TASK_REPEATS, ahead.old_site, index);
}

/* A call that tasks made again and again, and whose blocks are still there; or NO_NODE. */
static uint32_t find_pile(const FindingSearch *search, bool only_after_polls) {
    enum { PILE_BLOCKS = 4 };
    uint8_t *kept = memory_zeroed(arrlenu(search->graph->nodes), sizeof *kept);
    uint32_t pile = NO_NODE;
    for_each (call, search->run->calls) {
        uint32_t site = run_site_of(search->graph, call);
        if (pile == NO_NODE && site != NO_NODE && call->is_live && !call->c_library &&
            call->task != NO_TASK && (only_after_polls ? call->follows_poll : !call->purpose) &&
            ++kept[site] == PILE_BLOCKS)
            pile = site;
    }
    free(kept);
    return pile;
}

/* Blocks that pile up may be the emulator's doing: it presses every button that is polled, and the
 * interrupt that would free them never comes. */
static void examine_piles(FindingSearch *search) {
    const CodeGraph *graph = search->graph;
    bool repeats = false;
    for_each (finding, search->findings)
        repeats |= finding_is_repeat(finding);
    if (!repeats)
        return;
    uint32_t paced = find_pile(search, true);
    if (paced != NO_NODE)
        add(search, FOUND_PACED_BY_DEVICE, paced, NO_TASK);
    if (find_pile(search, false) == NO_NODE)
        return;
    for (uint32_t node = 0; node < arrlenu(graph->nodes); node++)
        if (callee_duty(graph, node) == DUTY_FREE && search->code.is_reachable[node] &&
            is_application(graph, node) && !has_run(search, node))
            add(search, FOUND_UNRUN_FREE, node, NO_TASK);
}

static ReachableCode find_reachable(const CodeGraph *graph, const RunRecord *run) {
    uint32_t *ran = NULL;
    for (uint32_t node = 0; node < arrlenu(graph->nodes); node++)
        if (run->nodes[node] & NODE_RAN && graph_function(graph, node)->meaning.duty != DUTY_MALLOC)
            arrput(ran, node);
    ReachableCode code = reachable_find(graph, ran, run->pointed_at);
    arrfree(ran);
    return code;
}

ImageSpan *findings_unsure_globals(const CodeGraph *graph, const RunRecord *run) {
    ReachableCode code = find_reachable(graph, run);
    enum { MAX_SPANS = 20000 };
    ImageSpan *spans = NULL;
    for (uint32_t i = 0; i < arrlenu(graph->nodes); i++) {
        const CodeNode *node = &graph->nodes[i];
        if (node->thumb.operation == OPERATION_STORE && code.is_reachable[i] &&
            !(run->nodes[i] & NODE_RAN) && is_application(graph, i) && node->variable &&
            arrlen(spans) < MAX_SPANS)
            arrput(spans, constants_stored_span(graph, node));
    }
    reachable_free(&code);
    return spans;
}

RunFinding *findings_of_run(const CodeGraph *graph, const KernelLayout *layout, RunRecord *run) {
    FindingSearch search = {graph, run, find_reachable(graph, run),
                            .visits = memory_zeroed(arrlenu(graph->nodes), sizeof(uint32_t))};
    if (run_died(run) || run->end == END_LIMIT)
        add(&search, FOUND_STOP, run->end_stack[0], NO_TASK);
    if (layout->has_two_cores)
        add(&search, FOUND_SECOND_CORE, NO_NODE, NO_TASK);
    for_each (doubt, run->doubts)
        arrput(search.findings, ((RunFinding){FOUND_DOUBT, doubt->node, NO_TASK, doubt->kind}));
    for (uint32_t task = 0; task < arrlenu(run->tasks) && !run_died(run); task++)
        examine_task(&search, task);
    find_unrun_sites(&search, layout->scheme == SCHEME_HEAP_3);
    find_callbacks(&search);
    examine_piles(&search);
    reachable_free(&search.code);
    free(search.visits);
    return search.findings;
}
