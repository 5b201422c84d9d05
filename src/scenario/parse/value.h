/* value.h: one scalar of C's, as a register or a few bytes of memory hold it. */
#pragma once

#include "scenario/preprocess/symbols.h"

#include <string.h>

/* What is known about a value, or a byte, beside its bits. 0: they are all there is to know. An odd
 * tag says that it is unknown, and why. An even one names the object that it points into. */
typedef uint32_t Tag;

typedef enum {
    REASON_UNDEFINED,
    REASON_UNSET,
    REASON_RESULT,  /* Of a function that is not defined. */
    REASON_CHANGED, /* By such a function. */
    REASON_SIZE,
    REASON_ADDRESS,
    REASON_OUTSIDE,    /* Memory at a fixed address, or outside its variable. */
    REASON_FREE_BYTES, /* Of a heap whose size is being sought. */
} UnknownReason;

typedef struct {
    uint64_t bits; /* An integer, extended by its sign to 64 bits; an address; or a double. */
    Tag tag;
    uint32_t type; /* An index into Types.all, where the type is not known beforehand. */
} Value;

static inline Value value_integer(int64_t number) {
    return (Value){(uint64_t)number};
}
static inline Value value_real(double real) {
    Value value = {0};
    memcpy(&value.bits, &real, sizeof real);
    return value;
}
static inline double value_as_real(Value value) {
    double real = 0;
    memcpy(&real, &value.bits, sizeof real);
    return real;
}
/* `cause` is the name to blame. */
static inline Value value_unknown(Symbol cause, UnknownReason reason) {
    return (Value){.tag = cause << 4 | (Tag)reason << 1 | 1};
}
static inline bool value_is_known(Value value) {
    return !(value.tag & 1);
}
static inline Symbol value_cause(Value unknown) {
    return unknown.tag >> 4;
}
static inline UnknownReason value_reason(Value unknown) {
    return (UnknownReason)(unknown.tag >> 1 & 7);
}
/* 0 or NULL, for certain. */
static inline bool value_is_null(Value value) {
    return value_is_known(value) && !value.bits;
}
/* A pointer that many bytes further on. */
static inline Value value_offset(Value pointer, uint64_t bytes) {
    pointer.bits += value_is_known(pointer) ? bytes : 0;
    return pointer;
}
