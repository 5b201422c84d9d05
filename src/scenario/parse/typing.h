/* typing.h: builds expressions by C's rules. Each function adds the conversions that C implies,
 * folds what is constant, and fails the program if the types do not go together. */
#pragma once

#include "scenario/program.h"

static inline Type *basic_type(Program *program, BasicType type) {
    return &program->types.basic[type];
}

/* A node at the place of `at`, which holds `first` and `second`. Either may be NULL. */
Node *build(Program *program, const Node *at, NodeKind kind, Type *type, Node *first, Node *second);
Node *build_constant(Program *program, const Node *at, Type *type, Value value);
Node *build_integer(Program *program, const Node *at, int64_t number);
Node *build_variable(Program *program, const Node *at, Identifier *variable);

/* An array or a function becomes a pointer, and a constant variable its value. */
Node *build_value(Program *program, Node *node);
Node *build_convert(Program *program, Node *node, Type *type);
Node *build_unary(Program *program, const Node *at, Symbol operation, Node *operand);
Node *build_binary(Program *program, Symbol operation, Node *left, Node *right);
Node *build_choice(Program *program, Node *test, Node *yes, Node *no);
/* `operation` is S_NONE for a plain assignment. */
Node *build_assignment(Program *program, Symbol operation, Node *place, Node *value);
Node *build_index(Program *program, Node *base, Node *index);
Node *build_member(Program *program, Node *record, Symbol name);
Node *build_size(Program *program, const Node *at, Type *type);
Node *build_call(Program *program, Node *callee, Node *arguments);

/* Its value if it is constant; else an unknown that blames the first name in it. */
Value node_constant(Program *program, Node *node);
