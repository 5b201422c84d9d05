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

typedef struct {
    SchemeId scheme;
    TargetId target;
    Kernel kernel;
    uint32_t align_bytes;
    SizeMeaning sizes;
    /* False: no scheme spaces blocks as this log does, and the fields above are mere defaults. */
    bool modelled;
    bool sizes_shown;       /* The log has neighbouring blocks, which bear out `sizes`. */
    bool scheme_shown;      /* No other scheme follows the log as far. */
    uint32_t header_bytes;  /* Before each pointer. */
    uint32_t padding_bytes; /* Added to every request before it is rounded up. */
    uint32_t lead_bytes;    /* From an aligned base to the first pointer. */
} Verdict;

Verdict verdict_reach(const Script *script, const Stretches *stretches);
bool verdict_equals(const Verdict *a, const Verdict *b);

/* The request behind a call of the log: from a block size, the largest that gives that size. */
static inline uint64_t verdict_request(const Verdict *verdict, const Call *call) {
    if (verdict->sizes == SIZES_REQUESTED || call->flags & CALL_SIZE_GIVEN || !call->size_bytes)
        return call->size_bytes;
    uint64_t rounded = call->size_bytes & ~(uint64_t)(verdict->align_bytes - 1);
    uint64_t overhead = verdict->header_bytes + verdict->padding_bytes;
    return rounded > overhead ? rounded - overhead : 1;
}

/* The settings of a heap that follows the verdict, without regions. */
HeapConfig verdict_config(const Verdict *verdict);
