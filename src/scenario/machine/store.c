#include "scenario/parse/literal.h"
#include "scenario/program.h"

/* Cell 0 is never handed out, and cell 1 takes what does not fit. */
enum { OVERFLOW_CELL = 1 };

typedef struct {
    CellId parent;
    Symbol member;
    int64_t offset;
} ChildKey;

struct Child {
    ChildKey key;
    CellId value;
};

void store_init(Store *store) {
    arrput(store->cells, (Cell){0});
    arrput(store->cells, (Cell){.flags = CELL_STATIC});
}

void store_destroy(Store *store) {
    arrfree(store->cells);
    hmfree(store->children);
    arrfree(store->allocations);
    arrfree(store->leftovers);
}

void store_offer_names(Program *program, Spelling *suggestion) {
    for (Symbol symbol = 0; symbol < shlenu(program->symbols.of); symbol++)
        if (symbol_at(program, symbol)->macro)
            spelling_offer(suggestion, spelling(program, symbol));
    for_each (cell, program->store.cells)
        if (cell->name && (cell->value.kind != VALUE_UNKNOWN || cell->first_child))
            spelling_offer(suggestion, spelling(program, cell->name));
}

static CellId overflow(Program *program, const char *what, uint64_t limit) {
    fail(program, program->statement ? program->statement->start : 0, "%s the limit of %s", what,
         format_count(limit).text);
    return OVERFLOW_CELL;
}

CellId cell_create(Program *program, Symbol name, Value value) {
    Store *store = &program->store;
    CellId id = store->first_unused;
    if (id) {
        store->first_unused = store->cells[id].sibling;
    } else if (arrlen(store->cells) < MAX_CELLS) {
        id = (CellId)arrlen(store->cells);
        arrput(store->cells, (Cell){0});
    } else {
        return overflow(program, "variables, elements and members in use pass", MAX_CELLS);
    }
    store->cells[id] = (Cell){value, .name = name, .generation = store->cells[id].generation};
    return id;
}

CellId cell_create_temporary(Program *program, Value value) {
    CellId cell = cell_create(program, S_NONE, value);
    arrput(program->store.leftovers, ((Leftover){NO_CALL, .temporary = cell}));
    return cell;
}

static ChildKey key_of(const Cell *child) {
    return (ChildKey){child->parent, child->name, child->offset};
}

static void empty(Program *program, CellId id) {
    Cell *cell = cell_at(program, id);
    if (cell->flags & CELL_BORROWED)
        for (CellId child = cell->first_child; child; child = cell_at(program, child)->sibling)
            cell_expose(program, child, NULL);
    while (cell->first_child) {
        CellId child = cell->first_child;
        ChildKey key = key_of(cell_at(program, child));
        cell->first_child = cell_at(program, child)->sibling;
        (void)hmdel(program->store.children, key);
        cell_destroy(program, child);
    }
    if (!(cell->flags & CELL_FREED))
        allocation_drop_name(program, cell->value);
    cell->flags &= ~(CELL_FREED | CELL_BORROWED);
}

void cell_destroy(Program *program, CellId cell) {
    if (!cell || (cell_at(program, cell)->flags & CELL_STATIC))
        return;
    empty(program, cell);
    uint16_t generation = cell_at(program, cell)->generation + 1;
    *cell_at(program, cell) = (Cell){
        .generation = generation, .sibling = program->store.first_unused, .flags = CELL_GONE};
    program->store.first_unused = cell;
}

CellId cell_find(Program *program, CellId parent, Symbol member, int64_t offset) {
    ChildKey key = {parent, member, offset};
    return cell_at(program, parent)->first_child ? hmget(program->store.children, key) : 0;
}

static Value unmade_value(Program *program, const Cell *parent, Symbol member, int64_t offset) {
    Value fill = parent->value;
    if (fill.kind == VALUE_STRING) {
        literal_text(spelling(program, fill.id), &program->scratch);
        program->operations += arrlenu(program->scratch);
        uint64_t index = (uint64_t)offset + (uint64_t)fill.number;
        return value_integer(index < arrlenu(program->scratch) ? (uint8_t)program->scratch[index]
                                                               : 0);
    }
    if (fill.kind == VALUE_UNKNOWN && (!member || fill.number != REASON_UNSET))
        return fill;
    if (value_is_null(fill) && !(parent->flags & CELL_BORROWED))
        return value_integer(0);
    return value_unknown(member ? member : parent->name, REASON_UNSET);
}

CellId cell_child(Program *program, CellId parent, Symbol member, int64_t offset) {
    CellId id = cell_find(program, parent, member, offset);
    if (id)
        return id;
    if (cell_at(program, parent)->flags & CELL_GONE)
        return OVERFLOW_CELL;
    if (cell_at(program, parent)->depth == MAX_CELL_DEPTH)
        return overflow(program, "members are nested deeper than", MAX_CELL_DEPTH);
    id = cell_create(program, member,
                     unmade_value(program, cell_at(program, parent), member, offset));
    if (id == OVERFLOW_CELL)
        return id;
    Cell *child = cell_at(program, id), *above = cell_at(program, parent);
    child->offset = offset;
    child->parent = parent;
    child->depth = above->depth + 1;
    child->sibling = above->first_child;
    above->first_child = id;
    ChildKey key = key_of(child);
    hmput(program->store.children, key, id);
    return id;
}

bool cell_is_changed(Program *program, CellId child) {
    const Cell *cell = cell_at(program, child);
    Value first = unmade_value(program, cell_at(program, cell->parent), cell->name, cell->offset);
    return cell->value.kind != first.kind || cell->value.number != first.number;
}

static void copy_tree(Program *program, CellId to, CellId from) {
    program->operations++;
    cell_set(program, to, cell_at(program, from)->value);
    cell_at(program, to)->flags |= cell_at(program, from)->flags & CELL_BORROWED;
    for (CellId child = cell_at(program, from)->first_child; child && program_runs(program);
         child = cell_at(program, child)->sibling) {
        ChildKey key = key_of(cell_at(program, child));
        copy_tree(program, cell_child(program, to, key.member, key.offset), child);
    }
}

void cell_set(Program *program, CellId cell, Value value) {
    if (cell_at(program, cell)->flags & CELL_GONE)
        return;
    if (value.kind != VALUE_AGGREGATE) {
        allocation_add_name(program, value);
        empty(program, cell);
        cell_at(program, cell)->value = value;
        return;
    }
    /* By way of a third cell, since either of the two may lie inside the other. */
    CellId copy = cell_create(program, S_NONE, value_integer(0));
    copy_tree(program, copy, cell_behind(program, value));
    if (program_runs(program))
        copy_tree(program, cell, copy);
    cell_destroy(program, copy);
}

void cell_expose(Program *program, CellId id, const Value *change) {
    Cell *cell = cell_at(program, id);
    program->operations++;
    change = cell->flags & CELL_CONST ? NULL : change;
    allocation_keep(program, cell->value);
    bool is_text = cell->value.kind == VALUE_STRING && !type_is(cell->value.type, TYPE_POINTER);
    if (change && (cell->value.kind <= VALUE_REAL || is_text))
        cell->value = *change;
    for (CellId child = cell->first_child; child; child = cell_at(program, child)->sibling)
        cell_expose(program, child, change);
}

Value cell_pointer(Program *program, CellId cell, ValueKind kind, Type *type) {
    return (Value){kind, cell_at(program, cell)->generation, cell, .type = type};
}

static CellId contents_of(Program *program, uint32_t call) {
    if (!allocation_at(program, call)->contents) {
        Value fill =
            allocation_at(program, call)->zeroed
                ? value_integer(0)
                : value_unknown(intern_name(program, "the block's contents"), REASON_UNSET);
        CellId cell = cell_create(program, S_NONE, fill);
        cell_at(program, cell)->flags |= CELL_CONTENTS;
        cell_at(program, cell)->offset = call;
        allocation_at(program, call)->contents = cell;
    }
    return allocation_at(program, call)->contents;
}

CellId cell_behind(Program *program, Value value) {
    if (value.kind == VALUE_BLOCK)
        return contents_of(program, value.id);
    bool has_cell = value.kind == VALUE_AGGREGATE || value.kind >= VALUE_ELEMENTS;
    return has_cell && cell_at(program, value.id)->generation == value.generation ? value.id : 0;
}

CellId cell_pointed_at(Program *program, Value pointer) {
    CellId cell = cell_behind(program, pointer);
    if (pointer.kind == VALUE_ADDRESS)
        return pointer.number ? 0 : cell;
    return cell ? cell_child(program, cell, S_NONE, pointer.number) : 0;
}
