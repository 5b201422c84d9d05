/* constants.h: finds the addresses that code builds in registers, which tell whose address is
 * taken, which global a store changes, and where a long call goes. */
#pragma once

#include "emulator/code/graph.h"

/* Fills each node's `constant`, `variable` and `pointer`, and the `target` of a call through a
 * constant. It reads each function from top to bottom and ignores joins, so a result is likely, not
 * certain. */
void constants_follow(CodeGraph *graph);

/* The bytes of a global that a store, or a callee that gets its address, may change. Empty if
 * they are not known. */
ImageSpan constants_stored_span(const CodeGraph *graph, const CodeNode *node);
