/* compiler.h: what the compiler's own files share. */
#pragma once

#include "scenario/compile/code.h"

typedef uint32_t Register;
typedef uint32_t JumpLabel;

/* Where an expression's value lies. */
typedef struct {
    enum { LOCATION_REGISTER, LOCATION_MEMORY, LOCATION_BITS, LOCATION_UNSEEN } kind;
    Register base; /* The variable's own register, or one that holds an address. */
    uint64_t offset_bits;
    uint8_t width_bits;
} Location;

/* Where `break` or `continue` leads. */
typedef struct {
    JumpLabel label;
    const Identifier *scope;
} JumpTarget;

/* The pointers that are not const are stb_ds arrays or maps. */
typedef struct {
    Program *program;
    Code *code;
    Node *statement;
    Register next_register; /* Those of a statement are taken back when it ends. */
    uint32_t *labels;       /* The instruction of each. */
    struct {
        Symbol key;
        Node *value;
    } * named_labels;
    JumpTarget on_break, on_continue;
    JumpLabel epilogue;
    Identifier **temporaries; /* Structs that end with the statement. */
    Location assigned;        /* For NODE_OLD_VALUE. */
    Register old_value;
    Pace pace;
    bool has_pace, moves_pointers;
} Compiler;

Instruction *emit(Compiler *compiler, Node *node, Instruction instruction);
Register register_take(Compiler *compiler);
JumpLabel label_create(Compiler *compiler);
void label_place(Compiler *compiler, JumpLabel label);
void emit_jump(Compiler *compiler, Node *node, JumpLabel label);
/* A nameless variable of the frame. It takes the next register. */
Register temporary_create(Compiler *compiler, Node *node, Type *type);

/* The register that holds the value, which must not be written to. A struct's is its address. */
Register compile_value(Compiler *compiler, Node *node);
void compile_effect(Compiler *compiler, Node *node);
/* Goes to `label` if the truth of `test` is `wanted`. */
void compile_branch(Compiler *compiler, Node *test, bool wanted, JumpLabel label, JumpLabel join);
Register compile_variable_address(Compiler *compiler, Node *node, const Identifier *variable);

void compile_definition(Compiler *compiler, Node *definition);
Register compile_braced(Compiler *compiler, Node *braced);
