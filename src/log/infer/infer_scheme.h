/* infer_scheme.h: works out from a log's addresses which allocator wrote it, and what its sizes
 * mean.
 *
 * The distance from a block to its neighbour is the size of the block. So if it equals the logged
 * size, that size includes the header; if it is what some scheme makes of a request of that size,
 * the log has requests. Schemes that size blocks alike then replay the start of the log, and the
 * one that follows it furthest wins. What the user has said only breaks ties, because a setting
 * may be a what-if. */
#pragma once

#include "log/infer/stretches.h"
#include "script/script.h"

Allocator allocator_infer(const Script *script, const Stretches *stretches);
bool allocator_equals(const Allocator *a, const Allocator *b);

/* The settings of a heap that follows the allocator, without regions. */
HeapConfig allocator_config(const Allocator *allocator);
