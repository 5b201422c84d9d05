/* reachable.h: the code that could ever run, as opposed to what the linker merely left in. */
#pragma once

#include "emulator/code/graph.h"

/* Each has a flag for each node. */
typedef struct {
    bool *is_reachable;
    bool *is_pointed_at; /* A function's entry, by a vector, by data or by reachable code. */
} ReachableCode;

/* Starts from the vectors, from pointers in the image's data, and from two stb_ds arrays of nodes
 * that a run adds: those that ran, and entries that RAM pointed at. */
ReachableCode reachable_find(const CodeGraph *graph, const uint32_t *ran,
                             const uint32_t *pointed_at);
void reachable_free(ReachableCode *code);
