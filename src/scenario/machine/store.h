/* store.h: the scenario's variables, and which of them name which block.
 *
 * Memory is a forest of cells. A variable is a root; its elements and members are children, made
 * when first used, so an array needs no declaration and a struct no definition. The contents of a
 * heap block are one more root. A cell's value also says what its unmade children hold. */
#pragma once

#include "base/text/spelling.h"
#include "scenario/machine/value.h"

enum { MAX_CELLS = 2000000, MAX_CELL_DEPTH = 64 };

enum {
    CELL_CONST = 1,
    CELL_STATIC = 2,
    CELL_PREDEFINED = CELL_CONST | CELL_STATIC,
    CELL_CONTENTS = 4, /* Of the block allocated by call `offset`. */
    CELL_BORROWED = 8, /* A pointer to memory that is not modelled; its children stand for that. */
    CELL_FREED = 16,   /* In a freed block, so it can still be read but names nothing. */
    CELL_GONE = 32, /* Waiting to be used again; an expression under way may still refer to it. */
};

typedef struct {
    Value value;
    Type *type;     /* Of a declared variable. */
    int64_t offset; /* Of an element, in bytes. */
    Symbol name;    /* Of a variable or member. */
    CellId parent, first_child, sibling;
    uint16_t generation;
    uint8_t depth, flags;
} Cell;

typedef enum {
    OBJECT_NONE,
    OBJECT_TASK,
    OBJECT_QUEUE,
    OBJECT_TIMER,
    OBJECT_EVENT_GROUP,
    OBJECT_STREAM_BUFFER,
    OBJECT_STATIC_TIMER, /* CMSIS keeps a small block even for one of these. */
} ObjectKind;

typedef struct {
    uint32_t names;
    CellId contents;
    uint32_t partner; /* The allocation made with it, such as a TCB's stack; or NO_CALL. */
    uint8_t object;
    bool zeroed : 1, freed : 1, lost : 1;
    bool resized : 1; /* By realloc, which frees it only where the new block fits. */
    bool kept : 1;    /* Something out of sight may hold on to it. */
    bool named : 1;   /* For good: no variable gives it another name. */
} Allocation;

/* An allocation that may have no name left when the statement ends, or a cell that ends with it. */
typedef struct {
    uint32_t allocation, line;
    CellId temporary;
} Leftover;

/* The pointers are stb_ds arrays or maps. */
typedef struct {
    Cell *cells;
    struct Child *children;
    CellId first_unused;
    Allocation *allocations; /* By call. */
    Leftover *leftovers;
    uint32_t line; /* To blame for a name that goes. */
} Store;

void store_init(Store *store);
void store_destroy(Store *store);
/* Offers the names of all variables and macros. */
void store_offer_names(Program *program, Spelling *suggestion);

/* Making a cell moves the others. Past a limit it fails the program, and gives a harmless cell. */
CellId cell_create(Program *program, Symbol name, Value value);
/* One that lasts to the end of the statement. */
CellId cell_create_temporary(Program *program, Value value);
void cell_destroy(Program *program, CellId cell);
/* A member, or with S_NONE the element at an offset. The first gives 0 if it is unmade. */
CellId cell_find(Program *program, CellId parent, Symbol member, int64_t offset);
CellId cell_child(Program *program, CellId parent, Symbol member, int64_t offset);
/* Whether a child holds something other than it began with. */
bool cell_is_changed(Program *program, CellId child);
/* Replaces the value and all the children. An aggregate is copied. */
void cell_set(Program *program, CellId cell, Value value);
/* A function out of sight may keep the blocks named here. Unless `change` is NULL it may also
 * have written here, and every number becomes that unknown. */
void cell_expose(Program *program, CellId id, const Value *change);

Value cell_pointer(Program *program, CellId cell, ValueKind kind, Type *type);
/* The cell that a pointer, a block or an aggregate refers to; 0 if none does, or it has gone. */
CellId cell_behind(Program *program, Value value);
/* The cell that a pointer points at, or 0. */
CellId cell_pointed_at(Program *program, Value pointer);

/* In allocations.c. */

Allocation *allocation_at(Program *program, uint32_t call);
/* A pointer to what a call has just allocated. */
Value allocation_begin(Program *program, uint32_t call);
void allocation_free(Program *program, uint32_t call);
void allocation_resize(Program *program, uint32_t old_call, uint32_t new_call);
/* These do nothing for a value that points into no block. */
void allocation_keep(Program *program, Value value);
void allocation_add_name(Program *program, Value value);
void allocation_drop_name(Program *program, Value value);

/* What a statement takes note of as it begins, to settle its own leftovers as it ends. */
typedef struct {
    uint32_t leftover_count, call_count;
} Mark;
Mark store_mark(const Program *program);
/* Records a Loss for each block that has lost its last name since the mark. */
void store_settle(Program *program, Mark mark);
/* The program is over, so that names going is no leak. */
void store_excuse(Program *program, Mark mark);
