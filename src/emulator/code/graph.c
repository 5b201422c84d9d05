#include "emulator/code/graph.h"

#include "base/arrays.h"
#include "base/text/prefix.h"
#include "emulator/code/constants.h"
#include "emulator/code/loops.h"

#include <string.h>

static int locate_node(const void *address, const void *node) {
    return COMPARE(*(const uint32_t *)address, ((const CodeNode *)node)->thumb.address);
}

uint32_t graph_node_at(const CodeGraph *graph, uint32_t address) {
    const CodeNode *node =
        bsearch(&address, graph->nodes, arrlenu(graph->nodes), sizeof *node, locate_node);
    return node ? (uint32_t)(node - graph->nodes) : NO_NODE;
}

uint32_t graph_entry_at(const CodeGraph *graph, uint32_t pointer) {
    uint32_t node = pointer & 1 ? graph_node_at(graph, pointer - 1) : NO_NODE;
    return node != NO_NODE && graph_function(graph, node)->entry == node ? node : NO_NODE;
}

/* A function runs up to the next one, since some tools give no sizes. */
static void find_functions(CodeGraph *graph) {
    arrput(graph->functions, ((CodeFunction){.name = "unnamed code"}));
    for_each (symbol, graph->image->functions) {
        uint32_t entry = graph_node_at(graph, symbol->address);
        if (entry == NO_NODE)
            continue;
        CodeFunction function = {symbol->name, entry, .meaning = name_meaning(symbol->name)};
        if (arrlen(graph->functions) == 1 || arrlast(graph->functions).entry != entry)
            arrput(graph->functions, function);
        else if (function.meaning.duty && !arrlast(graph->functions).meaning.duty)
            arrlast(graph->functions) = function;
    }
    for (uint32_t i = 0; i < arrlenu(graph->functions); i++) {
        CodeFunction *function = &graph->functions[i];
        function->end =
            function < &arrlast(graph->functions) ? function[1].entry : arrlenu(graph->nodes);
        for (uint32_t node = function->entry; node < function->end; node++)
            graph->nodes[node].function = i;
        graph->nodes[function->entry].duty = function->meaning.duty;
    }
}

static bool is_call(const CodeNode *node) {
    return node->thumb.flow == FLOW_CALL || node->thumb.flow == FLOW_POINTER_CALL;
}

static bool is_conditional(const CodeNode *node) {
    return node->thumb.condition != CONDITION_ALWAYS;
}

static void link_nodes(CodeGraph *graph) {
    for_each (node, graph->nodes) {
        Thumb *thumb = &node->thumb;
        if (thumb->flow == FLOW_JUMP || thumb->flow == FLOW_CALL)
            node->target = graph_node_at(graph, thumb->value);
        if (thumb->flow == FLOW_CALL && node->target != NO_NODE &&
            graph->nodes[node->target].duty == DUTY_SWITCH_HELPER) {
            thumb->flow = FLOW_SWITCH;
            thumb->reads = REGISTER_BIT(0) | REGISTER_BIT(3); /* GCC's index, and Keil's. */
            node->target = NO_NODE;
        }
        bool goes_on = thumb->flow == FLOW_ON || is_call(node) || is_conditional(node);
        if (goes_on && node < &arrlast(graph->nodes) &&
            node[1].thumb.address == thumb->address + thumb->size_bytes)
            node->next = node + 1 - graph->nodes;
    }
    for_each (node, graph->nodes) {
        if (node->next != NO_NODE)
            graph->nodes[node->next].is_orphan = false;
        if (node->target != NO_NODE)
            graph->nodes[node->target].is_orphan = false;
    }
    for_each (function, graph->functions)
        graph->nodes[function->entry].is_orphan = false;
}

/* A function's switches all lead to its first one, and that to the orphans, so that a function
 * with many of both has no more edges than nodes. */
static void add_switch_edges(CodeGraph *graph, uint32_t node, uint32_t *first_switch) {
    const CodeFunction *function = graph_function(graph, node);
    if (*first_switch != NO_NODE && *first_switch >= function->entry) {
        arrput(graph->successors, *first_switch);
        return;
    }
    *first_switch = node;
    for (uint32_t i = function->entry; i < function->end; i++)
        if (graph->nodes[i].is_orphan)
            arrput(graph->successors, i);
}

static void list_edges(CodeGraph *graph) {
    uint32_t count = arrlenu(graph->nodes), first_switch = NO_NODE;
    arrclear(graph->successors);
    arrsetlen(graph->first_successor, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        const CodeNode *node = &graph->nodes[i];
        graph->first_successor[i] = arrlenu(graph->successors);
        if (node->next != NO_NODE)
            arrput(graph->successors, node->next);
        if (node->target != NO_NODE)
            arrput(graph->successors, node->target);
        if (node->thumb.flow == FLOW_SWITCH)
            add_switch_edges(graph, i, &first_switch);
    }
    graph->first_successor[count] = arrlenu(graph->successors);

    arrsetlen(graph->predecessors, arrlenu(graph->successors));
    arrsetlen(graph->first_predecessor, count + 1);
    uint32_t *first = memset(graph->first_predecessor, 0, (count + 1) * sizeof *first);
    for_each (successor, graph->successors)
        first[*successor]++;
    for (uint32_t i = 0; i < count; i++)
        first[i + 1] += first[i];
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t edge = graph->first_successor[i]; edge < graph->first_successor[i + 1];
             edge++)
            graph->predecessors[--first[graph->successors[edge]]] = i;
}

typedef bool SpreadRule(const CodeGraph *graph, const bool *flags, uint32_t node);

/* Sets the flag of each neighbour of a flagged node, if there is no rule or the rule agrees. */
static void spread(const CodeGraph *graph, bool *flags, const uint32_t *neighbours,
                   const uint32_t *first, SpreadRule *rule) {
    uint32_t *work = NULL;
    for (uint32_t node = 0; node < arrlenu(graph->nodes); node++)
        if (flags[node])
            arrput(work, node);
    while (arrlen(work)) {
        uint32_t from = arrpop(work);
        for (uint32_t edge = first[from]; edge < first[from + 1]; edge++) {
            uint32_t node = neighbours[edge];
            if (!flags[node] && (!rule || rule(graph, flags, node))) {
                flags[node] = true;
                arrput(work, node);
            }
        }
    }
    arrfree(work);
}

void graph_spread_backwards(const CodeGraph *graph, bool *flags) {
    spread(graph, flags, graph->predecessors, graph->first_predecessor, NULL);
}

/* What the allocator calls when it fails, such as a hook that prints, is no part of a sound run. */
static bool is_outside_allocator(const CodeGraph *graph, const bool *flags, uint32_t node) {
    (void)flags;
    return graph->nodes[node].duty != DUTY_MALLOC;
}

void graph_spread_forwards(const CodeGraph *graph, bool *flags) {
    spread(graph, flags, graph->successors, graph->first_successor, is_outside_allocator);
}

static bool may_come_back(const CodeNode *node, const bool *returns) {
    return node->thumb.flow != FLOW_CALL || is_conditional(node) || node->target == NO_NODE ||
           returns[node->target];
}

/* The scheduler's start returns only if it fails. */
static bool returns_through(const CodeGraph *graph, const bool *returns, uint32_t index) {
    const CodeNode *node = &graph->nodes[index];
    if (node->duty == DUTY_START_SCHEDULER || node->duty == DUTY_START_PORT)
        return false;
    return !is_call(node) ||
           (may_come_back(node, returns) && node->next != NO_NODE && returns[node->next]);
}

/* A callee's return says nothing about what follows the call. */
static bool follows_through(const CodeGraph *graph, const bool *flags, uint32_t index) {
    const CodeNode *node = &graph->nodes[index];
    return !is_call(node) || node->next == NO_NODE || flags[node->next];
}

typedef bool NodeTest(const CodeGraph *graph, uint32_t node);

static bool leaves_graph(const CodeGraph *graph, uint32_t index) {
    const CodeNode *node = &graph->nodes[index];
    ThumbFlow flow = node->thumb.flow;
    bool meets_gap = flow == FLOW_JUMP ? node->target == NO_NODE
                                       : flow == FLOW_ON && node->next == NO_NODE &&
                                             node->thumb.operation != OPERATION_BREAKPOINT;
    return flow == FLOW_RETURN || flow == FLOW_POINTER_JUMP || flow == FLOW_SWITCH || meets_gap;
}

static bool is_allocator(const CodeGraph *graph, uint32_t node) {
    return graph->nodes[node].duty == DUTY_MALLOC;
}

static bool is_scheduler_start(const CodeGraph *graph, uint32_t node) {
    return graph->nodes[node].duty == DUTY_START_SCHEDULER;
}

static bool is_tick(const CodeGraph *graph, uint32_t node) {
    return graph->nodes[node].duty == DUTY_COUNT_TICK;
}

/* An assert's handler enters a critical section before it halts. */
static bool is_kernel_service(const CodeGraph *graph, uint32_t node) {
    const CodeFunction *function = graph_function(graph, node);
    if (!graph_is_kernel(graph, node) || function->entry != node)
        return false;
    return strstr(function->name, "StartFirstTask") ||
           (!has_prefix(function->name, "vPort") && !has_prefix(function->name, "ulPort"));
}

/* A printf that takes a mutex on the way to a halt is no sign of life. */
static bool goes_on(const CodeGraph *graph, uint32_t index) {
    const CodeNode *node = &graph->nodes[index];
    return node->may & (MAY_RETURN | MAY_START) || is_kernel_service(graph, index) ||
           (graph_calls(graph, index, MAY_CALL_KERNEL) &&
            (node->loop || is_kernel_service(graph, node->target))) ||
           (node->thumb.flow == FLOW_POINTER_CALL && node->target == NO_NODE);
}

static bool works(const CodeGraph *graph, uint32_t index) {
    const CodeNode *node = &graph->nodes[index];
    return node->may & MAY_GO_ON ||
           (node->loop && (is_call(node) || node->thumb.operation == OPERATION_STORE));
}

static void derive(CodeGraph *graph, unsigned may, NodeTest *seed, SpreadRule *rule) {
    uint32_t count = arrlenu(graph->nodes);
    bool *flags = memory_zeroed(count, sizeof *flags);
    for (uint32_t node = 0; node < count; node++)
        flags[node] = seed(graph, node);
    spread(graph, flags, graph->predecessors, graph->first_predecessor, rule);
    for (uint32_t node = 0; node < count; node++) {
        graph->nodes[node].may |= flags[node] ? may : 0;
        if (may == MAY_RETURN && !may_come_back(&graph->nodes[node], flags))
            graph->nodes[node].next = NO_NODE;
    }
    free(flags);
}

static unsigned outlook(const CodeGraph *graph, uint32_t node) {
    return node == NO_NODE ? MAY_RETURN | MAY_GO_ON | MAY_WORK : graph->nodes[node].may;
}

/* A loop's only way out may lead to a main loop that never calls the kernel. That is no doom. */
static void judge_edges(CodeGraph *graph, CodeNode *branch) {
    for (BranchEdge edge = EDGE_TAKEN; edge <= EDGE_NOT_TAKEN; edge++) {
        unsigned own = outlook(graph, graph_edge_node(branch, edge));
        unsigned other = outlook(graph, graph_edge_node(branch, graph_other_edge(edge)));
        bool halts = !(own & MAY_WORK) && other & MAY_WORK;
        bool strays = !(own & MAY_GO_ON) && other & MAY_GO_ON &&
                      (branch->exit != edge || other & (MAY_RETURN | MAY_ALLOCATE));
        if (halts || strays)
            branch->doomed = edge;
    }
    if (branch->exit == branch->doomed)
        branch->exit = EDGE_NONE;
}

CodeGraph *graph_create(const ElfImage *image) {
    CodeGraph *graph = memory_zeroed(1, sizeof *graph);
    graph->image = image;
    Thumb *code = thumb_decode(image);
    for_each (thumb, code) {
        arrput(graph->nodes, ((CodeNode){*thumb, NO_NODE, NO_NODE, .is_orphan = true}));
        graph->needs_armv8 |= thumb->needs_armv8;
    }
    arrfree(code);
    find_functions(graph);
    link_nodes(graph);
    constants_follow(graph);
    list_edges(graph);
    derive(graph, MAY_RETURN, leaves_graph, returns_through);
    list_edges(graph);
    derive(graph, MAY_ALLOCATE, is_allocator, NULL);
    for_each (function, graph->functions)
        if (function->meaning.maker == MAKER_KERNEL &&
            graph->nodes[function->entry].may & MAY_ALLOCATE)
            function->meaning.maker = MAKER_APPLICATION;
    derive(graph, MAY_CALL_KERNEL, is_kernel_service, NULL);
    derive(graph, MAY_TICK, is_tick, NULL);
    derive(graph, MAY_START, is_scheduler_start, NULL);
    loops_find(graph);
    derive(graph, MAY_GO_ON, goes_on, follows_through);
    derive(graph, MAY_WORK, works, follows_through);
    for_each (node, graph->nodes)
        if (is_conditional(node) && node->thumb.flow != FLOW_ON && !is_call(node))
            judge_edges(graph, node);
    loops_summarise(graph);
    return graph;
}

void graph_destroy(CodeGraph *graph) {
    if (!graph)
        return;
    arrfree(graph->nodes);
    arrfree(graph->functions);
    arrfree(graph->loops);
    arrfree(graph->successors);
    arrfree(graph->first_successor);
    arrfree(graph->predecessors);
    arrfree(graph->first_predecessor);
    free(graph);
}

bool graph_calls(const CodeGraph *graph, uint32_t index, unsigned may) {
    const CodeNode *node = &graph->nodes[index];
    return node->target != NO_NODE && graph->nodes[node->target].may & may &&
           (is_call(node) || graph->nodes[node->target].function != node->function);
}

bool graph_is_site(const CodeGraph *graph, uint32_t node) {
    return graph_calls(graph, node, MAY_ALLOCATE) && !graph_is_kernel(graph, node);
}
