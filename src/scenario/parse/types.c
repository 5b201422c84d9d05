#include "scenario/machine/evaluate.h"

enum { MAX_ANONYMOUS_DEPTH = 4 };
#define MAX_TYPE_BYTES ((uint64_t)1 << 48)

#define BYTES(cortex_m, host64, avr)                                                               \
    .bytes = {[TARGET_CORTEX_M] = cortex_m, [TARGET_HOST64] = host64, [TARGET_AVR] = avr}
#define INTEGERS(id, ...)                                                                          \
    [id] = {TYPE_INTEGER, false, BYTES(__VA_ARGS__)},                                              \
    [id + 1] = {TYPE_INTEGER, true, BYTES(__VA_ARGS__)}

static const Type basic_types[BASIC_COUNT] = {
    [BASIC_VOID] = {TYPE_VOID, false, BYTES(1, 1, 1)},
    [BASIC_BOOL] = {TYPE_BOOL, true, BYTES(1, 1, 1)},
    [BASIC_FLOAT] = {TYPE_REAL, false, BYTES(4, 4, 4)},
    [BASIC_DOUBLE] = {TYPE_REAL, false, BYTES(8, 8, 4)},
    [BASIC_LONG_DOUBLE] = {TYPE_REAL, false, BYTES(8, 16, 4)},
    INTEGERS(BASIC_CHAR, 1, 1, 1),
    INTEGERS(BASIC_SHORT, 2, 2, 2),
    INTEGERS(BASIC_INT, 4, 4, 2),
    INTEGERS(BASIC_LONG, 4, 8, 4),
    INTEGERS(BASIC_INT32, 4, 4, 4),
    INTEGERS(BASIC_INT64, 8, 8, 8),
    INTEGERS(BASIC_WORD, 4, 8, 2),
    INTEGERS(BASIC_PORT, 4, 8, 1),
};

static const struct {
    const char *name;
    BasicType type;
} standard_names[] = {
    {"bool", BASIC_BOOL},          {"_Bool", BASIC_BOOL},           {"int8_t", BASIC_CHAR},
    {"uint8_t", BASIC_CHAR + 1},   {"int16_t", BASIC_SHORT},        {"uint16_t", BASIC_SHORT + 1},
    {"int32_t", BASIC_INT32},      {"uint32_t", BASIC_INT32 + 1},   {"int64_t", BASIC_INT64},
    {"uint64_t", BASIC_INT64 + 1}, {"intptr_t", BASIC_WORD},        {"uintptr_t", BASIC_SIZE},
    {"ptrdiff_t", BASIC_WORD},     {"ssize_t", BASIC_WORD},         {"size_t", BASIC_SIZE},
    {"BaseType_t", BASIC_PORT},    {"UBaseType_t", BASIC_PORT + 1}, {"StackType_t", BASIC_PORT + 1},
    {"TickType_t", BASIC_SIZE},
};

void types_init(Types *types, Symbols *symbols) {
    memcpy(types->basic, basic_types, sizeof basic_types);
    for (size_t i = 0; i < COUNT_OF(standard_names); i++) {
        Symbol name = symbols_intern(symbols, standard_names[i].name, SYMBOL_NAME);
        symbols->of[name].type = &types->basic[standard_names[i].type];
    }
}

void types_destroy(Types *types) {
    for_each (type, types->made) {
        arrfree((*type)->members);
        free(*type);
    }
    arrfree(types->made);
}

Type *type_make(Types *types, TypeKind kind, Type *base) {
    Type *type = memory_resize(NULL, sizeof *type);
    *type = (Type){.kind = kind, .base = base, .length = LENGTH_OPEN};
    arrput(types->made, type);
    return type;
}

Type *type_pointer_to(Types *types, Type *base) {
    base = base ? base : &types->basic[BASIC_VOID];
    if (!base->pointer) {
        base->pointer = type_make(types, TYPE_POINTER, base);
        memcpy(base->pointer->bytes, basic_types[BASIC_WORD].bytes, TARGET_COUNT);
    }
    return base->pointer;
}

static Type *find_member(const Type *record, Symbol name, int depth) {
    if (!type_is_record(record) || depth == MAX_ANONYMOUS_DEPTH)
        return NULL;
    for_each (member, record->members) {
        Type *found = member->name == name ? member->type
                      : member->name       ? NULL
                                           : find_member(member->type, name, depth + 1);
        if (found)
            return found;
    }
    return NULL;
}

Type *type_of_member(const Type *record, Symbol name) {
    return find_member(record, name, 0);
}

static TypeLayout scalar_layout(const Program *program, uint64_t size_bytes) {
    return (TypeLayout){size_bytes, program->target == TARGET_AVR ? 1 : size_bytes};
}

static TypeLayout unknown_layout(Program *program, Symbol name) {
    return (TypeLayout){1, 1, name ? name : intern_name(program, "this type")};
}

/* Compilers for Cortex-M give an enum the smallest type that holds its constants. */
static TypeLayout enum_layout(Program *program, const Type *type) {
    if (!type->members)
        return unknown_layout(program, type->name);
    if (program->target != TARGET_CORTEX_M)
        return scalar_layout(program, basic_types[BASIC_INT].bytes[program->target]);
    int64_t low = 0, high = 0;
    for_each (constant, type->members) {
        Value value = cell_at(program, symbol_at(program, constant->name)->global)->value;
        if (value.kind != VALUE_INTEGER)
            return unknown_layout(program, constant->name);
        low = MIN(low, value.number);
        high = MAX(high, value.number);
    }
    int bits = 8;
    while (bits < 32 && (low < -(1LL << (bits - 1)) || high >= 1LL << (bits - (low < 0))))
        bits *= 2;
    return scalar_layout(program, (uint64_t)bits / 8);
}

static TypeLayout array_layout(Program *program, const Type *type) {
    TypeLayout layout = type_layout(program, type->base);
    int64_t length = type->length;
    if (length == LENGTH_OPEN && type->length_node) {
        Value value = evaluate(program, type->length_node);
        if (value.kind != VALUE_INTEGER)
            return unknown_layout(program, value.kind == VALUE_UNKNOWN ? value.id : S_NONE);
        length = value.number;
    }
    if (length < 0 || (length && layout.size_bytes > MAX_TYPE_BYTES / (uint64_t)length))
        return unknown_layout(program, type->name);
    layout.size_bytes *= (uint64_t)length;
    return layout;
}

static uint64_t round_up(uint64_t number, uint64_t multiple) {
    return (number + multiple - 1) / multiple * multiple;
}

/* Where a member ends, in bits, if the one before it ended at `start_bits`. */
static uint64_t place_member(Program *program, const Member *member, TypeLayout *layout,
                             uint64_t start_bits, bool packed) {
    uint64_t size_bits = 8 * layout->size_bytes, align_bits = 8 * layout->align_bytes;
    if (!member->bits)
        return round_up(start_bits, align_bits) + size_bits;
    Value width = evaluate(program, member->bits);
    if (width.kind != VALUE_INTEGER || (uint64_t)width.number > size_bits)
        *layout = unknown_layout(program, member->name);
    bool straddles = start_bits % align_bits + (uint64_t)width.number > size_bits;
    if (width.number == 0 || (straddles && !packed))
        start_bits = round_up(start_bits, align_bits);
    return start_bits + (uint64_t)width.number;
}

static bool is_flexible_array(const Type *type) {
    return type->kind == TYPE_ARRAY && !type->length_node;
}

static TypeLayout record_layout(Program *program, const Type *type) {
    if (!type->members || type->overaligned)
        return unknown_layout(program, type->name);
    uint64_t end_bits = 0, align_bytes = 1;
    bool packed = type->pack_bytes || program->target == TARGET_AVR;
    for_each (member, type->members) {
        bool flexible = is_flexible_array(member->type);
        TypeLayout layout = type_layout(program, flexible ? member->type->base : member->type);
        layout.size_bytes *= !flexible;
        if (type->pack_bytes)
            layout.align_bytes = MIN(layout.align_bytes, type->pack_bytes);
        uint64_t start_bits = type->kind == TYPE_UNION ? 0 : end_bits;
        uint64_t member_end_bits = place_member(program, member, &layout, start_bits, packed);
        if (layout.unknown || member_end_bits / 8 > MAX_TYPE_BYTES)
            return unknown_layout(program, layout.unknown);
        end_bits = MAX(end_bits, member_end_bits);
        align_bytes = MAX(align_bytes, layout.align_bytes);
    }
    return (TypeLayout){round_up(end_bits, 8 * align_bytes) / 8, align_bytes};
}

static TypeLayout remembered_layout(Program *program, Type *type) {
    if (type->layout_target != program->target + 1) {
        /* A struct that holds itself finds this, and has no size. */
        type->layout = unknown_layout(program, type->name);
        type->layout_target = program->target + 1;
        type->layout = record_layout(program, type);
    }
    return type->layout;
}

TypeLayout type_layout(Program *program, Type *type) {
    if (type && type->bytes[program->target])
        return scalar_layout(program, type->bytes[program->target]);
    if (!type || type->kind == TYPE_UNSEEN || type->kind == TYPE_FUNCTION ||
        !program_descend(program))
        return unknown_layout(program, type ? type->name : S_NONE);
    TypeLayout layout = type->kind == TYPE_ENUM    ? enum_layout(program, type)
                        : type->kind == TYPE_ARRAY ? array_layout(program, type)
                                                   : remembered_layout(program, type);
    program->depth--;
    return layout;
}

int64_t type_stride(Program *program, Type *type) {
    if (!type)
        return 1;
    TypeLayout layout = type_layout(program, type);
    return layout.unknown || !layout.size_bytes ? 1 : (int64_t)layout.size_bytes;
}
