/* arithmetic.h: C's operators and conversions, for the parser's constants and for the machine. */
#pragma once

#include "scenario/parse/types.h"
#include "scenario/parse/value.h"

typedef struct {
    uint64_t mask, sign;
    unsigned size_bytes;
} ScalarForm;
extern const ScalarForm scalar_forms[SCALAR_COUNT];

/* Cuts an integer to its type's width, and extends it by its sign. */
static inline uint64_t scalar_wrap(uint64_t bits, Scalar scalar) {
    return ((bits & scalar_forms[scalar].mask) ^ scalar_forms[scalar].sign) -
           scalar_forms[scalar].sign;
}
static inline bool scalar_is_real(Scalar scalar) {
    return scalar >= SCALAR_FLOAT;
}
static inline bool scalar_is_signed(Scalar scalar) {
    return scalar_forms[scalar].sign != 0;
}
bool operator_compares(Symbol operation);

Value value_convert(Value value, Scalar from, Scalar to);
/* Both operands are of type `scalar`, except the count of a shift. A pointer keeps its object
 * through sums and masks. False for a division by zero. */
bool value_operate(Symbol operation, Scalar scalar, Value left, Value right, Value *result);
