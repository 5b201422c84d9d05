#include "scenario/parse/syntax.h"

#include "base/arrays.h"

enum { CHUNK_NODES = 256 };

Node *nodes_add(Nodes *nodes) {
    size_t index = nodes->count++;
    if (index / CHUNK_NODES == arrlenu(nodes->chunks))
        arrput(nodes->chunks, memory_resize(NULL, CHUNK_NODES * sizeof(Node)));
    return nodes_at(nodes, index);
}

Node *nodes_at(const Nodes *nodes, size_t index) {
    return &nodes->chunks[index / CHUNK_NODES][index % CHUNK_NODES];
}

void nodes_rewind(Nodes *nodes, size_t count) {
    nodes->count = MAX(count, nodes->kept);
}

void nodes_destroy(Nodes *nodes) {
    for_each (chunk, nodes->chunks)
        free(*chunk);
    arrfree(nodes->chunks);
}
