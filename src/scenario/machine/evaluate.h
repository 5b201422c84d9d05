/* evaluate.h: runs nodes. Expressions are in evaluate.c and places.c, statements in execute.c,
 * and variables come to life in declare.c. */
#pragma once

#include "scenario/program.h"

Value evaluate(Program *program, const Node *node);
/* Parses tokens that are already expanded as one expression, and evaluates it. */
Value evaluate_tokens(Program *program, const Token *tokens, size_t count, uint32_t end_offset);
/* A whole number, or else an error which says that `what` ("the size") needs one. */
bool need_integer(Program *program, Value value, const Node *node, const char *what);

/* What can be assigned to. */
typedef struct {
    CellId cell;
    Type *type;
} Place;

bool node_is_place(const Node *node);
Place evaluate_place(Program *program, const Node *node);
Value evaluate_address(Program *program, const Node *node);
Value place_load(Program *program, Place place);
/* Converts the value, and gives a fresh block the name that `node` spells. Returns the value. */
Value place_store(Program *program, Place place, Value value, const Node *node);
/* How an expression that was just evaluated names a block: "rx[2]". 0 if it does not. */
TextId node_name(Program *program, const Node *node);
/* For sizeof, with nothing evaluated. NULL if it cannot be told. */
Type *node_type(Program *program, const Node *node);

void declare_variable(Program *program, Node *variable);
/* The cell in a slot of this frame. */
CellId *local_slot(Program *program, uint32_t slot);
void initialise(Program *program, Place place, const Node *initialiser, const Node *name);

typedef enum { FLOW_ON, FLOW_BREAK, FLOW_CONTINUE, FLOW_RETURN, FLOW_GOTO, FLOW_STOP } Flow;

Flow execute(Program *program, Node *statement);
/* Runs statements from `first` on; a goto may lead to any label from `all` on. */
Flow execute_list(Program *program, Node *all, Node *first);
Flow execute_loop(Program *program, Node *loop);
Flow execute_directive(Program *program, Node *directive);
/* Evaluates the expression in a statement's head, as a statement of its own. */
Value execute_test(Program *program, Node *statement, const Node *expression);
TextId statement_text(Program *program);
/* False, with an error at `node`, once the scenario has done too much without a heap call. */
bool within_budget(Program *program, const Node *node);

/* Around code that may or may not run. doubt_begin returns what doubt_end needs. */
unsigned doubt_begin(Program *program, Value cause, const Node *condition);
void doubt_end(Program *program, unsigned before, Flow flow);
/* False, with an error that names the cause, if the code being run is in doubt. */
bool need_certainty(Program *program);
