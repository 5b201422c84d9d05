/* Runs the commonest instructions for as long as their values are known and their memory is plain.
 * It only saves time: interpret_one defines what each of them does. */
#include "scenario/machine/state.h"

/* Through a variable of the same width: a copy into part of a wider one stalls the processor. */
__attribute__((always_inline)) static inline uint64_t read_bits(const uint8_t *bytes,
                                                                size_t count) {
    uint16_t half;
    uint32_t word;
    uint64_t whole;
    return count == 1   ? *bytes
           : count == 2 ? *(uint16_t *)memcpy(&half, bytes, sizeof half)
           : count == 4 ? *(uint32_t *)memcpy(&word, bytes, sizeof word)
                        : *(uint64_t *)memcpy(&whole, bytes, sizeof whole);
}

/* The page of a plain access, and in *start its place there; or NULL. */
static inline Page *quick_page(MachineState *state, Value pointer, const Instruction *access,
                               size_t count, size_t *start) {
    const Area *area = &state->areas[tag_area(pointer.tag)];
    uint64_t offset = pointer.bits + access->number - area->address;
    if (offset >= area->quick_bytes || offset + count > area->quick_bytes ||
        (access->opcode == OP_STORE && area->is_watched))
        return NULL;
    *start = area->first_byte + offset;
    if (area->first_page && *start + count <= PAGE_BYTES)
        return area->first_page;
    uint64_t storage = area_storage(area, tag_area(pointer.tag)) + offset;
    const PageEntry *slot = page_slot(state, storage / PAGE_BYTES);
    *start = storage % PAGE_BYTES;
    return slot->key == storage / PAGE_BYTES && *start + count <= PAGE_BYTES ? slot->value : NULL;
}

__attribute__((always_inline)) static inline bool
load_sized(MachineState *state, Value *registers, const Instruction *load, size_t count) {
    size_t start = 0;
    const Page *page = quick_page(state, registers[load->left], load, count, &start);
    if (!page)
        return false;
    Tag tag = page->tags[start], differences = tag & 1;
    for (size_t i = 1; i < count; i++)
        differences |= page->tags[start + i] ^ tag;
    uint64_t bits = read_bits(page->bytes + start, count);
    if (!differences)
        registers[load->to] = (Value){scalar_wrap(bits, load->scalar), tag};
    return !differences;
}

__attribute__((always_inline)) static inline bool
store_sized(MachineState *state, Value *registers, const Instruction *store, size_t count) {
    size_t start = 0;
    Page *page = quick_page(state, registers[store->left], store, count, &start);
    if (!page || registers[store->right].tag)
        return false;
    memcpy(page->bytes + start, &registers[store->right].bits, count);
    memset(page->tags + start, 0, count * sizeof(Tag));
    return true;
}

#define BY_SIZE(access, scalar, ...)                                                               \
    ((scalar) == SCALAR_FLOAT               ? false                                                \
     : scalar_forms[scalar].size_bytes == 4 ? access(__VA_ARGS__, 4)                               \
     : scalar_forms[scalar].size_bytes == 1 ? access(__VA_ARGS__, 1)                               \
     : scalar_forms[scalar].size_bytes == 8 ? access(__VA_ARGS__, 8)                               \
                                            : access(__VA_ARGS__, 2))

/* False if it needs more care. */
static inline bool access_quickly(MachineState *state, Value *registers, const Instruction *at) {
    if (at->opcode == OP_LOAD)
        return BY_SIZE(load_sized, at->scalar, state, registers, at);
    if (at->opcode == OP_STORE)
        return BY_SIZE(store_sized, at->scalar, state, registers, at);
    uint32_t index = at->variable->index;
    AreaId id = index < arrlenu(state->statics) ? state->statics[index] : 0;
    registers[at->to] = (Value){state->areas[id].address, id << 1, state->any_pointer_type};
    return id;
}

/* The page of an undeclared variable that holds a plain whole number, as `start` says; or NULL. */
static inline Page *counter_page(MachineState *state, Value place, size_t *start) {
    const Area *cell = &state->areas[tag_area(place.tag)];
    if (!cell->is_loose || cell->is_watched || cell->has_members || place.bits != cell->address ||
        place.type != state->any_pointer_type)
        return NULL;
    Page *page = cell->first_page;
    if (!page)
        return NULL;
    *start = cell->first_byte;
    Tag tags = 0;
    for (size_t i = 0; i < LOOSE_BYTES + sizeof(uint32_t); i++)
        tags |= page->tags[*start + i];
    uint64_t type = read_bits(page->bytes + *start + LOOSE_BYTES, sizeof(uint32_t));
    return !tags && type == BASIC_EXACT ? page : NULL;
}

static inline bool is_plain_integer(Value value) {
    return !value.tag && (value.type == BASIC_EXACT || value.type == BASIC_INT);
}

static inline bool count_quickly(MachineState *state, Value *registers, const Instruction *at) {
    const Value *right = &registers[at->right];
    size_t start = 0;
    Page *page = counter_page(state, registers[at->left], &start);
    if (!page || (at->opcode == OP_ANY_STORE && !is_plain_integer(*right)))
        return false;
    if (at->opcode == OP_ANY_STORE)
        memcpy(page->bytes + start, &right->bits, sizeof right->bits);
    registers[at->to] = (Value){read_bits(page->bytes + start, sizeof(uint64_t))};
    return true;
}

static inline bool operate_quickly(Value *registers, const Instruction *at) {
    Value left = registers[at->left], right = registers[at->right];
    if (!is_plain_integer(left) || !is_plain_integer(right) ||
        (left.type == BASIC_INT && right.type == BASIC_INT))
        return false;
    uint64_t a = left.bits, b = right.bits;
    Value *result = &registers[at->to];
    if (at->detail == S_PLUS || at->detail == S_STAR)
        *result = (Value){at->detail == S_PLUS ? a + b : a * b};
    else if (at->detail == S_LESS)
        *result = (Value){(int64_t)a < (int64_t)b, .type = BASIC_INT};
    else if (at->detail == S_PERCENT && b && !((a | b) >> 32))
        *result = (Value){(uint32_t)a % (uint32_t)b};
    else if (value_operate(at->detail, SCALAR_I64, left, right, result))
        result->type = at->node->type->id == BASIC_ANY ? BASIC_EXACT : BASIC_INT;
    else
        return false;
    return true;
}

#define LEFT registers[at->left]
#define RIGHT registers[at->right]
#define A LEFT.bits
#define B (RIGHT.bits + at->number)
#define NEXT goto *handlers[(++at)->opcode]
#define NEED(condition)                                                                            \
    if (!(condition))                                                                              \
    goto stop
#define GIVE(condition, expression)                                                                \
    NEED(!(LEFT.tag | RIGHT.tag) && (condition));                                                  \
    registers[at->to] = (Value){scalar_wrap(expression, at->scalar)};                              \
    NEXT
#define BRANCH(comparison)                                                                         \
    NEED(!((LEFT.tag | RIGHT.tag) & 1));                                                           \
    if ((int64_t)A comparison(int64_t) B)                                                          \
        goto jump;                                                                                 \
    NEXT

// NOLINTNEXTLINE(readability-function-cognitive-complexity, readability-function-size)
void interpret_quickly(Machine *machine) {
    // clang-format off
    static const void *const handlers[] = {
        [OP_CONSTANT] = &&constant, &&move, &&convert, &&stop, &&add, &&subtract, &&multiply,
        &&divide, &&remainder, &&and, &&or, &&xor, &&shift_left, &&shift_right, &&if_less,
        &&if_greater, &&if_at_most, &&if_at_least, &&if_equal, &&if_unequal, &&jump, &&stop,
        &&forever, &&access, &&stop, &&stop, &&stop, &&index, &&stop, &&access, &&access,
        [OP_LOAD_BITS ... OP_END] = &&stop, &&settle, &&count, &&count, &&stop, &&stop,
        &&operate, [OP_ANY_CONVERT ... OP_PACE] = &&stop};
    MachineState *state = machine->state;
    Value *registers = frame_registers(machine);
    Instruction *at = frame_top(machine)->next, *first = frame_top(machine)->code->instructions;
    int64_t budget = state->budget;
    goto *handlers[at->opcode];
constant:    registers[at->to] = (Value){at->number, at->left, at->right}; NEXT;
move:        registers[at->to] = (Value){A, LEFT.tag, at->right == BASIC_ANY ? LEFT.type : at->right};
             NEXT;
convert:     GIVE(at->scalar < SCALAR_BOOL && at->detail <= SCALAR_BOOL, A);
add:         GIVE(true, A + B);
subtract:    GIVE(true, A - B);
multiply:    GIVE(true, A * B);
divide:      GIVE(B && !((A | B) >> 63), (A | B) >> 32 ? A / B : (uint32_t)A / (uint32_t)B);
remainder:   GIVE(B && !((A | B) >> 63), (A | B) >> 32 ? A % B : (uint32_t)A % (uint32_t)B);
and:         GIVE(true, A & B);
or:          GIVE(true, A | B);
xor:         GIVE(true, A ^ B);
shift_left:  GIVE(true, A << (B & 63));
shift_right: GIVE(true, at->scalar == SCALAR_U64 ? A >> (B & 63) : (uint64_t)((int64_t)A >> (B & 63)));
if_less:     BRANCH(<);
if_greater:  BRANCH(>);
if_at_most:  BRANCH(<=);
if_at_least: BRANCH(>=);
if_equal:    BRANCH(==);
if_unequal:  BRANCH(!=);
jump:        at = first + at->to;
             NEED(--budget > 0);
             goto *handlers[at->opcode];
forever:     NEED(!at->detail); NEXT;
settle:      NEED(!state->is_unsettled); NEXT;
access:      NEED(access_quickly(state, registers, at)); NEXT;
count:       NEED(count_quickly(state, registers, at)); NEXT;
operate:     NEED(operate_quickly(registers, at)); NEXT;
index:       NEED(!(LEFT.tag & 1) && !RIGHT.tag);
             registers[at->to] = (Value){(A + RIGHT.bits * at->number) & state->address_mask, LEFT.tag};
             NEXT;
stop:        frame_top(machine)->next = at;
             state->budget = budget;
    // clang-format on
}
