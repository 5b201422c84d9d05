#include "scenario/machine/calls.h"
#include "scenario/parse/parser.h"

Node *parse_statements(Parser *parser) {
    const Token *opening = token_ahead(parser, 0);
    Node *first = NULL;
    expect(parser, S_OPEN_BRACE);
    for (Node **link = &first; parsing(parser) && !accept(parser, S_CLOSE_BRACE);
         link = &(*link)->next) {
        if (!ahead(parser, 0) && parser->final)
            fail(parser->program, opening->start, "this { is never closed");
        *link = parse_statement(parser);
    }
    return first;
}

static Node *open_scope(Parser *parser) {
    Node *block = node_here(parser, NODE_BLOCK);
    block->slot = (uint32_t)arrlenu(parser->locals);
    parser->scopes++;
    return block;
}

static Node *close_scope(Parser *parser, Node *block) {
    block->number = parser->at ? parser->tokens[parser->at - 1].line : 0;
    scope_leave(parser, block->slot);
    parser->scopes--;
    return block;
}

static Node *parse_block(Parser *parser) {
    Node *block = open_scope(parser);
    block->first = parse_statements(parser);
    return close_scope(parser, block);
}

/* A keyword and the (test) after it. */
static void parse_head(Parser *parser, Node *node) {
    parser->at++;
    open_bracket(parser, S_OPEN);
    node->first = parse_expression(parser);
    close_bracket(parser, S_CLOSE);
    node->end = previous_end(parser);
}

/* At the top level an `if` runs without waiting for an `else`, which is then a statement of its
 * own. Anywhere else the `else` must be seen first. */
static Node *parse_if_at(Parser *parser, bool top_level) {
    Node *node = node_here(parser, NODE_IF);
    parse_head(parser, node);
    node->second = parse_statement(parser);
    if (top_level)
        node->flags = NODE_AWAITS_ELSE;
    else if (accept(parser, S_ELSE))
        node->third = parse_statement(parser);
    else if (!ahead(parser, 0) && !parser->final)
        parser_expected(parser, "\"else\"");
    return node;
}

static Node *parse_if(Parser *parser) {
    return parse_if_at(parser, false);
}

static void parse_loop_body(Parser *parser, Node *loop) {
    Node *outer = parser->loop;
    unsigned exits = parser->exits;
    parser->loop = loop;
    parser->loops++;
    loop->third = parse_statement(parser);
    parser->loops--;
    parser->loop = outer;
    if (parser->exits > exits)
        loop->flags |= NODE_HAS_EXIT;
}

static Node *parse_while(Parser *parser) {
    Node *loop = node_here(parser, NODE_LOOP);
    parse_head(parser, loop);
    parse_loop_body(parser, loop);
    return loop;
}

static Node *parse_do(Parser *parser) {
    Node *loop = node_here(parser, NODE_LOOP);
    parser->at++;
    loop->flags = NODE_TESTS_LAST;
    parse_loop_body(parser, loop);
    if (ahead(parser, 0) != S_WHILE) {
        expect(parser, S_WHILE);
        return loop;
    }
    loop->start = token_ahead(parser, 0)->start;
    loop->line = token_ahead(parser, 0)->line;
    parse_head(parser, loop);
    end_statement(parser);
    return loop;
}

static Node *parse_for(Parser *parser) {
    Node *block = open_scope(parser), *loop = node_here(parser, NODE_LOOP);
    parser->at++;
    open_bracket(parser, S_OPEN);
    Node *start = block->first = parse_statement(parser);
    start->next = loop;
    for (Node *node = start->first; start->kind == NODE_DECLARATION && node; node = node->next)
        node->flags |= NODE_IN_REGISTER;
    loop->first = ahead(parser, 0) == S_SEMICOLON ? NULL : parse_expression(parser);
    expect(parser, S_SEMICOLON);
    loop->second = ahead(parser, 0) == S_CLOSE ? NULL : parse_expression(parser);
    close_bracket(parser, S_CLOSE);
    loop->end = previous_end(parser);
    parse_loop_body(parser, loop);
    return close_scope(parser, block);
}

static Node *parse_switch(Parser *parser) {
    Node *node = node_here(parser, NODE_SWITCH), *outer = parser->loop;
    parse_head(parser, node);
    parser->loop = NULL;
    parser->switches++;
    node->second = parse_block(parser);
    parser->switches--;
    parser->loop = outer;
    return node;
}

static Node *parse_case(Parser *parser) {
    Node *node = node_here(parser, NODE_CASE);
    if (!parser->switches)
        fail(parser->program, node->start, "\"%s\" belongs in a switch",
             info_ahead(parser, 0)->key);
    if (parser->tokens[parser->at++].symbol == S_CASE) {
        node->first = parse_conditional(parser);
        node->second = accept(parser, S_ELLIPSIS) ? parse_conditional(parser) : node->first;
    }
    expect(parser, S_COLON);
    return node;
}

static Node *parse_jump(Parser *parser) {
    Node *node = node_here(parser, NODE_JUMP);
    Symbol keyword = node->symbol = parser->tokens[parser->at++].symbol;
    if (keyword == S_GOTO) {
        node->first = node_for_name(parser, ahead(parser, 0));
        expect_name(parser);
    } else if (keyword == S_RETURN) {
        Symbol next = ahead(parser, 0);
        if (next != S_SEMICOLON && next != S_CLOSE_BRACE && !starts_line(parser, 0))
            node->first = parse_expression(parser);
    } else if (!parser->loops && (keyword == S_CONTINUE || !parser->switches)) {
        fail(parser->program, node->start, "\"%s\" belongs in a loop",
             spelling(parser->program, keyword));
    }
    parser->exits += keyword == S_GOTO || keyword == S_RETURN;
    if (keyword == S_BREAK && parser->loop)
        parser->loop->flags |= NODE_HAS_EXIT;
    end_statement(parser);
    return node;
}

static Node *parse_nothing(Parser *parser) {
    Node *node = node_here(parser, NODE_DECLARATION);
    parser->at++;
    return node;
}

static Node *parse_assembly(Parser *parser) {
    Node *node = parse_nothing(parser);
    while (is_word(parser->program, ahead(parser, 0)))
        parser->at++;
    if (ahead(parser, 0) == S_OPEN || ahead(parser, 0) == S_OPEN_BRACE)
        skip_brackets(parser);
    return node;
}

/* A word on its own, or before a number or a string, is most likely a directive misspelt. One in
 * capitals, or with a semicolon, may be a macro that was not seen. */
static void reject_lone_operand(Parser *parser, const Node *operand) {
    Program *program = parser->program;
    const SymbolInfo *info = symbol_at(program, operand->symbol);
    SymbolKind next = info_ahead(parser, 0)->kind;
    bool alone = starts_line(parser, 0) && (ahead(parser, 0) || parser->final);
    if (operand->kind == NODE_STRING) {
        fail(program, operand->start, "text on its own does nothing");
        hint(program, "a caption is one line, as in: say \"text\"");
    }
    if (operand->kind != NODE_GLOBAL || (alone && info->global) ||
        (!ahead(parser, 0) && !parser->final))
        return;
    Spelling suggestion = {info->key};
    directives_offer(&suggestion);
    if (call_may_act(program, operand->symbol)) {
        fail(program, operand->start, "a call needs brackets");
    } else if (alone ? strpbrk(info->key, "aeiouy") != NULL
                     : next == SYMBOL_NUMBER || next == SYMBOL_STRING) {
        fail(program, operand->start, "\"%s\" is not a directive", suggestion.typed);
        hint_spelling(program, &suggestion, "a comment starts with //");
    }
}

static Node *parse_expression_statement(Parser *parser) {
    Program *program = parser->program;
    size_t first = parser->at;
    Node *node = node_here(parser, NODE_EXPRESSION);
    if (operator_continues(parser) && ahead(parser, 0) != S_STAR) {
        fail(program, node->start, "the statement before this operator has already ended");
        hint(program, "to go on with a line, put the operator at its end");
    }
    node->first = parse_expression(parser);
    if (parser->at == first + 1 && parsing(parser))
        reject_lone_operand(parser, node->first);
    /* main() { ... } and ISR(TIMER0_vect) { ... } */
    if (node->first->kind == NODE_CALL && ahead(parser, 0) == S_OPEN_BRACE && !parser->scopes &&
        parser->depth == 1 && parser->tokens[first + 1].symbol == S_OPEN && !parser->acts) {
        node->symbol = parser->tokens[first].symbol;
        return parse_definition(parser, node, NULL, first + 1);
    }
    end_statement(parser);
    return node;
}

static Node *parse_label(Parser *parser) {
    Node *node = node_here(parser, NODE_LABEL);
    node->symbol = expect_name(parser);
    if (!parser->scopes) {
        fail(parser->program, token_ahead(parser, 0)->start, "a directive takes no colon");
        hint(parser->program, "write it as in: heap 4K");
    }
    parser->at++;
    return node;
}

static Node *(*const by_first_token[S_SIZEOF])(Parser *parser) = {
    [S_OPEN_BRACE] = parse_block, [S_SEMICOLON] = parse_nothing, [S_IF] = parse_if,
    [S_FOR] = parse_for,          [S_WHILE] = parse_while,       [S_DO] = parse_do,
    [S_SWITCH] = parse_switch,    [S_CASE] = parse_case,         [S_DEFAULT] = parse_case,
    [S_BREAK] = parse_jump,       [S_CONTINUE] = parse_jump,     [S_RETURN] = parse_jump,
    [S_GOTO] = parse_jump,
};

static Node *parse_any_statement(Parser *parser) {
    Symbol first = ahead(parser, 0);
    const char *word = info_ahead(parser, 0)->key;
    if (first < S_SIZEOF && by_first_token[first])
        return by_first_token[first](parser);
    if (info_ahead(parser, 0)->kind == SYMBOL_NAME && ahead(parser, 1) != S_ASSIGN) {
        if (ahead(parser, 1) == S_COLON)
            return parse_label(parser);
        if (strcmp(word, "asm") == 0 || strncasecmp(word, "__asm", 5) == 0)
            return parse_assembly(parser);
        Node *directive = parse_directive(parser);
        if (directive)
            return directive;
    }
    Node *node =
        starts_declaration(parser) ? parse_declaration(parser) : parse_expression_statement(parser);
    node->end = previous_end(parser);
    return node;
}

Node *parse_statement(Parser *parser) {
    if (!parser_descend(parser))
        return node_here(parser, NODE_DECLARATION);
    Node *node = parse_any_statement(parser);
    if (node->kind == NODE_JUMP)
        node->end = previous_end(parser);
    parser->depth--;
    return node;
}

Node *parse_top_level(Parser *parser) {
    Node *earlier_if = NULL;
    parser->acts = false;
    if (ahead(parser, 0) == S_ELSE) {
        earlier_if = node_around(parser, NODE_IF, node_here(parser, NODE_LAST_TEST));
        earlier_if->flags = NODE_AWAITS_ELSE;
        if (!parser->else_may_follow)
            fail(parser->program, earlier_if->start, "this else has no if");
        parser->at++;
    }
    Node *node = ahead(parser, 0) == S_IF ? parse_if_at(parser, true) : parse_statement(parser);
    if (parsing(parser))
        parser->else_may_follow = node->kind == NODE_IF;
    if (earlier_if)
        earlier_if->third = node;
    return earlier_if ? earlier_if : node;
}

void parse_function(Program *program, Function *function) {
    Parser parser = parser_open(program, function->tokens, arrlenu(function->tokens),
                                arrlast(function->tokens).end);
    Node *body = open_scope(&parser);
    function->parameters = parse_parameters(&parser);
    while (ahead(&parser, 0) && ahead(&parser, 0) != S_OPEN_BRACE)
        parser.at++;
    body->first = parse_statements(&parser);
    function->body = close_scope(&parser, body);
    program->nodes.kept = program->nodes.count;
    parser_close(&parser);
}
