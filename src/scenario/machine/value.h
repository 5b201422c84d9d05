/* value.h: what an expression gives, and C's arithmetic on it. */
#pragma once

#include "scenario/parse/syntax.h"

typedef enum {
    VALUE_UNKNOWN,   /* id: the Symbol to blame; number: a Reason. */
    VALUE_INTEGER,   /* number. With no type it is signed, and as wide as it needs to be.
                      * id: the Symbol, if this is the NULL that an undeclared pointer starts as. */
    VALUE_REAL,      /* real */
    VALUE_STATIC,    /* The handle of a kernel object that is not on the heap. */
    VALUE_AGGREGATE, /* id: the cell that holds a struct. */
    /* Pointers, with `number` bytes added. */
    VALUE_BLOCK,    /* id: the call that allocated it. */
    VALUE_STRING,   /* id: the literal's Symbol. */
    VALUE_ELEMENTS, /* id: the cell of an array. */
    VALUE_ADDRESS,  /* id: the cell of a variable or member. */
} ValueKind;

typedef enum {
    REASON_UNDEFINED,
    REASON_UNSET,
    REASON_RESULT,  /* Of a skipped function. */
    REASON_CHANGED, /* By a skipped function. */
    REASON_SIZE,
    REASON_ADDRESS,
    REASON_OUTSIDE, /* Memory at a fixed address, or a variable that has gone. */
} Reason;

typedef struct {
    uint8_t kind;
    uint16_t generation; /* Of the cell, which may have been reused since. */
    uint32_t id;
    union {
        int64_t number;
        double real;
    };
    Type *type;
} Value;

typedef enum { TRUTH_FALSE, TRUTH_TRUE, TRUTH_UNKNOWN } Truth;

static inline Value value_integer(int64_t number) {
    return (Value){.kind = VALUE_INTEGER, .number = number};
}
static inline Value value_unknown(Symbol cause, Reason reason) {
    return (Value){.kind = VALUE_UNKNOWN, .id = cause, .number = reason};
}
static inline bool value_is_null(Value value) {
    return value.kind == VALUE_INTEGER && value.number == 0;
}
static inline bool value_is_pointer(Value value) {
    return value.kind >= VALUE_BLOCK;
}
static inline bool value_is_negative(Value value) {
    return value.kind == VALUE_INTEGER && value.number < 0 &&
           !(value.type && value.type->is_unsigned);
}
/* A block counts as true: a test against NULL assumes that the allocation succeeded. */
static inline Truth value_truth(Value value) {
    if (value.kind == VALUE_UNKNOWN)
        return TRUTH_UNKNOWN;
    return value.kind == VALUE_REAL ? value.real != 0 : !value_is_null(value);
}

Value value_convert(Program *program, Value value, Type *type);
/* `where` takes the blame for a division by zero or an overflow. */
Value value_unary(Program *program, Symbol operation, Value operand, const Node *where);
Value value_binary(Program *program, Symbol operation, Value left, Value right, const Node *where);
