#include "scenario/program.h"

static Value real_value(double real) {
    return (Value){.kind = VALUE_REAL, .real = real};
}

static double as_real(Value value) {
    if (value.kind == VALUE_REAL)
        return value.real;
    return value_is_negative(value) ? (double)value.number : (double)(uint64_t)value.number;
}

static int64_t wrap(const Program *program, int64_t number, const Type *type) {
    int spare_bits = 64 - 8 * type->bytes[program->target];
    uint64_t raised = (uint64_t)number << spare_bits;
    return type->is_unsigned ? (int64_t)(raised >> spare_bits) : (int64_t)raised >> spare_bits;
}

Value value_convert(Program *program, Value value, Type *type) {
    if (!type || type->kind == TYPE_UNSEEN)
        return value;
    if (type->kind == TYPE_BOOL && value.kind != VALUE_UNKNOWN)
        return value_integer(value_truth(value));
    if (type->kind == TYPE_REAL && value.kind == VALUE_INTEGER)
        return real_value(as_real(value));
    if (type->kind == TYPE_INTEGER && value.kind == VALUE_REAL)
        value = value_integer(value.real > -0x1p63 && value.real < 0x1p63 ? (int64_t)value.real
                                                                          : INT64_MAX);
    if (type->kind == TYPE_INTEGER && value.kind == VALUE_INTEGER)
        value.number = wrap(program, value.number, type);
    value.type = type;
    return value;
}

/* An operand's width after C's promotions, and whether it is then unsigned. */
static int promoted_bytes(const Program *program, Value value, bool *is_unsigned) {
    int int_bytes = program->types.basic[BASIC_INT].bytes[program->target];
    if (type_is(value.type, TYPE_INTEGER)) {
        int bytes = value.type->bytes[program->target];
        *is_unsigned = value.type->is_unsigned && bytes >= int_bytes;
        return MAX(bytes, int_bytes);
    }
    *is_unsigned = false;
    uint64_t magnitude = (uint64_t)(value.number < 0 ? ~value.number : value.number);
    return magnitude >> 32 ? 8 : magnitude >> (8 * int_bytes) ? 4 : int_bytes;
}

/* The type in which two integers are combined. */
static Type *common_type(const Program *program, Value left, Value right) {
    if (!left.type && !right.type)
        return NULL;
    bool left_unsigned, right_unsigned;
    int left_bytes = promoted_bytes(program, left, &left_unsigned);
    int right_bytes = promoted_bytes(program, right, &right_unsigned);
    bool left_wins = left_bytes > right_bytes || (left_bytes == right_bytes && left_unsigned);
    Type *type = left_wins ? left.type : right.type;
    bool promoted = type && type->bytes[program->target] < MAX(left_bytes, right_bytes);
    return promoted || !type_is(type, TYPE_INTEGER) ? NULL : type;
}

static bool is_comparison(Symbol operation) {
    return operation == S_LESS || operation == S_GREATER ||
           (operation >= S_AT_MOST && operation <= S_UNEQUAL);
}

static Value compared(Symbol operation, int order) {
    switch (operation) {
    case S_LESS:
        return value_integer(order < 0);
    case S_GREATER:
        return value_integer(order > 0);
    case S_AT_MOST:
        return value_integer(order <= 0);
    case S_AT_LEAST:
        return value_integer(order >= 0);
    default:
        return value_integer((order == 0) == (operation == S_EQUAL));
    }
}

/* Wide enough for any result from two 64-bit operands; a product may wrap, but not to a fit. */
typedef __int128 Wide;

static Wide calculate(Symbol operation, Wide a, Wide b) {
    switch (operation) {
    case S_PLUS:
        return a + b;
    case S_MINUS:
        return a - b;
    case S_STAR:
        return (Wide)((unsigned __int128)a * (unsigned __int128)b);
    case S_SLASH:
        return a / b;
    case S_PERCENT:
        return a % b;
    case S_AND:
        return a & b;
    case S_XOR:
        return a ^ b;
    case S_OR:
        return a | b;
    case S_SHIFT_LEFT:
        return (Wide)((unsigned __int128)a << b);
    default:
        return a >> b;
    }
}

/* Unsigned arithmetic wraps as on the target. Signed overflow is undefined in C, so signed
 * arithmetic is exact here until it is stored or cast. */
static Value combine_integers(Program *program, Symbol operation, Value left, Value right,
                              const Node *where) {
    bool shifts = operation == S_SHIFT_LEFT || operation == S_SHIFT_RIGHT;
    Type *type = common_type(program, left, shifts ? left : right);
    bool is_unsigned = type && type->is_unsigned;
    Wide a = left.number, b = right.number;
    if (is_unsigned) {
        a = (uint64_t)wrap(program, left.number, type);
        b = shifts ? b : (Wide)(uint64_t)wrap(program, right.number, type);
    }
    if (is_comparison(operation))
        return compared(operation, COMPARE(a, b));
    if ((operation == S_SLASH || operation == S_PERCENT) && b == 0)
        return fail_at(program, where, "this divides by zero");
    if (shifts && (b < 0 || b > 63))
        return fail_at(program, where, "a shift must be by 0 to 63 bits");
    Wide result = calculate(operation, a, b);
    if (!is_unsigned && result != (int64_t)result)
        return fail_at(program, where, "the result does not fit in 64 bits");
    int64_t number = is_unsigned ? wrap(program, (int64_t)result, type) : (int64_t)result;
    return (Value){.kind = VALUE_INTEGER, .number = number, .type = type};
}

static Value combine_reals(Program *program, Symbol operation, double a, double b,
                           const Node *where) {
    if (is_comparison(operation))
        return compared(operation, COMPARE(a, b));
    if (operation == S_PLUS || operation == S_MINUS)
        return real_value(operation == S_PLUS ? a + b : a - b);
    if (operation == S_STAR)
        return real_value(a * b);
    if (operation == S_SLASH)
        return b == 0 ? fail_at(program, where, "this divides by zero") : real_value(a / b);
    return fail_at(program, where, "%s needs whole numbers", spelling(program, operation));
}

static Value move_pointer(Program *program, Value pointer, uint64_t elements) {
    uint64_t stride = (uint64_t)type_stride(program, type_pointee(pointer.type));
    pointer.number = (int64_t)((uint64_t)pointer.number + elements * stride);
    return pointer;
}

static Value unknown_address(Program *program, Value pointer) {
    Symbol name = pointer.kind >= VALUE_ELEMENTS ? cell_at(program, pointer.id)->name : S_NONE;
    return value_unknown(name ? name : intern_name(program, "a block"), REASON_ADDRESS);
}

/* Addresses differ from panel to panel, so only what holds for any address can be told. */
static Value combine_pointers(Program *program, Symbol operation, Value left, Value right) {
    bool left_moves = value_is_pointer(left) && right.kind == VALUE_INTEGER;
    if (left_moves && (operation == S_PLUS || operation == S_MINUS))
        return move_pointer(program, left,
                            operation == S_PLUS ? (uint64_t)right.number : -(uint64_t)right.number);
    if (operation == S_PLUS && left.kind == VALUE_INTEGER && value_is_pointer(right))
        return move_pointer(program, right, (uint64_t)left.number);
    bool same_object = left.kind == right.kind && left.id == right.id;
    if (is_comparison(operation) && same_object)
        return compared(operation, COMPARE(left.number, right.number));
    if (operation == S_EQUAL || operation == S_UNEQUAL)
        return compared(operation, 1);
    if (operation == S_MINUS && same_object)
        return value_integer((int64_t)((uint64_t)left.number - (uint64_t)right.number) /
                             type_stride(program, type_pointee(left.type)));
    allocation_keep(program, left); /* An address that was masked or shifted still names it. */
    return unknown_address(program, value_is_pointer(left) ? left : right);
}

static bool is_number(Value value) {
    return value.kind == VALUE_INTEGER || value.kind == VALUE_REAL;
}

Value value_binary(Program *program, Symbol operation, Value left, Value right, const Node *where) {
    if (left.kind == VALUE_INTEGER && right.kind == VALUE_INTEGER)
        return combine_integers(program, operation, left, right, where);
    if (left.kind == VALUE_UNKNOWN || right.kind == VALUE_UNKNOWN) {
        if (!is_comparison(operation))
            allocation_keep(program, left.kind == VALUE_UNKNOWN ? right : left);
        return left.kind == VALUE_UNKNOWN ? left : right;
    }
    if (is_number(left) && is_number(right))
        return combine_reals(program, operation, as_real(left), as_real(right), where);
    return combine_pointers(program, operation, left, right);
}

Value value_unary(Program *program, Symbol operation, Value operand, const Node *where) {
    if (operation == S_NOT)
        return operand.kind == VALUE_UNKNOWN ? operand : value_integer(!value_truth(operand));
    if (operation == S_TILDE)
        return value_binary(program, S_XOR, operand, value_integer(-1), where);
    return value_binary(program, operation, value_integer(0), operand, where);
}
