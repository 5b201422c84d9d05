#include "scenario/parse/arithmetic.h"

#include <assert.h>
#include <math.h>

const ScalarForm scalar_forms[SCALAR_COUNT] = {
    [SCALAR_I8] = {UINT8_MAX, 0x80, 1},         [SCALAR_U8] = {UINT8_MAX, 0, 1},
    [SCALAR_I16] = {UINT16_MAX, 0x8000, 2},     [SCALAR_U16] = {UINT16_MAX, 0, 2},
    [SCALAR_I32] = {UINT32_MAX, 0x80000000, 4}, [SCALAR_U32] = {UINT32_MAX, 0, 4},
    [SCALAR_I64] = {UINT64_MAX, 1ULL << 63, 8}, [SCALAR_U64] = {UINT64_MAX, 0, 8},
    [SCALAR_BOOL] = {UINT8_MAX, 0, 1},          [SCALAR_FLOAT] = {UINT32_MAX, 0, 4},
    [SCALAR_DOUBLE] = {UINT64_MAX, 0, 8},
};

bool operator_compares(Symbol operation) {
    return operation == S_LESS || operation == S_GREATER ||
           (operation >= S_AT_MOST && operation <= S_UNEQUAL);
}

static Value rounded(double real, Scalar scalar) {
    return value_real(scalar == SCALAR_FLOAT ? (float)real : real);
}

Value value_convert(Value value, Scalar from, Scalar to) {
    if (!value_is_known(value))
        return (Value){scalar_is_real(from) || scalar_is_real(to) ? 0 : value.bits, value.tag};
    double real = value_as_real(value);
    if (to == SCALAR_BOOL)
        return value_integer(scalar_is_real(from) ? real != 0 : value.bits != 0);
    if (scalar_is_real(to) && !scalar_is_real(from))
        real = scalar_is_signed(from) ? (double)(int64_t)value.bits : (double)value.bits;
    if (scalar_is_real(to))
        return rounded(real, to);
    /* What does not fit is undefined in C, and must not be so here. */
    if (scalar_is_real(from))
        value.bits = real >= 0 && real < 0x1p64    ? (uint64_t)real
                     : real < 0 && real >= -0x1p63 ? (uint64_t)(int64_t)real
                                                   : 1ULL << 63;
    uint64_t bits = scalar_wrap(value.bits, to);
    return (Value){bits, (bits ^ value.bits) & scalar_forms[from].mask ? 0 : value.tag};
}

static bool holds(Symbol comparison, bool less, bool equal, bool greater) {
    switch (comparison) {
    case S_LESS:
        return less;
    case S_GREATER:
        return greater;
    case S_AT_MOST:
        return less || equal;
    case S_AT_LEAST:
        return greater || equal;
    default:
        return equal == (comparison == S_EQUAL);
    }
}

static Value operate_on_reals(Symbol operation, Scalar scalar, double a, double b) {
    if (operator_compares(operation))
        return value_integer(holds(operation, isless(a, b), a == b, isgreater(a, b)));
    return rounded(operation == S_PLUS    ? a + b
                   : operation == S_MINUS ? a - b
                   : operation == S_STAR  ? a * b
                                          : a / b,
                   scalar);
}

static uint64_t divide(Symbol operation, bool is_signed, uint64_t a, uint64_t b) {
    assert(b && "a division by zero has been refused");
    if (!is_signed)
        return operation == S_SLASH ? a / b : a % b;
    if ((int64_t)b == -1)
        return operation == S_SLASH ? 0 - a : 0;
    return (uint64_t)(operation == S_SLASH ? (int64_t)a / (int64_t)b : (int64_t)a % (int64_t)b);
}

static uint64_t operate_on_integers(Symbol operation, bool is_signed, uint64_t a, uint64_t b) {
    switch (operation) {
    case S_PLUS:
        return a + b;
    case S_MINUS:
        return a - b;
    case S_STAR:
        return a * b;
    case S_AND:
        return a & b;
    case S_OR:
        return a | b;
    case S_XOR:
        return a ^ b;
    case S_SHIFT_LEFT:
        return a << (b & 63);
    case S_SHIFT_RIGHT:
        return is_signed ? (uint64_t)((int64_t)a >> (b & 63)) : a >> (b & 63);
    default:
        return divide(operation, is_signed, a, b);
    }
}

/* `address & ~7` still points into its object, and `address & 7` does not. */
static Tag surviving_tag(Symbol operation, Value left, Value right, uint64_t result) {
    if ((left.tag && right.tag) || (operation == S_MINUS && right.tag))
        return 0;
    uint64_t address = left.tag ? left.bits : right.bits;
    bool near = operation == S_PLUS || operation == S_MINUS ||
                (operation >= S_AND && operation <= S_OR && (result ^ address) < address / 2);
    return near ? left.tag | right.tag : 0;
}

bool value_operate(Symbol operation, Scalar scalar, Value left, Value right, Value *result) {
    uint64_t a = left.bits, b = right.bits;
    bool is_signed = scalar_is_signed(scalar);
    if (!value_is_known(left) || !value_is_known(right)) {
        bool absorbed = (operation == S_AND || operation == S_STAR) && !scalar_is_real(scalar) &&
                        (value_is_null(left) || value_is_null(right));
        *result = (Value){.tag = absorbed ? 0 : value_is_known(left) ? right.tag : left.tag};
    } else if (scalar_is_real(scalar)) {
        *result = operate_on_reals(operation, scalar, value_as_real(left), value_as_real(right));
    } else if (operator_compares(operation)) {
        bool less = is_signed ? (int64_t)a < (int64_t)b : a < b;
        *result = value_integer(holds(operation, less, a == b, !less && a != b));
    } else if (!b && (operation == S_SLASH || operation == S_PERCENT)) {
        return false;
    } else {
        uint64_t bits = scalar_wrap(operate_on_integers(operation, is_signed, a, b), scalar);
        *result = (Value){bits, surviving_tag(operation, left, right, bits)};
    }
    return true;
}
