/* A loop is a strongly connected set of nodes. Without the edges into its entries, the sets that
 * remain in it are its inner loops. Kosaraju's two searches find the sets of one depth. */
#include "emulator/code/loops.h"

#include "base/arrays.h"

#include <string.h>

enum { MAX_LOOP_DEPTH = 8, MAX_TIGHT_LOOP_NODES = 12 };

typedef struct {
    CodeGraph *graph;
    uint32_t first_loop; /* The loops from this one on are being searched for inner ones. */
    bool *is_entry, *is_visited;
    uint32_t *finished; /* stb_ds: in the order in which the first search left them. */
} LoopSearch;

static bool is_local(const CodeGraph *graph, uint32_t from, uint32_t to) {
    const CodeNode *node = &graph->nodes[from];
    return node->function == graph->nodes[to].function &&
           (to == node->next || node->thumb.flow != FLOW_CALL ||
            graph_function(graph, to)->entry != to); /* Thumb-1 jumps far with bl. */
}

static bool edge_counts(const LoopSearch *search, uint32_t from, uint32_t to) {
    const CodeNode *nodes = search->graph->nodes;
    return is_local(search->graph, from, to) && nodes[from].loop == nodes[to].loop &&
           !search->is_entry[to];
}

static void search_forwards(LoopSearch *search, uint32_t start) {
    const CodeGraph *graph = search->graph;
    struct SearchStep {
        uint32_t node, edge;
    } *path = NULL;
    search->is_visited[start] = true;
    arrput(path, ((struct SearchStep){start, graph->first_successor[start]}));
    while (arrlen(path)) {
        struct SearchStep *step = &arrlast(path);
        if (step->edge == graph->first_successor[step->node + 1]) {
            arrput(search->finished, arrpop(path).node);
            continue;
        }
        uint32_t to = graph->successors[step->edge++];
        if (!search->is_visited[to] && edge_counts(search, step->node, to)) {
            search->is_visited[to] = true;
            arrput(path, ((struct SearchStep){to, graph->first_successor[to]}));
        }
    }
    arrfree(path);
}

/* Puts the strongly connected set of `start` in *members. False if that is no loop. */
static bool search_backwards(LoopSearch *search, uint32_t start, uint32_t **members) {
    const CodeGraph *graph = search->graph;
    bool cycles = false;
    arrclear(*members);
    arrput(*members, start);
    search->is_visited[start] = false;
    for (size_t i = 0; i < arrlenu(*members); i++) {
        uint32_t to = (*members)[i];
        for (uint32_t edge = graph->first_predecessor[to]; edge < graph->first_predecessor[to + 1];
             edge++) {
            uint32_t from = graph->predecessors[edge];
            if ((from != start && !search->is_visited[from]) || !edge_counts(search, from, to))
                continue;
            cycles = true;
            if (from != start)
                arrput(*members, from);
            search->is_visited[from] = false;
        }
    }
    return cycles;
}

static void add_loop(LoopSearch *search, const uint32_t *members) {
    CodeGraph *graph = search->graph;
    uint32_t loop = arrlenu(graph->loops);
    arrput(graph->loops, ((CodeLoop){.parent = graph->nodes[members[0]].loop}));
    for_each (member, members)
        graph->nodes[*member].loop = loop;
    bool has_entry = false;
    for_each (member, members)
        for (uint32_t edge = graph->first_predecessor[*member];
             edge < graph->first_predecessor[*member + 1]; edge++)
            if (graph->nodes[graph->predecessors[edge]].loop != loop)
                has_entry = search->is_entry[*member] = true;
    search->is_entry[members[0]] |= !has_entry;
}

static void find_one_depth(LoopSearch *search) {
    CodeGraph *graph = search->graph;
    uint32_t *members = NULL, next_first_loop = arrlenu(graph->loops);
    for (uint32_t node = 0; node < arrlenu(graph->nodes); node++)
        if (graph->nodes[node].loop >= search->first_loop && !search->is_visited[node])
            search_forwards(search, node);
    while (arrlen(search->finished)) {
        uint32_t node = arrpop(search->finished);
        if (search->is_visited[node] && search_backwards(search, node, &members))
            add_loop(search, members);
    }
    search->first_loop = next_first_loop;
    arrfree(members);
}

/* A poll at the very top of another loop shares that loop's entry, and would seem part of it. */
static void split_tight_loop(CodeGraph *graph, uint32_t end) {
    CodeNode *branch = &graph->nodes[end];
    if (branch->thumb.flow != FLOW_JUMP || !branch->loop || branch->target > end ||
        end - branch->target > MAX_TIGHT_LOOP_NODES ||
        !loops_contain(graph, branch->loop, branch->next))
        return;
    for (uint32_t node = branch->target; node < end; node++)
        if (graph->nodes[node].thumb.flow != FLOW_ON || graph->nodes[node].loop != branch->loop)
            return;
    arrput(graph->loops, ((CodeLoop){.parent = branch->loop}));
    for (uint32_t node = branch->target; node <= end; node++)
        graph->nodes[node].loop = arrlenu(graph->loops) - 1;
}

bool loops_contain(const CodeGraph *graph, uint32_t loop, uint32_t node) {
    uint32_t inner = node == NO_NODE ? 0 : graph->nodes[node].loop;
    while (inner > loop)
        inner = graph->loops[inner].parent;
    return inner == loop;
}

void loops_find(CodeGraph *graph) {
    uint32_t count = arrlenu(graph->nodes);
    LoopSearch search = {graph, 0, memory_zeroed(count, sizeof(bool)),
                         memory_zeroed(count, sizeof(bool))};
    arrput(graph->loops, (CodeLoop){0});
    for (int depth = 0; depth < MAX_LOOP_DEPTH && search.first_loop < arrlenu(graph->loops);
         depth++)
        find_one_depth(&search);
    free(search.is_entry);
    free(search.is_visited);
    arrfree(search.finished);
    for (uint32_t node = 0; node < count; node++)
        split_tight_loop(graph, node);
    for (uint32_t i = 0; i < count; i++) {
        CodeNode *node = &graph->nodes[i];
        ThumbFlow flow = node->thumb.flow;
        if (!node->loop || (flow != FLOW_JUMP && flow != FLOW_RETURN && flow != FLOW_POINTER_JUMP))
            continue;
        bool taken_stays = loops_contain(graph, node->loop, node->target);
        node->closes_loop = taken_stays && node->target <= i;
        if (node->thumb.condition != CONDITION_ALWAYS &&
            taken_stays != loops_contain(graph, node->loop, node->next))
            node->exit = taken_stays ? EDGE_NOT_TAKEN : EDGE_TAKEN;
    }
}

void loops_summarise(CodeGraph *graph) {
    for (uint32_t i = 0; i < arrlenu(graph->nodes); i++) {
        const CodeNode *node = &graph->nodes[i];
        for (uint32_t index = node->loop; index; index = graph->loops[index].parent) {
            CodeLoop *loop = &graph->loops[index];
            loop->first = loop->last ? loop->first : i;
            loop->last = i;
            loop->writes |= node->thumb.writes;
            loop->allocates |= graph_calls(graph, i, MAY_ALLOCATE);
            loop->calls_kernel |= graph_calls(graph, i, MAY_CALL_KERNEL);
            loop->has_exit |=
                node->exit && !loops_contain(graph, index, graph_edge_node(node, node->exit));
        }
    }
}
