/* actions.h: what a scenario's statements did besides calling the heap: pointers that moved, and
 * memory that was misused. The Script holds these in the order in which they happened.
 *
 * A moment is a position, a number of Cues and a number of Actions. An "allocation" is the index of
 * the call that made a block. Faults are always recorded. The rest is recorded only while the run
 * is short; when it grows long, Script.follows_pointers turns false and the rest is to be ignored.
 */
#pragma once

#include "script/script.h"

enum { MAX_FOLLOWED_ACTIONS = 2000, MAX_LISTED_LINES = 2000, FAULT_SHOWN_BYTES = 64 };
#define NO_POINTER UINT32_MAX

/* One run of one statement, by one panel or several. */
typedef struct Action {
    uint32_t position, cue_count; /* How many calls and Cues come before it. */
    uint32_t line;
    TextId statement;
    TextId values; /* Of the numbers that the statement names: "i = 2, length = 40". May be 0. */
    PanelSet panels;
    /* It is the rest of the statement that made call `position - 1`, as the assignment is in
     * `p = malloc(9)`. It then belongs to that step, and is no stop of its own. */
    bool ends_call;
} Action;

typedef enum {
    MOVE_SET,  /* The pointer has a new value. Its first move is always this. */
    MOVE_GONE, /* Its scope has ended, or the block that held it has been freed. */
} MoveKind;

/* Only pointers that have held a block, or a failed request's NULL, are followed. */
typedef struct PointerMove {
    uint32_t action;
    uint32_t pointer;     /* Counts the panel's pointers from 0, in order of first appearance. */
    uint32_t copied_from; /* The pointer whose value it got, or NO_POINTER. */
    TextId name;          /* "head", "rx[2]"; inside a block, the member: "next". */
    uint32_t holder;      /* The allocation that it lies in; NO_CALL for a variable. */
    uint32_t offset;      /* From the holder's pointer; 0 if its type was never declared. */
    uint32_t target;      /* The allocation that it points into; NO_CALL for NULL or elsewhere. */
    uint64_t address;     /* Its value. */
    uint8_t panel, kind;
    bool loses_block; /* The block that it pointed at leaks by this move. */
} PointerMove;

typedef enum {
    FAULT_OVERRUN,          /* Outside the bytes that were asked for, above or below. */
    FAULT_USE_AFTER_FREE,   /* Into a block that has been freed. */
    FAULT_NULL_DEREFERENCE, /* The panel ends. */
    FAULT_DAMAGED_HEADER,   /* Call `position - 1` met one. The panel ends. */
    FAULT_HANG,             /* An endless loop or a failed assert, after a failed request. Ends. */
} FaultKind;

/* A header that a write reached. A scheme whose header is a size alone has no link. */
typedef struct {
    uint64_t address;    /* 0 if no header was reached. */
    uint32_t allocation; /* Whose it is; NO_CALL for a hole's, or for an end marker. */
    bool is_end_marker;
    uint64_t old_link, new_link, old_size, new_size; /* As stored, with any in-use bit. */
    bool link_known, size_known;                     /* False if unknown bytes were written. */
} HeaderDamage;

typedef struct MemoryFault {
    uint32_t action;
    uint8_t panel, kind;
    bool writes;
    uint32_t allocation; /* That the pointer came from, even if it failed; else NO_CALL. */
    uint32_t pointer;    /* The followed pointer that was used, or NO_POINTER. */
    TextId name;         /* Of that pointer, as the statement spells it. */
    /* The whole access, with the part that was in bounds. A loop's accesses are joined. */
    uint64_t address, size_bytes;
    /* Where the bytes outside the block fell. The five add up to all of those. */
    uint32_t gap_bytes, header_bytes, data_bytes, free_bytes, outside_bytes;
    uint32_t victim;     /* The first other allocation whose data was reached, or NO_CALL. */
    HeaderDamage header; /* The first that was written; for FAULT_DAMAGED_HEADER, the one met. */
    uint8_t bytes[FAULT_SHOWN_BYTES]; /* What was written, from `address` on. */
    uint64_t known_bytes;             /* Bit i: bytes[i] is known. */
} MemoryFault;

/* A line of the scenario's first file. Script.listing[n - 1] is line n. */
typedef struct ListedLine {
    TextId text;  /* With its indentation. */
    bool is_code; /* False for a blank line, a comment, a directive and an #include. */
} ListedLine;
