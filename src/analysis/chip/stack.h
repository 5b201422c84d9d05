/* stack.h: where a described chip's stacks stand, and what they run into. Task stacks and
 * victims are blocks of the real models, so only a Reel can tell. */
#pragma once

#include "chip/chip.h"
#include "replay/reel.h"

/* A block, and the heap that it is in. */
typedef struct {
    const Timeline *timeline; /* NULL if there is no such block. */
    uint32_t index;
} ChipBlock;

/* What an allocation returned, in whichever heap served it. */
ChipBlock chip_block_of(const Reel *reel, uint32_t allocation);

typedef struct {
    const char *task; /* NULL for the main stack. */
    bool exists;      /* False if the task was never created, or is deleted. */
    Region room;      /* What it was given. It starts from the top. */
    Region used;      /* May reach below the room. */
    uint32_t frame;   /* The innermost, or NO_INDEX. */
} Stack;

/* The stack in use at a position. */
Stack chip_stack_at(const Reel *reel, uint32_t position);
/* The bytes of a frame on that stack. */
Region chip_frame_region(const Stack *stack, const StackFrame *frame);

/* A stack has written over something, or over more of it than before. */
typedef struct {
    uint32_t call;
    uint32_t until;     /* The call that frees the victim or damages more of it, or NO_CALL. */
    uint32_t rank;      /* Of the victim: 0 for the first that was hit, and so on. */
    bool is_own_header; /* The victim is the block that holds the stack. */
    const char *task;   /* As in Stack. */
    const char *victim; /* NULL for the addresses below RAM. */
    Region whole, damage;
} Overflow;

/* An stb_ds array in call order, for the caller to free. Empty unless a scenario describes the
 * chip. */
Overflow *chip_find_overflows(const Reel *reel);
/* Likewise, but one for each victim: the step that first hit it, with all the damage that it came
 * to. */
Overflow *chip_find_victims(const Reel *reel);
bool chip_has_overflow(const Reel *reel);
/* The one to speak of at a call: the nearest victim other than the stack's own header. Or NULL. */
const Overflow *chip_overflow_at(const Overflow *overflows, uint32_t call);

/* Whether main has variables on its stack, or calls anything there. */
bool chip_uses_main_stack(const Chip *chip);
