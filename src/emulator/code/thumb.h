/* thumb.h: one instruction, reduced to where it leads and which values it moves. */
#pragma once

#include "emulator/image/image.h"

/* Bits of a register set: r0 to r15, the flags, and from bit 32 on s0 to s31. */
enum { REGISTER_SP = 13, REGISTER_LR, REGISTER_PC, REGISTER_FLAGS, REGISTER_FLOAT_FLAGS };
enum { REGISTER_S0 = 32, NO_REGISTER = 0xFF };
#define REGISTER_BIT(number) (UINT64_C(1) << (number))

typedef enum {
    FLOW_ON,
    FLOW_JUMP,
    FLOW_CALL,
    FLOW_POINTER_CALL,
    FLOW_POINTER_JUMP, /* A tail call, or a return through another register than lr. */
    FLOW_RETURN,
    FLOW_SWITCH,
    FLOW_TRAP,
} ThumbFlow;

/* Instructions that the emulator carries out itself, or needs to know of. */
typedef enum {
    OPERATION_OTHER,
    OPERATION_LOAD,
    OPERATION_STORE,
    OPERATION_SET,     /* A register gets `value`. */
    OPERATION_SET_TOP, /* Its upper half does. */
    OPERATION_COPY,    /* A register gets `base`. */
    OPERATION_IT,      /* `value` instructions follow in its block. */
    OPERATION_READ_SPECIAL,
    OPERATION_WRITE_SPECIAL, /* `base` goes to the special register `value`. */
    OPERATION_MASK,          /* PRIMASK gets `value`. */
    OPERATION_SLEEP,
    OPERATION_SVC,        /* Number `value`. */
    OPERATION_BREAKPOINT, /* Likewise. */
} ThumbOperation;

/* The architecture's own numbers. Flipping the lowest bit negates a condition. */
enum { CONDITION_EQ, CONDITION_NE, CONDITION_ALWAYS = 14 };

typedef struct {
    uint64_t reads, writes; /* For a load or a store: only the registers that it transfers. */
    uint32_t address;
    uint32_t value; /* The target of a jump or call; the offset of a load or store; or as above. */
    uint8_t size_bytes;
    uint8_t flow, operation, condition;
    uint8_t base, index, index_shift; /* A pc-relative address is in `value`, with no base. */
    uint8_t unit_bytes;               /* Of each register that is transferred. */
    bool descending : 1;              /* An ldrd or strd that names the higher register first. */
    bool tests_register : 1;          /* cbz or cbnz: the condition is about `base`. */
    bool in_it_block : 1;
    bool uses_float : 1;
    bool needs_armv8 : 1;
} Thumb;

/* Decodes all of an image's code, in address order. Returns an stb_ds array. */
Thumb *thumb_decode(const ElfImage *image);

/* `flags` has N, Z, C and V in its four lowest bits. */
bool thumb_condition_holds(unsigned condition, unsigned flags);

static inline unsigned thumb_first_register(uint64_t set) {
    return (unsigned)__builtin_ctzll(set);
}
