/* parser.h: tokens to nodes, by recursive descent.
 *
 * A statement ends at a semicolon, or at a line's end if it is complete there. At the end of the
 * tokens that have come so far, one that could show in the picture is taken as complete; any
 * other waits to see whether the next line goes on with it. */
#pragma once

#include "scenario/program.h"

typedef struct {
    Symbol name;
    uint32_t outer; /* What SymbolInfo.local was before. */
} Local;

typedef struct {
    Program *program;
    const Token *tokens;
    size_t at, count;
    Token end;    /* What follows the last token. */
    bool final;   /* No more tokens will come. */
    bool starved; /* It stopped for want of tokens, with no error. */
    bool acts;    /* The statement so far has a heap call, or a call of a function that is known. */
    bool else_may_follow;
    unsigned brackets, depth, scopes;
    Local *locals;                    /* stb_ds array, by slot. */
    Node *loop;                       /* The innermost, unless a switch is nearer. */
    unsigned loops, switches, exits;  /* Those around here; returns and gotos so far. */
    Node *constants, **constants_end; /* Of enums in the declaration being read. */
} Parser;

Parser parser_open(Program *program, const Token *tokens, size_t count, uint32_t end_offset);
void parser_close(Parser *parser);

/* One statement, declaration or function at the top level. */
Node *parse_top_level(Parser *parser);
/* Fills in its parameters and body. */
void parse_function(Program *program, Function *function);
Node *parse_expression(Parser *parser);

/* The rest is for the parser's own files. */

static inline bool parsing(const Parser *parser) {
    return program_runs(parser->program) && !parser->starved;
}
static inline const Token *token_ahead(const Parser *parser, size_t distance) {
    return parser->at + distance < parser->count ? &parser->tokens[parser->at + distance]
                                                 : &parser->end;
}
static inline Symbol ahead(const Parser *parser, size_t distance) {
    return token_ahead(parser, distance)->symbol;
}
static inline const SymbolInfo *info_ahead(const Parser *parser, size_t distance) {
    return symbol_at(parser->program, ahead(parser, distance));
}
static inline bool starts_line(const Parser *parser, size_t distance) {
    return token_ahead(parser, distance)->flags & TOKEN_FIRST;
}
static inline bool accept(Parser *parser, Symbol symbol) {
    bool found = ahead(parser, 0) == symbol;
    parser->at += found;
    return found;
}
static inline uint32_t previous_end(const Parser *parser) {
    return parser->at ? parser->tokens[parser->at - 1].end : parser->end.start;
}

/* Fails, or starves, because the next token is not `wanted` ("a value"). */
void parser_expected(Parser *parser, const char *wanted);
void expect(Parser *parser, Symbol symbol);
Symbol expect_name(Parser *parser);
void open_bracket(Parser *parser, Symbol symbol);
void close_bracket(Parser *parser, Symbol symbol);
/* Moves past the bracket that comes next and all that it holds. */
void skip_brackets(Parser *parser);
/* Before recursing. If it returns true the caller ends with parser->depth--. */
bool parser_descend(Parser *parser);
void end_statement(Parser *parser);

/* A node that starts at the next token; one that starts with `first` and holds it. */
Node *node_here(Parser *parser, NodeKind kind);
Node *node_around(Parser *parser, NodeKind kind, Node *first);
Node *node_for_name(Parser *parser, Symbol name);
/* Gives a NODE_VARIABLE its slot, unless it is at the top level. */
void declare_name(Parser *parser, Node *variable);
void scope_leave(Parser *parser, size_t first_slot);

Node *parse_assignment(Parser *parser);
Node *parse_conditional(Parser *parser);
Node *parse_initialiser(Parser *parser);
/* Whether an operator at the start of a line goes on with the line before. */
bool operator_continues(const Parser *parser);
Node *parse_statement(Parser *parser);
Node *parse_statements(Parser *parser); /* From { to }, as a list, in the current scope. */

bool starts_declaration(const Parser *parser);
/* Whether the token at this distance, which follows a (, begins a type. */
bool starts_type_name(const Parser *parser, size_t distance);
Type *parse_type_name(Parser *parser);
Node *parse_declaration(Parser *parser);
Node *parse_parameters(Parser *parser);
/* Takes the tokens from `first`, the ( of its parameters, to the } of the body that comes next. */
Node *parse_definition(Parser *parser, Node *head, Type *result, size_t first);

typedef struct {
    Type *type;
    bool is_typedef;
    uint8_t flags; /* For the variables. */
} Specifiers;

typedef struct {
    Type *type;
    Symbol name;
    bool is_const;
    size_t parameters; /* The token that opens them, if it names a function. */
} Declarator;

Specifiers parse_specifiers(Parser *parser);
Declarator parse_declarator(Parser *parser, const Specifiers *specifiers);

/* In directives.c. NULL, with nothing read, if the next word is not used as a directive. */
Node *parse_directive(Parser *parser);
void directives_offer(Spelling *suggestion);
