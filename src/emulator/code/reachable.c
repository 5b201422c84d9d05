#include "emulator/code/reachable.h"

#include "base/arrays.h"
#include "base/compare.h"

/* The words that code loads as constants. They count only if that code does. */
static uint32_t *list_literals(const CodeGraph *graph) {
    uint32_t *addresses = NULL;
    arrput(addresses, 0);
    for_each (node, graph->nodes)
        if (node->thumb.operation == OPERATION_LOAD && node->thumb.base == NO_REGISTER)
            arrput(addresses, node->thumb.value);
    arrsort(addresses, compare_uint32);
    return addresses;
}

static void point_at(ReachableCode *code, uint32_t entry) {
    if (entry != NO_NODE)
        code->is_reachable[entry] = code->is_pointed_at[entry] = true;
}

static void follow_data(const CodeGraph *graph, ReachableCode *code) {
    const ElfImage *image = graph->image;
    uint32_t *literals = list_literals(graph);
    for_each (span, image->loaded)
        for (uint32_t at = -span->address % 4; at + 4 <= span->size_bytes; at += 4) {
            uint32_t address = span->address + at, word = image_word(span->bytes + at);
            if (word & 1 && image_span_at(image->code, word - 1) &&
                !image_span_at(image->code, address) &&
                !bsearch(&address, literals, arrlenu(literals), sizeof address, compare_uint32))
                point_at(code, graph_entry_at(graph, word));
        }
    arrfree(literals);
}

/* True if that makes more code reachable. */
static bool follow_code(const CodeGraph *graph, ReachableCode *code, bool assumes_all) {
    bool grew = false;
    for (uint32_t i = 0; i < arrlenu(graph->nodes); i++) {
        const CodeNode *node = &graph->nodes[i];
        if (assumes_all ||
            (node->is_orphan && code->is_reachable[graph_function(graph, i)->entry])) {
            grew |= !code->is_reachable[i];
            code->is_reachable[i] = true;
        }
        uint32_t entry = code->is_reachable[i] ? graph_entry_at(graph, node->constant) : NO_NODE;
        grew |= entry != NO_NODE && !code->is_reachable[entry];
        point_at(code, entry);
    }
    return grew;
}

ReachableCode reachable_find(const CodeGraph *graph, const uint32_t *ran,
                             const uint32_t *pointed_at) {
    enum { MAX_ROUNDS = 32 };
    ReachableCode code = {memory_zeroed(arrlenu(graph->nodes), sizeof(bool)),
                          memory_zeroed(arrlenu(graph->nodes), sizeof(bool))};
    for_each (node, ran)
        code.is_reachable[*node] = true;
    for_each (entry, pointed_at)
        point_at(&code, *entry);
    for (size_t i = VECTOR_RESET; i < arrlenu(graph->image->vectors); i++)
        point_at(&code, graph_node_at(graph, graph->image->vectors[i] - 1));
    follow_data(graph, &code);
    int round = 0;
    do
        graph_spread_forwards(graph, code.is_reachable);
    while (follow_code(graph, &code, ++round == MAX_ROUNDS));
    return code;
}

void reachable_free(ReachableCode *code) {
    free(code->is_reachable);
    free(code->is_pointed_at);
}
