/* Variables, typedefs, and functions' heads. */
#include "scenario/machine/calls.h"
#include "scenario/parse/parser.h"

#include <ctype.h>

/* `schem heap_2`, `free p` and a line of prose all have the form of a declaration whose type was
 * not seen. A real one with no initialiser ends in a semicolon. */
static void reject_lookalike(Parser *parser, const Node *variable, const Token *word) {
    enum { SHORTEST_SURE_WORD = 5 };
    Program *program = parser->program;
    const SymbolInfo *info = symbol_at(program, word->symbol);
    if (!parsing(parser) || !type_is(variable->type, TYPE_UNSEEN) || variable->first ||
        info->type || info->kind != SYMBOL_NAME || (!ahead(parser, 0) && !parser->final))
        return;
    Spelling suggestion = {info->key};
    directives_offer(&suggestion);
    bool misspelt = suggestion.distance == 1 && strlen(info->key) >= SHORTEST_SURE_WORD;
    const Builtin *builtin = builtin_for(program, word->symbol, ANY_COUNT);
    if (builtin && builtin->kind == BUILTIN_ACTS) {
        fail(program, word->start, "a call needs brackets");
        hint(program, "write %s(%s)", suggestion.typed, spelling(program, variable->symbol));
    } else if (ahead(parser, 0) != S_SEMICOLON ||
               (misspelt && islower((unsigned char)*info->key))) {
        fail(program, word->start, "\"%s\" is neither a directive nor a type", suggestion.typed);
        hint_spelling(program, &suggestion, "a comment starts with //");
    }
}

Node *parse_definition(Parser *parser, Node *head, Type *result, size_t first) {
    Program *program = parser->program;
    if (parser->scopes) {
        fail(program, head->start, "a function cannot be defined inside a block");
        hint(program, "is a } missing above, or a ; after this?");
    }
    skip_brackets(parser);
    if (!parsing(parser))
        return head;
    Function *function = memory_resize(NULL, sizeof *function);
    *function = (Function){head->symbol, result, .start = head->start, .line = head->line};
    memcpy(arraddnptr(function->tokens, parser->at - first), parser->tokens + first,
           (parser->at - first) * sizeof(Token));
    arrput(program->functions, function);
    head->kind = NODE_FUNCTION;
    head->function = function;
    return head;
}

static void define_type(Parser *parser, const Declarator *declarator) {
    if (!declarator->type->name && declarator->type->kind >= TYPE_ENUM)
        declarator->type->name = declarator->name;
    symbol_at(parser->program, declarator->name)->type = declarator->type;
}

/* NULL for what declares no variable. */
static Node *parse_one(Parser *parser, const Specifiers *specifiers, size_t first) {
    Node *node = node_here(parser, NODE_VARIABLE);
    Declarator declarator = parse_declarator(parser, specifiers);
    if (!declarator.name) {
        uint32_t offset = token_ahead(parser, 0)->start;
        parser_expected(parser, "a name");
        if (!parser->starved)
            hint_macro(parser->program, offset);
        if (parser->tokens[first + (first + 1 < parser->count)].symbol == S_ASSIGN)
            hint(parser->program, "\"%s\" is a word of C, and cannot name a block",
                 spelling(parser->program, parser->tokens[first].symbol));
        return NULL;
    }
    node->symbol = declarator.name;
    node->type = declarator.type;
    node->flags = (specifiers->flags & ~NODE_IS_CONST) | (declarator.is_const ? NODE_IS_CONST : 0);
    if (specifiers->is_typedef) {
        define_type(parser, &declarator);
        return NULL;
    }
    if (declarator.type->kind == TYPE_FUNCTION)
        return ahead(parser, 0) == S_OPEN_BRACE
                   ? parse_definition(parser, node, declarator.type->base, declarator.parameters)
                   : NULL;

    if (!(node->flags & NODE_IS_EXTERN))
        declare_name(parser, node);
    if (accept(parser, S_ASSIGN))
        node->first = parse_initialiser(parser);
    return node;
}

Node *parse_declaration(Parser *parser) {
    Node *declaration = node_here(parser, NODE_DECLARATION);
    size_t first = parser->at;
    parser->constants_end = &declaration->first;
    Specifiers specifiers = parse_specifiers(parser);
    Node **link = parser->constants_end;
    parser->constants_end = NULL;
    bool defines_tag = parser->at && parser->tokens[parser->at - 1].symbol == S_CLOSE_BRACE;
    bool bare = ahead(parser, 0) == S_SEMICOLON ||
                (defines_tag && !specifiers.is_typedef && starts_line(parser, 0));
    for (bool more = !bare; more && parsing(parser); more = accept(parser, S_COMMA)) {
        Node *node = parse_one(parser, &specifiers, first);
        if (node && node->kind == NODE_FUNCTION)
            return node;
        *link = node;
        link = node ? &node->next : link;
    }
    if (declaration->first)
        reject_lookalike(parser, declaration->first, &parser->tokens[first]);
    end_statement(parser);
    return declaration;
}

Node *parse_parameters(Parser *parser) {
    Node *parameters = NULL;
    open_bracket(parser, S_OPEN);
    for (Node **link = &parameters; parsing(parser) && ahead(parser, 0) != S_CLOSE;) {
        if (accept(parser, S_ELLIPSIS))
            break;
        Node *node = *link = node_here(parser, NODE_VARIABLE);
        Specifiers specifiers = parse_specifiers(parser);
        Declarator declarator = parse_declarator(parser, &specifiers);
        node->symbol = declarator.name;
        node->type = declarator.type->kind == TYPE_ARRAY
                         ? type_pointer_to(&parser->program->types, declarator.type->base)
                         : declarator.type;
        declare_name(parser, node);
        link = &node->next;
        if (!accept(parser, S_COMMA))
            break;
    }
    close_bracket(parser, S_CLOSE);
    return parameters;
}
