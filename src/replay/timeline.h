/* timeline.h: what one heap made of a Script's calls.
 *
 * A Timeline keeps a small result per call, each block's first and last call, and a few
 * checkpoints. It keeps no events: timeline_apply runs a call again with a sink. A position is a
 * number of calls done, so call i leads from position i to position i + 1. */
#pragma once

#include "script/script.h"

#define NO_BLOCK UINT32_MAX

typedef enum {
    OUTCOME_SKIPPED, /* This panel did not make the call; every other outcome is a step. */
    OUTCOME_ALLOCATED,
    OUTCOME_FAILED,
    OUTCOME_FREED,
    OUTCOME_FREED_NULL,
    OUTCOME_OUTSIDE,      /* A logged block that lies outside this heap, or its free. */
    OUTCOME_FREED_UNSEEN, /* The log never showed this block being allocated. */
    /* Faults: the heap stays as it was. */
    OUTCOME_DOUBLE_FREE,
    OUTCOME_NEVER_FREES,
    OUTCOME_WILD_FREE, /* Of a logged pointer that cannot be a block. */
    OUTCOME_COUNT
} Outcome;

const char *outcome_name(Outcome outcome); /* "double_free"; NULL for OUTCOME_SKIPPED. */

static inline bool outcome_is_fault(Outcome outcome) {
    return outcome >= OUTCOME_DOUBLE_FREE;
}

typedef struct {
    HeapFigures figures; /* After the call. */
    uint32_t block;      /* That the call made or names, or NO_BLOCK. */
    uint8_t outcome;
} Result;

typedef struct {
    Placement place;
    uint32_t call;     /* That made it; NO_CALL if it was there from the start, as in a dump. */
    uint32_t freed_by; /* NO_CALL while it lives. */
    uint32_t lost_by;  /* The call from which it shows as leaked, or NO_CALL. */
} Block;

static inline bool block_is_made(const Block *block, uint32_t position) {
    return block->call == NO_CALL || block->call < position;
}

static inline bool block_is_live(const Block *block, uint32_t position) {
    return block_is_made(block, position) && block->freed_by >= position;
}

typedef struct {
    uint32_t position;
    Heap *heap;
    uint32_t *live; /* stb_ds: which of the first `block_count` blocks are live. */
    uint32_t block_count;
} Checkpoint;

/* A logged allocation took the bytes of a block that was still live. */
typedef struct {
    uint32_t call, block;
} Eviction;

/* Read freely. The arrays are stb_ds's. */
typedef struct Timeline {
    const Script *script;
    const ChipHeap *chip_heap; /* NULL unless a chip's description placed this heap. */
    HeapConfig config;
    Heap *heap;      /* After the last call. */
    Result *results; /* One per call of the Script. */
    Block *blocks;   /* In the order they were made. */
    Checkpoint *checkpoints;
    uint32_t *skipped; /* The calls that this panel did not make. */
    Eviction *evictions;
    HoleList by_address; /* The live blocks, from the first eviction on. */
    size_t losses_done;
    uint32_t outside_blocks; /* The allocations among OUTCOME_OUTSIDE. */
    uint32_t outcome_counts[OUTCOME_COUNT];
    uint32_t first_failure; /* A call, or NO_CALL. */

    /* What the input can tell. A scenario tells everything. */
    bool recorded;        /* Blocks lie where the input says, not where a model put them. */
    bool knows_requests;  /* False: data_bytes is all that follows the header. */
    bool knows_headers;   /* False: an allocator that no model follows; a block is its data. */
    bool knows_size;      /* False: the regions are only the stretches that the log touched. */
    uint32_t whole_until; /* The last position before a line may have been lost; 0: none is sure. */
    uint32_t first_gap;   /* The first call that shows a lost line or a late start, or NO_CALL. */
    uint64_t corrupt_header; /* In a dump: where the walk had to stop; else 0. */
    uint32_t addresses_matched, addresses_compared; /* A model against the log. */
    uint32_t first_mismatch;                        /* A call, or NO_CALL. */
    /* For a model that disagrees with its log: the log as recorded, which knows of lost lines. */
    const struct Timeline *witness;
    /* The position after the last logged failure that the model granted. */
    uint32_t overruled_until;
    bool mismatch_judged;
    bool overruns; /* A logged block crosses the end of the heap, which was larger than is said. */
} Timeline;

/* NULL for settings that the scheme cannot run with. */
Timeline *timeline_create(const Script *script, const Scheme *scheme, const HeapConfig *config,
                          Error *error);
/* A surveyed log, with its blocks where it says. See PanelPlan for `sized`. */
Timeline *timeline_create_recorded(const Script *script, const HeapConfig *config, bool sized,
                                   Error *error);
void timeline_destroy(Timeline *timeline); /* Accepts NULL. */
/* Runs the calls that the Script has gained. */
void timeline_extend(Timeline *timeline);
/* `call` shows that a line is missing, from as early as position `whole_until`. */
void timeline_lose_line(Timeline *timeline, uint32_t call, uint32_t whole_until);

uint32_t timeline_end(const Timeline *timeline); /* The last position. */
HeapFigures timeline_figures(const Timeline *timeline, uint32_t position);
/* Whether free bytes and holes at this position are facts. */
bool timeline_knows_free(const Timeline *timeline, uint32_t position);
/* The request that an allocation stands for, or UNKNOWN. An estimate unless knows_requests. */
uint64_t timeline_request(const Timeline *timeline, uint32_t call);
/* A what-if from block sizes, whose figures rest on requests that were only estimated. */
bool timeline_is_estimate(const Timeline *timeline);
/* The pointer that a call returned or freed; 0 for NULL. */
uint64_t timeline_pointer(const Timeline *timeline, uint32_t call);
/* How many steps this panel had made by the end of a call. */
uint32_t timeline_step_number(const Timeline *timeline, uint32_t call);

/* The latest checkpoint at or before a position. */
const Checkpoint *timeline_checkpoint(const Timeline *timeline, uint32_t position);
/* Appends the blocks that are live at `position` to an stb_ds array, given those that were live at
 * an earlier one, when `block_count` had been made. Returns how many have been made now. */
uint32_t timeline_list_live(const Timeline *timeline, const uint32_t *earlier, uint32_t block_count,
                            uint32_t position, uint32_t **live);
/* Does to `heap`, which stands at position `call`, what that call did. */
void timeline_apply(const Timeline *timeline, Heap *heap, uint32_t call, Sink sink);
