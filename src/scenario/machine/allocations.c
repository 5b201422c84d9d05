/* Counts the names of each block, and records a Loss when a live one has none left. */
#include "scenario/program.h"

Allocation *allocation_at(Program *program, uint32_t call) {
    while (arrlenu(program->store.allocations) <= call)
        arrput(program->store.allocations, (Allocation){.partner = NO_CALL});
    return &program->store.allocations[call];
}

static void leave_over(Store *store, uint32_t call) {
    arrput(store->leftovers, ((Leftover){call, store->line}));
}

Value allocation_begin(Program *program, uint32_t call) {
    leave_over(&program->store, call);
    return (Value){.kind = VALUE_BLOCK, .id = call};
}

static void retire_names(Program *program, CellId id) {
    Cell *cell = cell_at(program, id);
    if (!(cell->flags & CELL_FREED))
        allocation_drop_name(program, cell->value);
    cell->flags |= CELL_FREED;
    for (CellId child = cell->first_child; child; child = cell_at(program, child)->sibling)
        retire_names(program, child);
}

void allocation_free(Program *program, uint32_t call) {
    Allocation *allocation = allocation_at(program, call);
    bool was_freed = allocation->freed;
    allocation->freed = true;
    if (allocation->contents && !was_freed)
        retire_names(program, allocation->contents);
}

void allocation_resize(Program *program, uint32_t old_call, uint32_t new_call) {
    Allocation *fresh = allocation_at(program, new_call), *old = allocation_at(program, old_call);
    fresh->contents = old->contents;
    if (fresh->contents)
        cell_at(program, fresh->contents)->offset = new_call;
    old->contents = 0;
    old->resized = true;
    leave_over(&program->store, old_call);
}

/* The block in which a pointer to a member points, or NO_CALL. */
static uint32_t enclosing_block(Program *program, Value value) {
    CellId cell = value.kind >= VALUE_ELEMENTS ? cell_behind(program, value) : 0;
    while (cell_at(program, cell)->parent)
        cell = cell_at(program, cell)->parent;
    return cell_at(program, cell)->flags & CELL_CONTENTS ? (uint32_t)cell_at(program, cell)->offset
                                                         : NO_CALL;
}

void allocation_keep(Program *program, Value value) {
    uint32_t call = value.kind == VALUE_BLOCK ? value.id : enclosing_block(program, value);
    if (call != NO_CALL)
        allocation_at(program, call)->kept = true;
}

void allocation_add_name(Program *program, Value value) {
    if (value.kind == VALUE_BLOCK)
        allocation_at(program, value.id)->names++;
    else if (value.kind >= VALUE_ELEMENTS)
        allocation_keep(program, value); /* A list may hold a block by one of its members. */
}

void allocation_drop_name(Program *program, Value value) {
    if (value.kind != VALUE_BLOCK)
        return;
    Allocation *allocation = allocation_at(program, value.id);
    if (--allocation->names == 0 && (!allocation->freed || allocation->contents))
        leave_over(&program->store, value.id);
}

Mark store_mark(const Program *program) {
    return (Mark){(uint32_t)arrlenu(program->store.leftovers), script_call_count(program->script)};
}

static void record_loss(Script *script, Leftover leftover, Mark mark) {
    uint32_t count = script_call_count(script);
    Loss loss = {leftover.allocation, count - (count > mark.call_count), leftover.line};
    if (arrlen(script->losses))
        loss.call = MAX(loss.call, arrlast(script->losses).call);
    arrput(script->losses, loss);
}

static void settle_allocation(Program *program, Leftover leftover, Mark mark) {
    Allocation *allocation = allocation_at(program, leftover.allocation);
    /* `p = realloc(p, n)` loses the old block where it fails. With a name left, the program is
     * taken to look after it. */
    allocation->freed |= allocation->resized && allocation->names;
    if (allocation->names || (allocation->kept && !allocation->freed))
        return;
    if (!allocation->freed && !allocation->lost)
        record_loss(program->script, leftover, mark);
    allocation->lost = true;
    CellId contents = allocation->contents;
    allocation->contents = 0;
    cell_destroy(program, contents);
}

void store_settle(Program *program, Mark mark) {
    Store *store = &program->store;
    if (arrlenu(store->leftovers) <= mark.leftover_count || !program_runs(program))
        return;
    /* The list grows as it is walked: a lost block takes the names inside it along. */
    for (size_t i = mark.leftover_count; i < arrlenu(store->leftovers); i++) {
        Leftover leftover = store->leftovers[i];
        if (leftover.temporary)
            cell_destroy(program, leftover.temporary);
        else
            settle_allocation(program, leftover, mark);
    }
    arrsetlen(store->leftovers, mark.leftover_count);
}

void store_excuse(Program *program, Mark mark) {
    Store *store = &program->store;
    for (size_t i = mark.leftover_count; i < arrlenu(store->leftovers); i++)
        if (!store->leftovers[i].temporary)
            allocation_at(program, store->leftovers[i].allocation)->kept = true;
}
