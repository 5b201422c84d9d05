/* loops.h: finds the loops of each function, nested as in the source. */
#pragma once

#include "emulator/code/graph.h"

/* Fills graph->loops, and each node's `loop`, `exit` and `closes_loop`. */
void loops_find(CodeGraph *graph);
/* Says what each loop does, once the doomed exits are known. */
void loops_summarise(CodeGraph *graph);
/* Whether the node, which may be NO_NODE, lies in the loop or in one inside it. */
bool loops_contain(const CodeGraph *graph, uint32_t loop, uint32_t node);
