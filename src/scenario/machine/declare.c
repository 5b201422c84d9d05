/* Variables come to life here, and initialisers fill them. */
#include "scenario/chip_link.h"
#include "scenario/machine/evaluate.h"
#include "scenario/parse/literal.h"

static bool holds_integers(const Type *type) {
    const Type *element = type_pointee(type);
    return type_is(element, TYPE_INTEGER);
}

static bool is_aggregate(const Type *type) {
    return type_is_record(type) || type_is(type, TYPE_ARRAY);
}

/* Where an initialiser's next item goes. */
typedef struct {
    Place whole;
    const Node *name; /* Of the whole, or NULL. */
    int64_t index, count;
} Filling;

static int64_t array_length(Program *program, const Type *array) {
    if (array->length != LENGTH_OPEN || !array->length_node)
        return array->length;
    Value length = evaluate(program, array->length_node);
    return length.kind == VALUE_INTEGER ? length.number : LENGTH_OPEN;
}

static bool is_full(Program *program, const Filling *filling) {
    const Type *type = filling->whole.type;
    if (type_is_record(type))
        return filling->index >= (type->kind == TYPE_UNION ? 1 : arrlen(type->members));
    int64_t length = array_length(program, type);
    return length != LENGTH_OPEN && filling->index >= length;
}

/* The member with this name, or else the part that is next; and the node that names it. */
static Place next_part(Program *program, Filling *filling, Symbol member, Node *name) {
    Place whole = filling->whole;
    const Member *members = type_is_record(whole.type) ? whole.type->members : NULL;
    for (int64_t i = 0; member && i < arrlen(members); i++)
        if (members[i].name == member)
            filling->index = i;
    int64_t index = filling->index++;
    filling->count = MAX(filling->count, filling->index);
    *name = (Node){NODE_MEMBER, .symbol = member, .number = index, .first = (Node *)filling->name};
    if (!member && index < arrlen(members) && !(name->symbol = members[index].name))
        return (Place){whole.cell, members[index].type};
    if (name->symbol)
        return (Place){cell_child(program, whole.cell, name->symbol, 0),
                       type_of_member(whole.type, name->symbol)};
    name->kind = NODE_INDEX;
    Type *element = type_pointee(whole.type);
    uint64_t offset = (uint64_t)index * (uint64_t)type_stride(program, element);
    return (Place){cell_child(program, whole.cell, S_NONE, (int64_t)offset), element};
}

static void store_initial(Program *program, Place place, Value value, const Node *name) {
    if (value.kind != VALUE_STRING || !type_is(place.type, TYPE_ARRAY)) {
        place_store(program, place, value, name);
        return;
    }
    literal_text(spelling(program, value.id), &program->scratch);
    if (!place.type->length_node)
        place.type->length = arrlen(program->scratch) + 1;
    value.type = NULL;
    cell_set(program, place.cell, value);
}

static const Node *fill_part(Program *program, Filling *filling, const Node *item);

/* Fills a struct or array whose own braces were left out, beginning with `value`. */
static const Node *fill_unbraced(Program *program, Place part, const Node *name, Value value,
                                 const Node *item) {
    bool fits =
        value.kind == VALUE_AGGREGATE || (value.kind == VALUE_STRING && holds_integers(part.type));
    if (!is_aggregate(part.type) || fits || !program_descend(program)) {
        store_initial(program, part, value, name);
        return item->next;
    }
    Filling filling = {part, name};
    Node first_name;
    Place first = next_part(program, &filling, S_NONE, &first_name);
    item = fill_unbraced(program, first, name ? &first_name : NULL, value, item);
    while (item && item->kind != NODE_DESIGNATED && program_runs(program) &&
           !is_full(program, &filling))
        item = fill_part(program, &filling, item);
    program->depth--;
    return item;
}

/* Returns the first item that it did not use. */
static const Node *fill_part(Program *program, Filling *filling, const Node *item) {
    bool designated = item->kind == NODE_DESIGNATED;
    if (designated && item->first) {
        Value index = evaluate(program, item->first);
        if (index.kind != VALUE_INTEGER || (uint64_t)index.number > UINT32_MAX)
            return item->next;
        filling->index = index.number;
    }
    Node part_name;
    Place part = next_part(program, filling, designated ? item->symbol : S_NONE, &part_name);
    const Node *name = filling->name ? &part_name : NULL;
    if (!designated && item->kind != NODE_LIST)
        return fill_unbraced(program, part, name, evaluate(program, item), item);
    initialise(program, part, designated ? item->second : item, name);
    return item->next;
}

void initialise(Program *program, Place place, const Node *initialiser, const Node *name) {
    if (initialiser->kind != NODE_LIST && initialiser->kind != NODE_DESIGNATED) {
        store_initial(program, place, evaluate(program, initialiser), name);
        return;
    }
    const Node *item = initialiser->kind == NODE_LIST ? initialiser->first : initialiser;
    bool is_scalar = place.type && !is_aggregate(place.type) && place.type->kind != TYPE_UNSEEN;
    bool is_text = item && item->kind == NODE_STRING && holds_integers(place.type);
    if (!program_descend(program))
        return;
    if (initialiser->kind == NODE_LIST)
        cell_set(program, place.cell, value_integer(0));
    if (item && (is_scalar || is_text)) {
        initialise(program, place, item, name);
    } else {
        Filling filling = {place, name};
        while (item && program_runs(program))
            item = fill_part(program, &filling, item);
        if (type_is(place.type, TYPE_ARRAY) && !place.type->length_node)
            place.type->length = filling.count;
    }
    program->depth--;
}

/* An array keeps the length that its declaration saw, whatever happens to the variables in it. */
static void fix_lengths(Program *program, Type *type) {
    for (int depth = 0; type_is(type, TYPE_ARRAY) && depth < MAX_NESTING;
         type = type->base, depth++) {
        if (!type->length_node || type->name)
            continue;
        Value length = evaluate(program, type->length_node);
        type->length = length.kind == VALUE_INTEGER ? length.number : LENGTH_OPEN;
        if (value_is_negative(length))
            fail_at(program, type->length_node, "an array's length cannot be negative");
    }
}

static CellId make_cell(Program *program, const Node *variable) {
    bool local = variable->flags & NODE_IS_LOCAL;
    bool zeroed =
        (!local || (variable->flags & NODE_IS_STATIC)) && !(variable->flags & NODE_IS_EXTERN);
    Reason reason = variable->flags & NODE_IS_EXTERN ? REASON_UNDEFINED : REASON_UNSET;
    Value value = zeroed ? value_integer(0) : value_unknown(variable->symbol, reason);
    CellId cell = cell_create(program, variable->symbol, value);
    if (local) {
        cell_destroy(program, *local_slot(program, variable->slot));
        *local_slot(program, variable->slot) = cell;
    } else {
        symbol_at(program, variable->symbol)->global = cell;
    }
    return cell;
}

void declare_variable(Program *program, Node *variable) {
    bool local = variable->flags & NODE_IS_LOCAL;
    if (variable->number) {
        *local_slot(program, variable->slot) = (CellId)variable->number;
        return;
    }
    CellId cell = local ? 0 : symbol_at(program, variable->symbol)->global;
    if (cell && (variable->flags & NODE_IS_EXTERN) && !variable->first)
        return;
    if (!cell)
        cell = make_cell(program, variable);
    else if (cell_at(program, cell)->value.kind == VALUE_UNKNOWN)
        cell_at(program, cell)->value = value_integer(0); /* It was extern until now. */
    cell_at(program, cell)->type = variable->type;
    cell_at(program, cell)->flags |= variable->flags & NODE_IS_CONST ? CELL_CONST : 0;
    if (local && (variable->flags & NODE_IS_STATIC)) {
        cell_at(program, cell)->flags |= CELL_STATIC;
        variable->number = cell;
    }
    fix_lengths(program, variable->type);
    if (variable->first)
        initialise(program, (Place){cell, variable->type}, variable->first, variable);
    if (!(variable->flags & (NODE_IN_REGISTER | NODE_IS_EXTERN)))
        chip_link_variable(program, variable, cell);
}
