/* What all parts of the parser share: errors, brackets, nodes and scopes. */
#include "scenario/parse/parser.h"

#include "base/text/utf8.h"

Parser parser_open(Program *program, const Token *tokens, size_t count, uint32_t end_offset) {
    return (Parser){program,
                    tokens,
                    0,
                    count,
                    .end = {S_NONE, end_offset, end_offset, .flags = TOKEN_FIRST},
                    .final = true};
}

void parser_close(Parser *parser) {
    scope_leave(parser, 0);
    arrfree(parser->locals);
}

static void reject_stray(Program *program, const Token *token) {
    const char *text = spelling(program, token->symbol), *at = text;
    if (strcmp(text, STRAY_BYTE) == 0) {
        fail(program, token->start, "the text here is not UTF-8");
        hint(program, "save the file as UTF-8, or name its encoding: --encoding GBK, or CP1252");
    } else if (*text == '"' || *text == '\'') {
        fail(program, token->start, "this quote is not closed on its line");
    } else {
        uint32_t character = utf8_next(&at, text + strlen(text));
        fail(program, token->start, "the character \"%s\" (U+%04X) has no meaning here", text,
             character);
        hint(program, "retype it in plain ASCII, or put it in a comment");
    }
}

void parser_expected(Parser *parser, const char *wanted) {
    Program *program = parser->program;
    const Token *token = token_ahead(parser, 0);
    const SymbolInfo *info = info_ahead(parser, 0);
    if (!parsing(parser))
        return;
    if (!token->symbol && !parser->final)
        parser->starved = true;
    else if (info->kind == SYMBOL_STRAY)
        reject_stray(program, token);
    else if (info->kind == SYMBOL_UNDECIDED)
        fail_unknown(program, token->start, value_unknown(token->symbol, 0), "this macro");
    else if (!token->symbol || (parser->at && starts_line(parser, 0) && info->kind))
        fail(program, previous_end(parser), "%s is missing here", wanted);
    else
        fail(program, token->start, "expected %s before %s%.60s%s", wanted,
             *info->key == '"' ? "" : "\"", info->key, *info->key == '"' ? "" : "\"");
    parser->at = parser->count;
}

void expect(Parser *parser, Symbol symbol) {
    if (accept(parser, symbol))
        return;
    char wanted[16];
    snprintf(wanted, sizeof wanted, "\"%s\"", spelling(parser->program, symbol));
    parser_expected(parser, wanted);
}

Symbol expect_name(Parser *parser) {
    if (info_ahead(parser, 0)->kind == SYMBOL_NAME)
        return parser->tokens[parser->at++].symbol;
    parser_expected(parser, "a name");
    return S_NONE;
}

void open_bracket(Parser *parser, Symbol symbol) {
    expect(parser, symbol);
    parser->brackets++;
}

void close_bracket(Parser *parser, Symbol symbol) {
    expect(parser, symbol);
    parser->brackets--;
}

void skip_brackets(Parser *parser) {
    const Token *opening = token_ahead(parser, 0);
    for (int depth = 0; parser->at < parser->count;) {
        Symbol symbol = parser->tokens[parser->at++].symbol;
        depth += (symbol == opening->symbol) - (symbol == opening->symbol + 1);
        if (!depth)
            return;
    }
    if (!parser->final)
        parser->starved = true;
    else
        fail(parser->program, opening->start, "this %s is never closed",
             spelling(parser->program, opening->symbol));
}

bool parser_descend(Parser *parser) {
    if (parser->depth == MAX_NESTING)
        fail(parser->program, token_ahead(parser, 0)->start,
             "brackets and blocks are nested deeper than the limit of %d", MAX_NESTING);
    parser->depth += parsing(parser);
    return parsing(parser);
}

void end_statement(Parser *parser) {
    if (accept(parser, S_SEMICOLON) || ahead(parser, 0) == S_CLOSE_BRACE ||
        ahead(parser, 0) == S_ELSE)
        return;
    if (!starts_line(parser, 0) || (!ahead(parser, 0) && !parser->final && !parser->acts))
        parser_expected(parser, "\";\" or a new line");
}

Node *node_here(Parser *parser, NodeKind kind) {
    const Token *token = token_ahead(parser, 0);
    Node *node = nodes_add(&parser->program->nodes);
    *node = (Node){kind, .start = token->start, .end = token->end, .line = token->line};
    return node;
}

Node *node_around(Parser *parser, NodeKind kind, Node *first) {
    Node *node = nodes_add(&parser->program->nodes);
    *node = (Node){kind, .start = first->start, .line = first->line, .first = first};
    return node;
}

Node *node_for_name(Parser *parser, Symbol name) {
    uint32_t local = symbol_at(parser->program, name)->local;
    Node *node = node_here(parser, local ? NODE_LOCAL : NODE_GLOBAL);
    node->symbol = name;
    node->slot = local - 1;
    return node;
}

void declare_name(Parser *parser, Node *variable) {
    if (!parser->scopes)
        return;
    SymbolInfo *info = symbol_at(parser->program, variable->symbol);
    variable->flags |= NODE_IS_LOCAL;
    variable->slot = (uint32_t)arrlenu(parser->locals);
    arrput(parser->locals, ((Local){variable->symbol, info->local}));
    info->local = variable->slot + 1;
}

void scope_leave(Parser *parser, size_t first_slot) {
    while (arrlenu(parser->locals) > first_slot) {
        Local local = arrpop(parser->locals);
        symbol_at(parser->program, local.name)->local = local.outer;
    }
}
