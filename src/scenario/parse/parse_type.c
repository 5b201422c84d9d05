/* Specifiers and declarators. Headers are not read, so a name where only a type can stand is taken
 * for one, and a name beside a type (__IO, IRAM_ATTR) for a macro that says nothing about size. */
#include "scenario/parse/parser.h"

static bool is_type_keyword(Symbol symbol) {
    return symbol >= S_VOID && symbol <= S_ATTRIBUTE;
}

static bool is_qualifier(Symbol symbol) {
    return symbol >= S_CONST && symbol <= S_RESTRICT;
}

static bool is_name(const SymbolInfo *info) {
    return info->kind == SYMBOL_NAME;
}

static bool looks_like_type(const char *name) {
    size_t length = strlen(name);
    return (length > 2 && strcmp(name + length - 2, "_t") == 0) || strstr(name, "TypeDef");
}

/* The distance of the first token after any stars and qualifiers. */
static size_t past_stars(const Parser *parser, size_t distance) {
    while (ahead(parser, distance) == S_STAR || is_qualifier(ahead(parser, distance)))
        distance++;
    return distance;
}

bool starts_type_name(const Parser *parser, size_t distance) {
    const SymbolInfo *info = info_ahead(parser, distance);
    if (!is_name(info) || info->local)
        return is_type_keyword(ahead(parser, distance));
    size_t closing = past_stars(parser, distance + 1);
    if (info->type || is_type_keyword(ahead(parser, distance + 1)) ||
        is_name(info_ahead(parser, distance + 1)))
        return true;
    if (ahead(parser, closing) != S_CLOSE || info->global || info->function)
        return false;
    Symbol next = ahead(parser, closing + 1);
    bool operand_follows = info_ahead(parser, closing + 1)->kind >= SYMBOL_NAME || next == S_OPEN ||
                           next == S_SIZEOF || next == S_TILDE || next == S_OPEN_BRACE;
    return closing > distance + 1 || looks_like_type(info->key) ||
           (operand_follows && !starts_line(parser, closing + 1));
}

bool starts_declaration(const Parser *parser) {
    const SymbolInfo *info = info_ahead(parser, 0);
    if (!is_name(info) || info->local)
        return is_type_keyword(ahead(parser, 0));
    if (is_type_keyword(ahead(parser, 1)))
        return info->type || !starts_line(parser, 1);
    size_t name = past_stars(parser, 1);
    if (!is_name(info_ahead(parser, name)))
        return info->type && (name > 1 || ahead(parser, 1) == S_OPEN);
    return info->type || looks_like_type(info->key) || !starts_line(parser, 1);
}

static bool is_packing_word(const char *word) {
    return strcasecmp(word + strspn(word, "_"), "packed") == 0 || strcmp(word, "__packed__") == 0;
}

/* Passes a word and its arguments. What it says about layout goes to `record`, if there is one. */
static void skip_attribute(Parser *parser, Type *record) {
    size_t first = parser->at++;
    if (ahead(parser, 0) == S_OPEN && !starts_line(parser, 0))
        skip_brackets(parser);
    for (size_t i = first; record && i < parser->at; i++) {
        const char *word = spelling(parser->program, parser->tokens[i].symbol);
        record->pack_bytes = is_packing_word(word) ? 1 : record->pack_bytes;
        record->overaligned |= strcasestr(word, "align") != NULL;
    }
}

static void skip_attributes(Parser *parser, Type *record) {
    while (ahead(parser, 0) == S_ATTRIBUTE || is_packing_word(info_ahead(parser, 0)->key))
        skip_attribute(parser, record);
}

static void parse_members(Parser *parser, Type *record) {
    while (parsing(parser) && ahead(parser, 0) != S_CLOSE_BRACE) {
        size_t first = parser->at;
        Specifiers specifiers = parse_specifiers(parser);
        do {
            Declarator declarator = parse_declarator(parser, &specifiers);
            Member member = {declarator.name, declarator.type};
            if (accept(parser, S_COLON))
                member.bits = parse_conditional(parser);
            arrput(record->members, member);
        } while (parsing(parser) && accept(parser, S_COMMA));
        for (size_t i = first; i + 1 < parser->at; i++)
            record->overaligned |=
                parser->tokens[i + 1].symbol == S_OPEN &&
                strcasestr(spelling(parser->program, parser->tokens[i].symbol), "align");
        if (!accept(parser, S_SEMICOLON) && ahead(parser, 0) != S_CLOSE_BRACE &&
            (parser->at == first || !starts_line(parser, 0)))
            parser_expected(parser, "\";\"");
    }
}

/* Each constant becomes the declaration of a global. */
static void parse_constants(Parser *parser, Type *type) {
    for (Symbol previous = S_NONE; parsing(parser) && ahead(parser, 0) != S_CLOSE_BRACE;) {
        Node *constant = node_here(parser, NODE_VARIABLE);
        constant->flags = NODE_IS_CONST | NODE_IN_REGISTER;
        constant->symbol = expect_name(parser);
        constant->first = accept(parser, S_ASSIGN) ? parse_conditional(parser) : NULL;
        if (!constant->first && previous) {
            constant->first = node_around(parser, NODE_BINARY, node_for_name(parser, previous));
            constant->first->symbol = S_PLUS;
            constant->first->second = node_here(parser, NODE_INTEGER);
            constant->first->second->number = 1;
        } else if (!constant->first) {
            constant->first = node_here(parser, NODE_INTEGER);
        }
        if (parser->constants_end) {
            *parser->constants_end = constant;
            parser->constants_end = &constant->next;
        }
        arrput(type->members, (Member){previous = constant->symbol});
        if (!accept(parser, S_COMMA))
            break;
    }
}

static Type *parse_tagged(Parser *parser) {
    Program *program = parser->program;
    Symbol keyword = parser->tokens[parser->at++].symbol;
    Type head = {.pack_bytes = program->pack_bytes};
    skip_attributes(parser, &head);
    Symbol tag = ahead(parser, 0) == S_OPEN_BRACE ? S_NONE : expect_name(parser);
    bool has_body = ahead(parser, 0) == S_OPEN_BRACE;
    Type *type = symbol_at(program, tag)->tag;
    if (!type || (has_body && type->members)) {
        type = type_make(&program->types, TYPE_STRUCT, NULL);
        type->name = tag;
        symbol_at(program, tag)->tag = tag ? type : NULL;
    }
    if (!type->members)
        type->kind = keyword == S_ENUM ? TYPE_ENUM : keyword == S_UNION ? TYPE_UNION : TYPE_STRUCT;
    if (!has_body || !parser_descend(parser))
        return type;
    open_bracket(parser, S_OPEN_BRACE);
    (keyword == S_ENUM ? parse_constants : parse_members)(parser, type);
    close_bracket(parser, S_CLOSE_BRACE);
    type->pack_bytes = head.pack_bytes;
    type->overaligned |= head.overaligned;
    type->layout_target = 0;
    skip_attributes(parser, type);
    program->nodes.kept = program->nodes.count;
    parser->depth--;
    return type;
}

/* How often each keyword from void to unsigned was written. */
typedef struct {
    unsigned of[S_UNSIGNED - S_VOID + 1];
} Words;
#define WRITTEN(words, keyword) ((words)->of[(keyword)-S_VOID])

static BasicType basic_type(const Words *words) {
    static const struct {
        Symbol keyword;
        unsigned times;
        BasicType type;
    } rules[] = {{S_VOID, 1, BASIC_VOID}, {S_FLOAT, 1, BASIC_FLOAT}, {S_DOUBLE, 1, BASIC_DOUBLE},
                 {S_CHAR, 1, BASIC_CHAR}, {S_SHORT, 1, BASIC_SHORT}, {S_LONG, 2, BASIC_INT64},
                 {S_LONG, 1, BASIC_LONG}, {S_INT, 0, BASIC_INT}};
    size_t i = 0;
    while (WRITTEN(words, rules[i].keyword) < rules[i].times)
        i++;
    if (rules[i].type < BASIC_CHAR)
        return rules[i].type + (rules[i].type == BASIC_DOUBLE && WRITTEN(words, S_LONG));
    return rules[i].type + (WRITTEN(words, S_UNSIGNED) > 0);
}

static bool parse_specifier_keyword(Parser *parser, Specifiers *specifiers, Words *words) {
    Symbol symbol = ahead(parser, 0);
    if (!is_type_keyword(symbol))
        return false;
    if (symbol == S_ATTRIBUTE) {
        skip_attribute(parser, NULL);
    } else if (symbol >= S_STRUCT && symbol <= S_ENUM) {
        specifiers->type = parse_tagged(parser);
    } else if (symbol <= S_UNSIGNED) {
        parser->at++;
        WRITTEN(words, symbol)++;
        specifiers->type = &parser->program->types.basic[basic_type(words)];
    } else {
        parser->at++;
        specifiers->is_typedef |= symbol == S_TYPEDEF;
        specifiers->flags |= (symbol == S_CONST ? NODE_IS_CONST : 0) |
                             (symbol == S_STATIC ? NODE_IS_STATIC : 0) |
                             (symbol == S_EXTERN ? NODE_IS_EXTERN : 0);
    }
    return true;
}

/* Whether the next name is one that a declaration could do without. */
static bool is_decoration(const Parser *parser, bool has_type) {
    Symbol next = ahead(parser, 1);
    if (starts_line(parser, 1) || next == S_ATTRIBUTE || (!has_type && info_ahead(parser, 0)->type))
        return false;
    if (is_type_keyword(next))
        return !is_qualifier(next) || strncmp(info_ahead(parser, 0)->key, "__", 2) == 0;
    if (!is_name(info_ahead(parser, 1)))
        return has_type && next == S_STAR;
    if (has_type)
        return strncmp(info_ahead(parser, 1)->key, "__", 2) != 0;
    return info_ahead(parser, 1)->type &&
           (ahead(parser, 2) == S_STAR || is_name(info_ahead(parser, 2)));
}

Specifiers parse_specifiers(Parser *parser) {
    Program *program = parser->program;
    Specifiers specifiers = {0};
    Words words = {0};
    bool packed = false;
    while (parsing(parser)) {
        if (specifiers.type && !parser->brackets && starts_line(parser, 0) &&
            is_type_keyword(ahead(parser, 0)) &&
            parser->tokens[parser->at - 1].symbol == S_CLOSE_BRACE)
            break;
        if (parse_specifier_keyword(parser, &specifiers, &words))
            continue;
        if (!is_name(info_ahead(parser, 0)))
            break;
        if (is_decoration(parser, specifiers.type)) {
            packed |= is_packing_word(info_ahead(parser, 0)->key);
            parser->at++;
        } else if (specifiers.type) {
            break;
        } else if (!(specifiers.type = info_ahead(parser, 0)->type)) {
            specifiers.type = type_make(&program->types, TYPE_UNSEEN, NULL);
            specifiers.type->name = expect_name(parser);
        } else {
            parser->at++;
        }
    }
    if (!specifiers.type)
        parser_expected(parser, "a type");
    if (!specifiers.type)
        specifiers.type = &program->types.basic[BASIC_INT];
    if (packed && type_is_record(specifiers.type))
        specifiers.type->pack_bytes = 1;
    return specifiers;
}

static Type *parse_suffixes(Parser *parser, Type *base, Declarator *declarator) {
    Program *program = parser->program;
    if (ahead(parser, 0) == S_OPEN && (parser->brackets || !starts_line(parser, 0))) {
        declarator->parameters = parser->at;
        skip_brackets(parser);
        return type_make(&program->types, TYPE_FUNCTION, base);
    }
    if (ahead(parser, 0) != S_OPEN_SQUARE || !parser_descend(parser))
        return base;
    open_bracket(parser, S_OPEN_SQUARE);
    const Node *length = ahead(parser, 0) == S_CLOSE_SQUARE ? NULL : parse_assignment(parser);
    close_bracket(parser, S_CLOSE_SQUARE);
    Type *array = type_make(&program->types, TYPE_ARRAY, parse_suffixes(parser, base, declarator));
    array->length_node = length;
    program->nodes.kept = program->nodes.count;
    parser->depth--;
    return array;
}

static void parse_direct(Parser *parser, Declarator *declarator) {
    while (accept(parser, S_STAR)) {
        declarator->type = type_pointer_to(&parser->program->types, declarator->type);
        declarator->is_const = false;
        while (is_qualifier(ahead(parser, 0)) ||
               is_spelt(parser->program, ahead(parser, 0), "__restrict"))
            declarator->is_const |= parser->tokens[parser->at++].symbol == S_CONST;
    }
    if (ahead(parser, 0) != S_OPEN || ahead(parser, 1) != S_STAR) {
        if (is_name(info_ahead(parser, 0)))
            declarator->name = expect_name(parser);
        declarator->type = parse_suffixes(parser, declarator->type, declarator);
        return;
    }
    /* In (*name)[4], what follows the brackets applies first. */
    if (!parser_descend(parser))
        return;
    size_t inner = parser->at + 1;
    skip_brackets(parser);
    declarator->type = parse_suffixes(parser, declarator->type, declarator);
    size_t end = parser->at;
    parser->at = inner;
    parse_direct(parser, declarator);
    expect(parser, S_CLOSE);
    parser->at = MAX(parser->at, end);
    parser->depth--;
}

static bool is_trailing_attribute(const Parser *parser) {
    const char *word = info_ahead(parser, 0)->key;
    bool shouts = !word[strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")];
    return ahead(parser, 0) == S_ATTRIBUTE ||
           (is_name(info_ahead(parser, 0)) && !starts_line(parser, 0) && (shouts || *word == '_'));
}

Declarator parse_declarator(Parser *parser, const Specifiers *specifiers) {
    Declarator declarator = {specifiers->type, .is_const = specifiers->flags & NODE_IS_CONST};
    parse_direct(parser, &declarator);
    while (parsing(parser) && is_trailing_attribute(parser))
        skip_attribute(parser, NULL);
    return declarator;
}

Type *parse_type_name(Parser *parser) {
    Specifiers specifiers = parse_specifiers(parser);
    return parse_declarator(parser, &specifiers).type;
}
