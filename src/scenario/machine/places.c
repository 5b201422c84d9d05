/* Variables, elements and members: finding them, reading and writing them, and naming them. */
#include "scenario/machine/evaluate.h"

#include "scenario/kernel/objects.h"
#include "scenario/preprocess/predefined.h"

enum { LONGEST_NAME_PARTS = 8 };
#define UNKNOWN_INDEX INT64_MIN

bool node_is_place(const Node *node) {
    return node->kind >= NODE_GLOBAL && node->kind <= NODE_LITERAL;
}

CellId *local_slot(Program *program, uint32_t slot) {
    while (arrlenu(program->slots) <= program->frame.first_slot + slot)
        arrput(program->slots, 0);
    return &program->slots[program->frame.first_slot + slot];
}

static CellId *variable_of(Program *program, const Node *node) {
    return node->kind == NODE_LOCAL ? local_slot(program, node->slot)
                                    : &symbol_at(program, node->symbol)->global;
}

/* A name that was never declared becomes a global when it is first used. */
static Place variable_place(Program *program, const Node *node) {
    CellId cell = *variable_of(program, node);
    if (!cell) {
        cell = cell_create(program, node->symbol, predefined_setting(program, node->symbol));
        *variable_of(program, node) = cell;
    }
    return (Place){cell, cell_at(program, cell)->type};
}

/* Memory that is not modelled: reading gives `value`, and what is written there may be kept. */
static Place elsewhere(Program *program, Value value, Type *type) {
    CellId outer = cell_create_temporary(program, value);
    cell_at(program, outer)->flags |= CELL_BORROWED;
    return (Place){cell_child(program, outer, S_NONE, 0), type};
}

/* A variable that points at nothing known stands for that memory itself, so that `rx[i]` and
 * `ctx->buf` are names with or without a declaration. */
static Value evaluate_base(Program *program, const Node *node, bool indexed) {
    if (!node_is_place(node))
        return evaluate(program, node);
    Place place = evaluate_place(program, node);
    Value value = place_load(program, place);
    if (value.kind > VALUE_REAL)
        return value;
    if (!indexed || place.type)
        cell_at(program, place.cell)->flags |= CELL_BORROWED;
    return cell_pointer(program, place.cell, VALUE_ELEMENTS, place.type);
}

static Value evaluate_element_pointer(Program *program, const Node *node) {
    Value base = evaluate_base(program, node->first, node->kind == NODE_INDEX);
    if (node->kind != NODE_INDEX)
        return base;
    Value index = evaluate(program, node->second);
    ((Node *)node)->number =
        index.kind == VALUE_INTEGER ? index.number : UNKNOWN_INDEX; /* For node_name. */
    CellId array = index.kind == VALUE_UNKNOWN ? cell_behind(program, base) : 0;
    if (array)
        cell_expose(program, array, NULL);
    return value_binary(program, S_PLUS, base, index, node);
}

static Place pointed_place(Program *program, const Node *node) {
    Value pointer = evaluate_element_pointer(program, node);
    Place place = {cell_pointed_at(program, pointer), type_pointee(pointer.type)};
    if (place.cell)
        return place;
    if (pointer.kind == VALUE_STRING)
        return elsewhere(program, pointer, place.type);
    return elsewhere(
        program,
        pointer.kind == VALUE_UNKNOWN
            ? pointer
            : value_unknown(intern_name(program, "memory behind a pointer"), REASON_OUTSIDE),
        place.type);
}

static Place member_place(Program *program, Place record, Symbol member) {
    return (Place){cell_child(program, record.cell, member, 0),
                   type_of_member(record.type, member)};
}

static Place find_place(Program *program, const Node *node) {
    if (node->kind == NODE_MEMBER)
        return member_place(program, evaluate_place(program, node->first), node->symbol);
    if (node->kind == NODE_ARROW)
        return member_place(program, pointed_place(program, node), node->symbol);
    if (node->kind == NODE_INDEX || node->kind == NODE_POINTEE)
        return pointed_place(program, node);
    Place place = {cell_create_temporary(program, value_integer(0)), node->type};
    if (node->kind == NODE_LITERAL) {
        initialise(program, place, node->first, NULL);
        return place;
    }
    Value value = evaluate(program, node);
    cell_set(program, place.cell, value);
    return (Place){place.cell, value.type};
}

Place evaluate_place(Program *program, const Node *node) {
    if (node->kind == NODE_GLOBAL || node->kind == NODE_LOCAL)
        return variable_place(program, node);
    if (!program_descend(program))
        return (Place){cell_create_temporary(program, value_integer(0))};
    Place place = find_place(program, node);
    program->depth--;
    return place;
}

Value evaluate_address(Program *program, const Node *node) {
    if (node->kind == NODE_INDEX || node->kind == NODE_POINTEE)
        return evaluate_element_pointer(program, node);
    Place place = evaluate_place(program, node);
    if (type_is(place.type, TYPE_ARRAY))
        return place_load(program, place);
    return cell_pointer(program, place.cell, VALUE_ADDRESS,
                        place.type ? type_pointer_to(&program->types, place.type) : NULL);
}

Value place_load(Program *program, Place place) {
    const Cell *cell = cell_at(program, place.cell);
    if (type_is(place.type, TYPE_ARRAY))
        return cell_pointer(program, place.cell, VALUE_ELEMENTS, place.type);
    if (cell->first_child || type_is_record(place.type)) {
        bool is_record = type_is_record(place.type) || cell_at(program, cell->first_child)->name;
        return cell_pointer(program, place.cell, is_record ? VALUE_AGGREGATE : VALUE_ELEMENTS,
                            place.type);
    }
    Value value = cell->value;
    if (type_is(place.type, TYPE_POINTER))
        value.type = place.type;
    return value;
}

static void name_block(Program *program, uint32_t call, const Node *node) {
    const Allocation *allocation = allocation_at(program, call);
    if (!node || allocation->names || allocation->named || call < program->first_fresh_call)
        return;
    TextId name = node_name(program, node);
    if (allocation->object)
        object_rename(program, call, name);
    else
        program->script->calls[call].name = name;
}

Value place_store(Program *program, Place place, Value value, const Node *node) {
    value = value_convert(program, value, place.type);
    if (value.kind == VALUE_BLOCK && node) {
        /* Through `*out`, the name is that of the variable that it points at. */
        const Cell *cell = cell_at(program, place.cell);
        Node variable = {NODE_GLOBAL, .symbol = cell->name};
        name_block(program, value.id, node->kind == NODE_POINTEE && cell->name ? &variable : node);
    }
    cell_set(program, place.cell, value);
    return value;
}

/* Not with snprintf, which would take much of a loop's time. */
static void spell_index(char **out, int64_t index) {
    char text[24], *end = text + sizeof text, *at = end;
    *--at = ']';
    if (index == UNKNOWN_INDEX)
        *--at = '?';
    for (int64_t rest = index; index != UNKNOWN_INDEX && (rest || at == end - 1); rest /= 10)
        *--at = (char)('0' + llabs(rest % 10));
    if (index < 0 && index != UNKNOWN_INDEX)
        *--at = '-';
    *--at = '[';
    text_append(out, at, (size_t)(end - at));
}

static bool spell(Program *program, const Node *node, int parts) {
    char **out = &program->scratch;
    if (parts == LONGEST_NAME_PARTS)
        return false;
    if (node->kind == NODE_POINTEE)
        text_append(out, "*", 1);
    if (node->kind == NODE_POINTEE || node->kind == NODE_CAST || node->kind == NODE_ASSIGN)
        return spell(program, node->first, parts + 1);
    bool has_base = node->kind >= NODE_INDEX && node->kind <= NODE_ARROW;
    if (has_base
            ? !spell(program, node->first, parts + 1)
            : node->kind != NODE_GLOBAL && node->kind != NODE_LOCAL && node->kind != NODE_VARIABLE)
        return false;
    if (node->kind == NODE_INDEX) {
        spell_index(out, node->number);
        return true;
    }
    const char *joint = node->kind == NODE_ARROW ? "->" : has_base ? "." : "";
    text_append(out, joint, strlen(joint));
    text_append(out, spelling(program, node->symbol), strlen(spelling(program, node->symbol)));
    return true;
}

TextId node_name(Program *program, const Node *node) {
    if (node->kind == NODE_GLOBAL || node->kind == NODE_LOCAL)
        return intern_symbol(program, node->symbol);
    arrclear(program->scratch);
    return spell(program, node, 0) ? intern_scratch(program) : 0;
}

static Type *variable_type(Program *program, const Node *node) {
    const Cell *cell = cell_at(program, *variable_of(program, node));
    if (cell->type || cell->value.kind == VALUE_UNKNOWN)
        return cell->type;
    if (cell->value.kind == VALUE_INTEGER)
        return &program->types.basic[BASIC_INT];
    return type_pointer_to(&program->types, type_pointee(cell->value.type));
}

static Type *operation_type(Program *program, const Node *node) {
    Type *first =
        node->first && node->kind != NODE_LITERAL ? node_type(program, node->first) : NULL;
    switch (node->kind) {
    case NODE_INDEX:
    case NODE_POINTEE:
        return type_pointee(first);
    case NODE_MEMBER:
        return type_of_member(first, node->symbol);
    case NODE_ARROW:
        return type_of_member(type_pointee(first), node->symbol);
    case NODE_ADDRESS:
        return type_pointer_to(&program->types, first);
    case NODE_INTEGER:
        return node->type ? node->type : &program->types.basic[BASIC_INT];
    case NODE_SIZEOF:
        return &program->types.basic[BASIC_SIZE];
    default:
        return node->type;
    }
}

Type *node_type(Program *program, const Node *node) {
    if (node->kind == NODE_GLOBAL || node->kind == NODE_LOCAL)
        return variable_type(program, node);
    if (!program_descend(program))
        return NULL;
    Type *type = operation_type(program, node);
    program->depth--;
    return type;
}
