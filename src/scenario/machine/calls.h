/* calls.h: what becomes of a call. It is built in (the heap, kernel objects, a little of the C
 * library), or it runs a function of the scenario's own, or it is skipped. */
#pragma once

#include "scenario/machine/evaluate.h"

typedef struct Argument {
    Value value;
    const Node *node;
} Argument;

typedef struct {
    const Node *node;
    Symbol name;
    const struct Builtin *builtin;
    size_t first, count; /* In Program.arguments. */
} Invocation;

typedef enum {
    BUILTIN_ACTS,    /* It may touch the heap. */
    BUILTIN_BY_NAME, /* Likewise, chosen by a part of its name. */
    BUILTIN_QUIET,   /* It touches no heap; a function of the scenario's own replaces it. */
} BuiltinKind;

typedef struct Builtin {
    const char *name; /* NULL ends a table. */
    Value (*run)(Program *program, const Invocation *call);
    uint8_t argument_count; /* Or ANY_COUNT. */
    uint8_t kind;
    uint8_t object; /* The ObjectKind that it makes or deletes. */
} Builtin;
enum { ANY_COUNT = UINT8_MAX };

extern const Builtin heap_builtins[], object_builtins[], cmsis_builtins[], library_builtins[];

Value evaluate_call(Program *program, const Node *node);
/* What the name stands for, given this many arguments or ANY_COUNT; NULL if it is not built in. */
const Builtin *builtin_for(Program *program, Symbol name, size_t argument_count);
/* Whether a call of this name could show in the picture. */
bool call_may_act(Program *program, Symbol name);
static inline Argument argument(const Program *program, const Invocation *call, size_t index) {
    return program->arguments[call->first + index];
}

/* In library.c. */

/* The function may keep the blocks that it is given, and write through the pointers. */
Value call_skip(Program *program, const Invocation *call);
void call_note_skipped(Program *program, Symbol name);
/* Leaves the text that a value points at in program->scratch; false if that is not known. */
bool text_of(Program *program, Value value);

/* In heap_calls.c. */

/* By the rule for names such as alloc_x; NULL if the name says nothing. */
const Builtin *heap_builtin_by_name(const char *name, size_t argument_count);
/* A call of the statement being run, to be filled in and added. */
Call heap_call(Program *program, CallKind kind);
/* Its index; NO_CALL once the program has stopped. */
uint32_t heap_add(Program *program, const Call *call);
/* An argument as a size_t of the target's. */
uint64_t size_argument(Program *program, Argument size);
/* Saturates, so that a product beyond any size_t still fails. */
uint64_t size_product(uint64_t a, uint64_t b);
/* The allocation that an argument points at. NO_CALL for NULL, or with an error. */
uint32_t block_argument(Program *program, Argument block);

/* In functions.c. */

void function_define(Program *program, Function *function);
/* Fills in `acts` and `calls_unseen`. */
void function_survey(Program *program, Function *function);
Value function_call(Program *program, Function *function, const Invocation *call);
/* Fails if a goto has left everything around it without finding its label. */
void check_goto(Program *program, Flow flow);
/* Runs main, or what stands in for it. */
void function_enter_program(Program *program, Function *function);
/* Whether these tokens, a name and what follows it, may be a directive. In directives.c. */
bool may_be_directive(Program *program, const Token *tokens);
