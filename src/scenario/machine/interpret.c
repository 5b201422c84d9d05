/* interpret_one defines what each instruction does. interpret_quickly only saves time: it runs the
 * commonest ones for as long as their values are known and their memory is plain. */
#include "scenario/chip_link.h"
#include "scenario/directives.h"
#include "scenario/machine/state.h"

static Value second_of(const Value *registers, const Instruction *instruction) {
    Value second = registers[instruction->right];
    second.bits += instruction->number;
    return second;
}

static Value place_of(Machine *machine, Value pointer, uint64_t offset) {
    return pointer_step(machine, pointer, value_integer(1), offset, true);
}

static Value load_bits(Machine *machine, Value pointer, const Instruction *field) {
    Value value = {0};
    unsigned shift = field->number % 8, width = field->detail;
    for (unsigned i = 0; 8 * i < shift + width; i++) {
        Value byte =
            memory_load(machine, place_of(machine, pointer, field->number / 8 + i), SCALAR_U8);
        if (!value_is_known(byte))
            return (Value){.tag = byte.tag};
        value.bits |= i ? byte.bits << (8 * i - shift) : byte.bits >> shift;
    }
    uint64_t sign = scalar_is_signed(field->scalar) ? 1ULL << (width - 1) : 0;
    value.bits = ((value.bits & (UINT64_MAX >> (64 - width))) ^ sign) - sign;
    return value;
}

/* A byte is known or unknown as a whole, so its bits that have never been set are taken as 0. */
static Value store_bits(Machine *machine, Value pointer, const Instruction *field, Value value) {
    unsigned shift = field->number % 8, width = field->detail;
    uint64_t mask = UINT64_MAX >> (64 - width);
    for (unsigned i = 0; 8 * i < shift + width; i++) {
        Value at = place_of(machine, pointer, field->number / 8 + i);
        Value old = memory_load(machine, at, SCALAR_U8);
        uint8_t part = (uint8_t)(i ? mask >> (8 * i - shift) : mask << shift);
        uint8_t bits = (uint8_t)(i ? value.bits >> (8 * i - shift) : value.bits << shift);
        bool stays_unknown =
            !value_is_known(old) && value_reason(old) != REASON_UNSET && part != UINT8_MAX;
        uint8_t byte = (uint8_t)((old.bits & ~part) | (bits & part));
        Tag tag = !value_is_known(value) ? value.tag : stays_unknown ? old.tag : 0;
        memory_write(machine, at, 1, &byte, &tag);
    }
    return load_bits(machine, pointer, field);
}

static void define(Machine *machine, const Instruction *instruction) {
    const Value *registers = frame_registers(machine);
    const Node *definition = instruction->node;
    const Identifier *variable = definition->variable;
    AreaId id = tag_area(registers[instruction->left].tag);
    Value size = registers[instruction->right];
    bool repeats = variable->is_static && area_at(machine, id)->is_defined && !definition->first &&
                   !(definition->flags & NODE_IS_BRACED);
    if (repeats)
        return;
    area_clear(machine, id);
    Area *area = area_at(machine, id);
    if (definition->second) {
        area_resize(machine, id, value_is_known(size) ? size.bits : UNBOUNDED,
                    !variable->is_static);
    } else if (area->type != variable->type->id) { /* It has been used before this declaration. */
        uint64_t address = area->address;
        area_shape(machine, id, variable->type, variable->align_bytes, false);
        area->address = address;
    }
    area->is_defined = true;
    area->is_const = area->is_watched = variable->is_const;
    area->blank = variable->is_static || (definition->flags & NODE_IS_BRACED)
                      ? 0
                      : value_unknown(variable->name ? variable->name : S_MEMORY, REASON_UNSET).tag;
    frame_registers(machine)[instruction->left] = area_pointer(machine, id);
}

/* A static variable has its first value whichever way an unknown condition goes. */
static void define_once(Machine *machine, const Instruction *instruction) {
    MachineState *state = machine->state;
    Instruction *end = frame_top(machine)->code->instructions + instruction->to;
    struct Trial *trial = state->trial;
    size_t depth = arrlenu(machine->thread->frames);
    if (area_at(machine, tag_area(frame_registers(machine)[instruction->left].tag))->is_defined)
        frame_top(machine)->next = end;
    state->trial = NULL;
    while (trial && !machine->stop &&
           (arrlenu(machine->thread->frames) > depth || frame_top(machine)->next != end))
        interpret_one(machine);
    state->trial = trial;
}

static void jump(Machine *machine, const Instruction *instruction) {
    frame_top(machine)->next = frame_top(machine)->code->instructions + instruction->to;
}

static void branch(Machine *machine, Instruction *instruction, Value left, Value right) {
    Value test = {0};
    value_operate(instruction->detail, SCALAR_I64, left, right, &test);
    if (!value_is_known(test))
        branch_on_unknown(machine, instruction, test);
    else if (test.bits)
        jump(machine, instruction);
}

static void leave(Machine *machine, const Instruction *instruction) {
    const CallFrame *frame = frame_top(machine);
    if (frame->is_entry && machine->state->trial)
        machine->stop = STOP_ENDED;
    else if (!frame->code->function)
        machine->state->has_returned = true;
    jump(machine, instruction);
}

static void act(Machine *machine, Instruction *instruction) {
    const Value *registers = frame_registers(machine);
    const Node *node = instruction->node;
    Opcode opcode = instruction->opcode;
    Value left = registers[instruction->left];
    bool program_ends = instruction->detail && frame_top(machine)->is_entry;
    switch (opcode) {
    case OP_JUMP:
        jump(machine, instruction);
        break;
    case OP_LEAVE:
        leave(machine, instruction);
        break;
    case OP_FOREVER:
        loop_begin_turn(machine, instruction);
        break;
    case OP_STORE:
        follow_source(machine, node->second);
        memory_store(machine, place_of(machine, left, instruction->number), node->type,
                     registers[instruction->right], node->first);
        break;
    case OP_COPY:
        memory_copy_whole(machine, place_of(machine, left, instruction->number),
                          registers[instruction->right], node->type);
        break;
    case OP_DEFINE:
        define(machine, instruction);
        break;
    case OP_DEFINED:
        chip_link_variable(machine, node, left);
        break;
    case OP_ONCE:
        define_once(machine, instruction);
        break;
    case OP_END:
        if (!program_ends)
            area_clear(machine, tag_area(left.tag));
        break;
    case OP_SETTLE:
        leaks_settle(machine, instruction->left, instruction->detail);
        break;
    case OP_CALL:
        call_interpret(machine, instruction);
        break;
    case OP_RESULT:
        left.type = node->first->type->kind == TYPE_UNSEEN ? left.type : instruction->right;
        call_give_result(machine, left);
        break;
    case OP_RETURN:
        call_return(machine);
        break;
    case OP_DIRECTIVE:
        directive_run(machine, instruction->node, left);
        break;
    default:
        direction_set_pace(machine, MAX(instruction->detail, frame_top(machine)->outer_pace));
    }
}

/* An address that is taken apart may be put together again, as in `p += new_base - old_base`. */
static void note_mixing(Machine *machine, Symbol operation, Value left, Value right) {
    bool combines =
        operation == S_MINUS && tag_area(left.tag) && tag_area(right.tag) && left.tag != right.tag;
    for (int i = 0; i < 2 && (combines || operation == S_XOR || operation == S_SHIFT_RIGHT); i++) {
        Area *area = area_at(machine, tag_area(i ? right.tag : left.tag));
        area->is_mixed = true;
        area->is_kept |= !combines;
    }
}

/* False for an instruction that gives no value. */
static bool work_out(Machine *machine, const Instruction *instruction, Value *result) {
    const Value *registers = frame_registers(machine);
    const Node *node = instruction->node;
    Value left = instruction->opcode == OP_CONSTANT ? (Value){0} : registers[instruction->left];
    switch (instruction->opcode) {
    case OP_CONSTANT:
        *result = (Value){instruction->number, instruction->left, instruction->right};
        break;
    case OP_MOVE:
        *result = left;
        result->type = instruction->right == BASIC_ANY ? left.type : instruction->right;
        if (instruction->detail && machine->state->trial)
            machine_forget(machine, left, machine->state->trial_cause);
        break;
    case OP_CONVERT:
        *result = value_convert(left, instruction->detail, instruction->scalar);
        break;
    case OP_STATIC:
        *result = area_pointer(machine, area_of_static(machine, instruction->variable));
        break;
    case OP_STRING:
    case OP_FUNCTION:
        *result = area_pointer(machine, area_of_literal(machine, node->symbol));
        break;
    case OP_TEMPORARY:
        *result = area_pointer(
            machine, machine->thread->areas[frame_top(machine)->first_area + instruction->number]);
        break;
    case OP_INDEX:
        *result = pointer_step(machine, left, registers[instruction->right], instruction->number,
                               instruction->detail);
        break;
    case OP_PART:
        *result = part_of(machine, left, node->symbol, node->type);
        break;
    case OP_LOAD:
        *result =
            memory_load(machine, place_of(machine, left, instruction->number), instruction->scalar);
        break;
    case OP_LOAD_BITS:
        *result = load_bits(machine, left, instruction);
        break;
    case OP_STORE_BITS:
        *result = store_bits(machine, left, instruction, registers[instruction->right]);
        break;
    default:
        if (instruction->opcode > OP_SHIFT_RIGHT)
            return false;
        Value right = second_of(registers, instruction);
        if (!value_operate(instruction->detail, instruction->scalar, left, right, result))
            machine_fail(machine, node, "this divides by zero");
        note_mixing(machine, instruction->detail, left, right);
    }
    return true;
}

void interpret_one(Machine *machine) {
    CallFrame *frame = frame_top(machine);
    Instruction *instruction = frame->at = frame->next++;
    const Value *registers = frame_registers(machine);
    Value result = {0};
    machine->state->budget -= 2;
    if (opcode_branches(instruction->opcode))
        branch(machine, instruction, registers[instruction->left],
               second_of(registers, instruction));
    else if (instruction->opcode >= OP_ANY_LOAD && instruction->opcode <= OP_ANY_SIZEOF)
        any_interpret(machine, instruction);
    else if (work_out(machine, instruction, &result))
        frame_registers(machine)[instruction->to] = result;
    else
        act(machine, instruction);
}

/* The page of a plain access, and in *start its place there; or NULL. */
static inline Page *quick_page(MachineState *state, Value pointer, const Instruction *access,
                               size_t count, size_t *start) {
    const Area *area = &state->areas[tag_area(pointer.tag)];
    uint64_t offset = pointer.bits + access->number - area->address;
    if (offset >= area->quick_bytes || offset + count > area->quick_bytes ||
        (access->opcode == OP_STORE && area->is_watched))
        return NULL;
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
    uint64_t bits = 0;
    memcpy(&bits, page->bytes + start, count);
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
        [OP_LOAD_BITS ... OP_END] = &&stop, &&settle, [OP_ANY_LOAD ... OP_PACE] = &&stop};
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
index:       NEED(!(LEFT.tag & 1) && !RIGHT.tag);
             registers[at->to] = (Value){(A + RIGHT.bits * at->number) & state->address_mask, LEFT.tag};
             NEXT;
stop:        frame_top(machine)->next = at;
             state->budget = budget;
    // clang-format on
}
