/* syntax.h: the tree that the parser builds and the interpreter walks. */
#pragma once

#include "scenario/parse/types.h"
#include "scenario/preprocess/lexer.h"

/* Beside each kind, the fields that it uses. */
typedef enum {
    NODE_INTEGER,    /* number, type */
    NODE_REAL,       /* real */
    NODE_STRING,     /* symbol */
    NODE_UNKNOWN,    /* symbol: the cause */
    NODE_GLOBAL,     /* symbol */
    NODE_LOCAL,      /* symbol, slot */
    NODE_INDEX,      /* first[second] */
    NODE_MEMBER,     /* first.symbol */
    NODE_ARROW,      /* first->symbol */
    NODE_POINTEE,    /* *first */
    NODE_LITERAL,    /* (type){first} */
    NODE_ADDRESS,    /* &first */
    NODE_UNARY,      /* symbol first */
    NODE_BINARY,     /* first symbol second */
    NODE_LOGICAL,    /* first symbol second */
    NODE_CHOICE,     /* first ? second : third */
    NODE_COMMA,      /* first, second */
    NODE_ASSIGN,     /* first symbol= second, where symbol may be S_NONE */
    NODE_POSTFIX,    /* The same, giving the old value. */
    NODE_CAST,       /* (type) first */
    NODE_SIZEOF,     /* type, or first */
    NODE_CALL,       /* first(second, ...) */
    NODE_LIST,       /* {first, ...}: an initialiser */
    NODE_DESIGNATED, /* .symbol = second, or [first] = second */
    NODE_LAST_TEST,  /* The condition of the `if` that a top-level `else` belongs to. */

    NODE_EXPRESSION,  /* first */
    NODE_DECLARATION, /* first, ...: NODE_VARIABLEs */
    NODE_VARIABLE,    /* type, symbol, slot, first: the initialiser; number: a static's cell */
    NODE_FUNCTION,    /* symbol, function */
    NODE_BLOCK,       /* first, ...; slot: the first of its own; number: its last line */
    NODE_IF,          /* if (first) second else third */
    NODE_LOOP,        /* while (first) { third; second } */
    NODE_SWITCH,      /* switch (first) second */
    NODE_CASE,        /* case first ... second; default has neither */
    NODE_LABEL,       /* symbol */
    NODE_JUMP,        /* symbol: the keyword; first: the result or the label */
    NODE_DIRECTIVE,   /* directive, symbol: the word; first, second: operands; third: a body */
} NodeKind;

enum {
    NODE_IS_LOCAL = 1,     /* VARIABLE: it has a slot. */
    NODE_IS_STATIC = 2,    /* VARIABLE. */
    NODE_IS_EXTERN = 4,    /* VARIABLE. */
    NODE_IS_CONST = 8,     /* VARIABLE: itself, not what it points at. */
    NODE_IN_REGISTER = 16, /* VARIABLE: a parameter, a loop's counter or an enum's constant. */
    NODE_TESTS_LAST = 32,  /* LOOP: do ... while. */
    NODE_HAS_EXIT = 64,    /* LOOP: a break, return or goto may leave it. */
    NODE_AWAITS_ELSE =
        128 /* IF: at the top level, where an `else` may come as its own statement. */
};

struct Node {
    uint8_t kind, flags;
    Symbol symbol;
    uint32_t slot;
    uint32_t start, end, line; /* Of a statement with a body, `end` is that of its head. */
    TextId text;               /* Of a statement, once it has been needed. */
    Type *type;
    union {
        int64_t number;
        double real;
        struct Function *function;
        const struct Directive *directive;
    };
    Node *first, *second, *third, *next;
};

/* A body is parsed when it is first called, so code that never runs can hold anything. */
typedef struct Function {
    Symbol name;
    Type *result;
    Token *tokens; /* stb_ds array: from the ( of its parameters to the } of its body. */
    uint32_t start, line;
    Node *parameters, *body;
    /* What it does itself or through others; valid while `surveyed` is the count of functions. */
    bool acts, calls_unseen;
    uint32_t surveyed, visited;
    bool is_wrapper; /* It hands its parameter to at most one heap call. */
    bool called, gave_up;
} Function;

/* Nodes are handed out in order, and taken back when a top-level statement has run. */
typedef struct {
    Node **chunks;
    size_t count;
    size_t kept; /* Those below this belong to types and functions, and stay. */
} Nodes;

Node *nodes_add(Nodes *nodes);
void nodes_rewind(Nodes *nodes, size_t count);
void nodes_destroy(Nodes *nodes);
