#include "scenario/machine/calls.h"
#include "scenario/parse/literal.h"
#include "scenario/parse/parser.h"

static const uint8_t precedence[S_IF] = {
    [S_OR_ELSE] = 1,  [S_AND_THEN] = 2,   [S_OR] = 3,          [S_XOR] = 4,     [S_AND] = 5,
    [S_EQUAL] = 6,    [S_UNEQUAL] = 6,    [S_LESS] = 7,        [S_GREATER] = 7, [S_AT_MOST] = 7,
    [S_AT_LEAST] = 7, [S_SHIFT_LEFT] = 8, [S_SHIFT_RIGHT] = 8, [S_PLUS] = 9,    [S_MINUS] = 9,
    [S_STAR] = 10,    [S_SLASH] = 10,     [S_PERCENT] = 10,
};

static const uint8_t assigned_operation[S_IF] = {
    [S_STAR_ASSIGN] = S_STAR,
    [S_SLASH_ASSIGN] = S_SLASH,
    [S_PERCENT_ASSIGN] = S_PERCENT,
    [S_PLUS_ASSIGN] = S_PLUS,
    [S_MINUS_ASSIGN] = S_MINUS,
    [S_AND_ASSIGN] = S_AND,
    [S_XOR_ASSIGN] = S_XOR,
    [S_OR_ASSIGN] = S_OR,
    [S_SHIFT_LEFT_ASSIGN] = S_SHIFT_LEFT,
    [S_SHIFT_RIGHT_ASSIGN] = S_SHIFT_RIGHT,
};

static Node *parse_unary(Parser *parser);

static Node *parse_number(Parser *parser) {
    Program *program = parser->program;
    Node *node = node_here(parser, NODE_INTEGER);
    const char *text = info_ahead(parser, 0)->key;
    Value value;
    bool ok = literal_number(&program->types, text, &value);
    parser->at++;
    if (ok && info_ahead(parser, 0)->kind == SYMBOL_NAME && !starts_line(parser, 0) &&
        constant_unit(info_ahead(parser, 0)->key))
        ok = literal_scale(&value, constant_unit(spelling(program, expect_name(parser))));
    if (!ok) {
        fail(program, node->start, "\"%.60s\" is not a whole number that fits in 64 bits", text);
        hint(program, "write 300, 0x12C or 4K; a leading 0 means octal");
    }
    node->kind = value.kind == VALUE_REAL ? NODE_REAL : NODE_INTEGER;
    node->number = value.number;
    node->type = value.type;
    return node;
}

/* Literals in a row are one. A name among them is a macro that was not seen, such as PRIu32. */
static Node *parse_string(Parser *parser) {
    Program *program = parser->program;
    Node *node = node_here(parser, NODE_STRING);
    arrclear(program->scratch);
    for (bool first = true;; parser->at++, first = false) {
        const SymbolInfo *info = info_ahead(parser, 0);
        if (info->kind == SYMBOL_STRING) {
            text_append(&program->scratch, info->key, strlen(info->key));
        } else if (info->kind == SYMBOL_NAME && parser->brackets &&
                   (first || !starts_line(parser, 0))) {
            node->kind = NODE_UNKNOWN;
            node->symbol = ahead(parser, 0);
        } else {
            break;
        }
    }
    if (node->kind == NODE_STRING)
        node->symbol = symbols_intern(&program->symbols, program->scratch, SYMBOL_STRING);
    return node;
}

static Node *parse_primary(Parser *parser) {
    const SymbolInfo *info = info_ahead(parser, 0);
    if (info->kind == SYMBOL_NUMBER)
        return parse_number(parser);
    if (info->kind == SYMBOL_STRING ||
        (info->kind == SYMBOL_NAME && parser->brackets && !starts_line(parser, 1) &&
         info_ahead(parser, 1)->kind == SYMBOL_STRING))
        return parse_string(parser);
    if (ahead(parser, 0) == S_OPEN) {
        open_bracket(parser, S_OPEN);
        Node *inner = parse_expression(parser);
        close_bracket(parser, S_CLOSE);
        return inner;
    }
    Node *node = node_for_name(parser, ahead(parser, 0));
    if (info->kind == SYMBOL_CHARACTER) {
        literal_text(info->key, &parser->program->scratch);
        node->kind = NODE_INTEGER;
        node->number = (uint8_t)*parser->program->scratch;
    } else if (info->kind == SYMBOL_UNDECIDED) {
        node->kind = NODE_UNKNOWN;
    } else if (info->kind != SYMBOL_NAME) {
        parser_expected(parser, "a value");
        return node;
    }
    parser->at++;
    return node;
}

/* A macro that was not seen may take a type, as va_arg and offsetof do, or a whole declaration, as
 * ST's ALIGN_32BYTES does. */
static Node *parse_argument(Parser *parser) {
    bool declares = info_ahead(parser, 0)->kind == SYMBOL_NAME &&
                    is_word(parser->program, ahead(parser, 1)) &&
                    (info_ahead(parser, 0)->type || info_ahead(parser, 1)->type);
    if (!declares && (ahead(parser, 0) < S_VOID || ahead(parser, 0) > S_ATTRIBUTE))
        return parse_assignment(parser);
    Node *node = node_here(parser, NODE_UNKNOWN);
    node->symbol = ahead(parser, 0);
    Specifiers specifiers = parse_specifiers(parser);
    parse_declarator(parser, &specifiers);
    return node;
}

static void parse_arguments(Parser *parser, Node *call) {
    size_t count = 0;
    open_bracket(parser, S_OPEN);
    for (Node **link = &call->second; ahead(parser, 0) != S_CLOSE; link = &(*link)->next) {
        *link = parse_argument(parser);
        if (++count > MAX_ARGUMENTS)
            fail(parser->program, call->start, "a call has at most %d arguments", MAX_ARGUMENTS);
        if (!parsing(parser) || !accept(parser, S_COMMA))
            break;
    }
    close_bracket(parser, S_CLOSE);
    parser->acts |= call_may_act(parser->program, call->first->symbol);
}

static Node *step_by_one(Parser *parser, NodeKind kind, Symbol operation, Node *operand) {
    Node *node = node_around(parser, kind, operand);
    node->symbol = operation == S_INCREMENT ? S_PLUS : S_MINUS;
    node->second = node_here(parser, NODE_INTEGER);
    node->second->number = 1;
    return node;
}

static bool awaits_arguments(const Parser *parser, const Node *node) {
    return node->kind == NODE_GLOBAL && !symbol_at(parser->program, node->symbol)->global &&
           !symbol_at(parser->program, node->symbol)->receives_blocks &&
           call_may_act(parser->program, node->symbol);
}

static Node *parse_postfix(Parser *parser, Node *node) {
    while (parsing(parser)) {
        Symbol symbol = ahead(parser, 0);
        bool same_statement = parser->brackets || !starts_line(parser, 0);
        if (symbol == S_OPEN_SQUARE) {
            node = node_around(parser, NODE_INDEX, node);
            open_bracket(parser, S_OPEN_SQUARE);
            node->second = parse_expression(parser);
            close_bracket(parser, S_CLOSE_SQUARE);
        } else if (accept(parser, S_DOT) || accept(parser, S_ARROW)) {
            node = node_around(parser, symbol == S_DOT ? NODE_MEMBER : NODE_ARROW, node);
            node->symbol = expect_name(parser);
        } else if (symbol == S_OPEN && (same_statement || awaits_arguments(parser, node))) {
            node = node_around(parser, NODE_CALL, node);
            parse_arguments(parser, node);
        } else if ((symbol == S_INCREMENT || symbol == S_DECREMENT) && same_statement) {
            parser->at++;
            node = step_by_one(parser, NODE_POSTFIX, symbol, node);
        } else {
            break;
        }
    }
    return node;
}

static Type *parse_bracketed_type(Parser *parser) {
    open_bracket(parser, S_OPEN);
    Type *type = parse_type_name(parser);
    close_bracket(parser, S_CLOSE);
    return type;
}

static bool opens_type(const Parser *parser) {
    return ahead(parser, 0) == S_OPEN && starts_type_name(parser, 1);
}

static Node *parse_cast(Parser *parser) {
    Node *node = node_here(parser, NODE_CAST);
    node->type = parse_bracketed_type(parser);
    if (ahead(parser, 0) != S_OPEN_BRACE) {
        node->first = parse_unary(parser);
        return node;
    }
    node->kind = NODE_LITERAL;
    node->first = parse_initialiser(parser);
    return parse_postfix(parser, node);
}

/* In `sizeof(x) * 2`, what follows the ) does not make a cast of it. */
static Node *parse_sizeof(Parser *parser) {
    Node *node = node_here(parser, NODE_SIZEOF);
    parser->at++;
    bool lone_name = ahead(parser, 0) == S_OPEN && ahead(parser, 2) == S_CLOSE &&
                     info_ahead(parser, 1)->kind == SYMBOL_NAME;
    if (lone_name && (!info_ahead(parser, 1)->type || info_ahead(parser, 1)->local))
        node->first = parse_primary(parser);
    else if (opens_type(parser))
        node->type = parse_bracketed_type(parser);
    else
        node->first = parse_unary(parser);
    return node;
}

static Node *parse_prefixed(Parser *parser) {
    Symbol symbol = ahead(parser, 0);
    if (symbol == S_SIZEOF)
        return parse_sizeof(parser);
    if (opens_type(parser))
        return parse_cast(parser);
    if (accept(parser, S_INCREMENT) || accept(parser, S_DECREMENT))
        return step_by_one(parser, NODE_ASSIGN, symbol, parse_unary(parser));
    bool arithmetic = symbol == S_NOT || symbol == S_TILDE || symbol == S_PLUS || symbol == S_MINUS;
    if (!arithmetic && symbol != S_STAR && symbol != S_AND)
        return parse_postfix(parser, parse_primary(parser));
    Node *node = node_here(parser, arithmetic         ? NODE_UNARY
                                   : symbol == S_STAR ? NODE_POINTEE
                                                      : NODE_ADDRESS);
    node->symbol = parser->tokens[parser->at++].symbol;
    node->first = parse_unary(parser);
    return node;
}

static Node *parse_nested(Parser *parser, Node *(*parse)(Parser *parser)) {
    if (!parser_descend(parser))
        return node_here(parser, NODE_UNKNOWN);
    Node *node = parse(parser);
    parser->depth--;
    return node;
}

static Node *parse_unary(Parser *parser) {
    return parse_nested(parser, parse_prefixed);
}

bool operator_continues(const Parser *parser) {
    Symbol symbol = ahead(parser, 0);
    if (symbol == S_STAR || symbol == S_AND || symbol == S_MINUS)
        return token_ahead(parser, 1)->flags & TOKEN_SPACED;
    return symbol == S_QUESTION || (symbol < S_IF && precedence[symbol]);
}

static Node *parse_binary(Parser *parser, int lowest) {
    Node *node = parse_unary(parser);
    for (Symbol symbol; (symbol = ahead(parser, 0)) < S_IF && precedence[symbol] >= lowest;) {
        if (!parsing(parser) ||
            (!parser->brackets && starts_line(parser, 0) && !operator_continues(parser)))
            break;
        bool logical = symbol == S_AND_THEN || symbol == S_OR_ELSE;
        node = node_around(parser, logical ? NODE_LOGICAL : NODE_BINARY, node);
        node->symbol = parser->tokens[parser->at++].symbol;
        node->second = parse_binary(parser, precedence[symbol] + 1);
    }
    return node;
}

Node *parse_conditional(Parser *parser) {
    Node *node = parse_binary(parser, 1);
    if (!accept(parser, S_QUESTION))
        return node;
    node = node_around(parser, NODE_CHOICE, node);
    node->second = parse_nested(parser, parse_expression);
    expect(parser, S_COLON);
    node->third = parse_nested(parser, parse_conditional);
    return node;
}

/* In `slot[i] = malloc(n)` an undeclared `slot` is the scenario's own, and not from a header. */
static void note_receiver(Program *program, const Node *assignment) {
    const Node *place = assignment->first, *value = assignment->second;
    while (place->kind == NODE_INDEX)
        place = place->first;
    while (value->kind == NODE_CAST)
        value = value->first;
    if (place->kind != NODE_GLOBAL || value->kind != NODE_CALL)
        return;
    const Builtin *builtin = builtin_for(program, value->first->symbol, ANY_COUNT);
    if (builtin && builtin->kind != BUILTIN_QUIET)
        symbol_at(program, place->symbol)->receives_blocks = true;
}

Node *parse_assignment(Parser *parser) {
    Node *node = parse_conditional(parser);
    Symbol symbol = ahead(parser, 0);
    if (symbol != S_ASSIGN && (symbol >= S_IF || !assigned_operation[symbol]))
        return node;
    parser->at++;
    node = node_around(parser, NODE_ASSIGN, node);
    node->symbol = assigned_operation[symbol];
    node->second = parse_nested(parser, parse_assignment);
    note_receiver(parser->program, node);
    return node;
}

Node *parse_expression(Parser *parser) {
    Node *node = parse_assignment(parser);
    while (parsing(parser) && accept(parser, S_COMMA)) {
        node = node_around(parser, NODE_COMMA, node);
        node->second = parse_assignment(parser);
    }
    return node;
}

static Node *parse_designated(Parser *parser) {
    Node *node = node_here(parser, NODE_DESIGNATED);
    if (accept(parser, S_DOT)) {
        node->symbol = expect_name(parser);
    } else if (accept(parser, S_OPEN_SQUARE)) {
        node->first = parse_conditional(parser);
        expect(parser, S_CLOSE_SQUARE);
    } else {
        parser_expected(parser, "\"=\"");
    }
    node->second = accept(parser, S_ASSIGN) ? parse_initialiser(parser)
                                            : parse_nested(parser, parse_designated);
    return node;
}

static Node *parse_list(Parser *parser) {
    Node *list = node_here(parser, NODE_LIST);
    open_bracket(parser, S_OPEN_BRACE);
    for (Node **link = &list->first; ahead(parser, 0) != S_CLOSE_BRACE; link = &(*link)->next) {
        bool designated = ahead(parser, 0) == S_DOT || ahead(parser, 0) == S_OPEN_SQUARE;
        *link = designated ? parse_designated(parser) : parse_initialiser(parser);
        if (!parsing(parser) || !accept(parser, S_COMMA))
            break;
    }
    close_bracket(parser, S_CLOSE_BRACE);
    return list;
}

Node *parse_initialiser(Parser *parser) {
    return ahead(parser, 0) == S_OPEN_BRACE ? parse_nested(parser, parse_list)
                                            : parse_assignment(parser);
}
