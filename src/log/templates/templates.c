#include "log/templates/templates.h"

#include "base/arrays.h"
#include "log/line/shape.h"

enum { MAX_SHAPES = 1 << 15, MAX_FORMS = 1 << 11, MAX_TEMPLATES = 1 << 13 };

bool catalogue_init(Catalogue *catalogue, const Settings *settings, Error *error) {
    *catalogue = (Catalogue){.formats = formats_create(settings, error),
                             .has_expressions = settings_given(settings, SETTING_PATTERN) ||
                                                settings_given(settings, SETTING_IGNORE)};
    if (!catalogue->formats)
        return false;
    for (int i = 0; i < FIRST_OWN_LAYOUT; i++)
        arrput(catalogue->layouts, (LineLayout){0});
    arrput(catalogue->forms, (CallForm){0});
    arrput(catalogue->templates, (Template){0});
    return true;
}

void catalogue_destroy(Catalogue *catalogue) {
    formats_destroy(catalogue->formats);
    vocabulary_clear(&catalogue->vocabulary);
    table_clear(&catalogue->shapes);
    table_clear(&catalogue->form_places);
    table_clear(&catalogue->template_places);
    arrfree(catalogue->layouts);
    arrfree(catalogue->forms);
    arrfree(catalogue->templates);
    for (size_t i = 0; i < COUNT_OF(catalogue->hex_dumps); i++)
        free((char *)catalogue->hex_dumps[i].start.start);
}

void catalogue_trim(Catalogue *catalogue, size_t kept_layouts) {
    kept_layouts = MAX(kept_layouts, FIRST_OWN_LAYOUT);
    if (catalogue->shapes.count < 2 * MAX_SHAPES &&
        arrlenu(catalogue->layouts) < kept_layouts + MAX_SHAPES)
        return;
    arrsetlen(catalogue->layouts, kept_layouts);
    table_clear(&catalogue->shapes);
}

/* Past the limit, forms are told apart only by what they may mean. */
static uint32_t form_of(Catalogue *catalogue, const Clause *clause) {
    bool crowded = arrlen(catalogue->forms) >= (clause->looks < LOOKS_PLAIN ? 1 : 2) * MAX_FORMS;
    uint64_t key = clause->form_key + UINT64_C(0x10000);
    if (crowded && !table_get(&catalogue->form_places, key))
        key = 1U + (clause->meaning << 4 | clause->looks);
    uint32_t *place = table_at(&catalogue->form_places, key);
    if (!*place) {
        *place = (uint32_t)arrlenu(catalogue->forms);
        uint32_t first = 1;
        while (first < *place && (catalogue->forms[first].first.verb_key != clause->verb_key ||
                                  catalogue->forms[first].first.meaning != clause->meaning))
            first++;
        arrput(catalogue->forms, ((CallForm){*clause, .first_with_verb = first}));
    }
    return *place;
}

/* Where no group names the call: its group `call`, then its own words, then which values it has. */
static LineMeaning meaning_of_pattern(const Tokens *tokens, const LineLayout *layout) {
    const CallFields *fields = &layout->known.fields;
    LineMeaning named = SAYS_NOTHING;
    if (!fields->verb.length && layout->clause_count && layout->clauses[0].looks >= LOOKS_TERSE)
        named = layout->clauses[0].meaning;
    if (fields->verb.length == 1 && is_one_of(tokens->text[fields->verb.offset], "+-"))
        named = tokens->text[fields->verb.offset] == '+' ? SAYS_ALLOCATE : SAYS_FREE;
    for (int i = 0; i < tokens->count; i++)
        if (field_end(tokens->at[i].field) - fields->verb.offset - 1U < fields->verb.length &&
            tokens->at[i].word.meaning)
            named = verb_at(tokens, i) ? verb_at(tokens, i) : tokens->at[i].word.meaning;
    if (!fields->size.length)
        return named == SAYS_ALLOCATE && fields->verb.length ? SAYS_PUZZLE : SAYS_FREE;
    return named == SAYS_FREE ? SAYS_FREE : SAYS_ALLOCATE;
}

static void remember_hex_dump(Catalogue *catalogue, Slice line, size_t length) {
    HexDump *kept =
        &catalogue->hex_dumps[catalogue->hex_dump_count++ % COUNT_OF(catalogue->hex_dumps)];
    free((char *)kept->start.start);
    *kept = (HexDump){{memory_copy_text(line.start, length), length}, line.length};
}

/* Sets *holds_for_shape to whether other lines of the shape are sure to be like this one. */
static uint32_t analyse(Catalogue *catalogue, Slice line, const KnownLine *pattern,
                        bool *holds_for_shape) {
    Tokens tokens;
    tokens_cut(line, &catalogue->vocabulary, catalogue->rules, &tokens);
    LineLayout layout = {.known = pattern ? *pattern : formats_match(catalogue->formats, line),
                         .remark = remark_find(&tokens)};
    layout.clause_count = (uint8_t)clauses_find(&tokens, layout.clauses);
    *holds_for_shape = layout.known.meaning != SAYS_PUZZLE;
    if (pattern && !pattern->meaning)
        layout.known.meaning = meaning_of_pattern(&tokens, &layout);
    if (!layout.known.format && !layout.clause_count && layout.remark.meaning <= SAYS_BOOT) {
        if (tokens.dump_end)
            remember_hex_dump(catalogue, line, tokens.dump_end);
        *holds_for_shape = !tokens.dump_end;
        return layout.remark.meaning == SAYS_BOOT ? LAYOUT_BOOT : LAYOUT_CHATTER;
    }
    for (size_t i = 0; i < layout.clause_count; i++)
        layout.forms[i] = form_of(catalogue, &layout.clauses[i]);
    arrput(catalogue->layouts, layout);
    return (uint32_t)arrlenu(catalogue->layouts) - 1;
}

static uint32_t look_up(Catalogue *catalogue, Slice line, uint64_t key, const KnownLine *pattern) {
    uint32_t layout = table_get(&catalogue->shapes, key);
    if (layout)
        return layout;
    bool holds_for_shape = false;
    layout = analyse(catalogue, line, pattern, &holds_for_shape);
    if (holds_for_shape)
        *table_at(&catalogue->shapes, key) = layout;
    return layout;
}

uint32_t catalogue_layout(Catalogue *catalogue, Slice line, const char *buffer_end) {
    KnownLine pattern;
    if (catalogue->has_expressions && formats_ignore(catalogue->formats, line))
        return LAYOUT_IGNORED;
    if (catalogue->has_expressions && formats_match_pattern(catalogue->formats, line, &pattern)) {
        uint64_t key = text_key((Slice){(const char *)&pattern.fields, sizeof pattern.fields});
        key = table_mix(table_mix(key, pattern.meaning << 8 | pattern.row),
                        shape_key(line, buffer_end));
        return look_up(catalogue, line,
                       table_mix(key, text_key(field_text(line, pattern.fields.verb))) | 1,
                       &pattern);
    }
    for (size_t i = 0; i < MIN(catalogue->hex_dump_count, COUNT_OF(catalogue->hex_dumps)); i++)
        if (line.length <= catalogue->hex_dumps[i].line_length &&
            shape_starts_like(line, catalogue->hex_dumps[i].start))
            return LAYOUT_CHATTER;
    return look_up(catalogue, line, shape_key(line, buffer_end), NULL);
}

/* A garbled line or two do not make a word stand alone. */
static bool stands_alone(const Catalogue *catalogue, const CallForm *form) {
    return form->certain_lines * 10 > form->possible_lines &&
           rule_on(catalogue->rules, RULE_WORD_THAT_STANDS_ALONE);
}

static bool is_on_both_kinds(const Catalogue *catalogue, const CallForm *form) {
    const uint32_t *rivals = catalogue->forms[form->first_with_verb].rivals;
    return MIN(rivals[0], rivals[1]) * 4 > rivals[0] + rivals[1] &&
           rule_on(catalogue->rules, RULE_WORD_ON_BOTH_KINDS);
}

/* Whether the first is to be taken for the call rather than the second, which ranks higher. */
static bool overrules(const Catalogue *catalogue, const LineLayout *layout, size_t one,
                      size_t other) {
    const Clause *clause = &layout->clauses[one];
    const CallForm *form = &catalogue->forms[layout->forms[one]];
    const CallForm *rival = &catalogue->forms[layout->forms[other]];
    if (clause->looks < LOOKS_TERSE ||
        (clause->meaning == SAYS_FREE && clause->width < layout->clauses[other].width))
        return false;
    if (!clause->may_be_tag && !stands_alone(catalogue, rival) &&
        rule_on(catalogue->rules, RULE_TAG_ON_OTHER_LINES) &&
        catalogue->forms[rival->first_with_verb].tag_lines * 3 > rival->possible_lines)
        return true;
    if (stands_alone(catalogue, form) != stands_alone(catalogue, rival))
        return stands_alone(catalogue, form) && form->certain_lines * 2 > rival->possible_lines;
    return is_on_both_kinds(catalogue, rival) && !is_on_both_kinds(catalogue, form) &&
           !stands_alone(catalogue, rival);
}

void catalogue_choose_clause(Catalogue *catalogue, LineLayout *layout) {
    layout->clause = 0;
    for (uint8_t i = 1; i < layout->clause_count; i++)
        layout->clause = overrules(catalogue, layout, i, layout->clause) ? i : layout->clause;
    const Clause *clause = &layout->clauses[layout->clause];
    Template template = {layout->forms[layout->clause], clause->prefix_key,
                         .word_count = clause->word_count};
    uint64_t key = (uint64_t) template.form << 32;
    if (arrlen(catalogue->templates) < MAX_TEMPLATES ||
        table_get(&catalogue->template_places, key | template.prefix_key))
        key |= template.prefix_key;
    uint32_t *place = table_at(&catalogue->template_places, key);
    if (!*place) {
        *place = (uint32_t)arrlenu(catalogue->templates);
        arrput(catalogue->templates, template);
    }
    layout->template = *place;
}

static Field column_field(const Clause *clause, int column) {
    return column == NO_COLUMN ? (Field){0} : clause->columns[column].field;
}

CallFields clause_fields(const Clause *clause, Columns columns) {
    CallFields fields = {clause->verb,
                         column_field(clause, columns.address),
                         column_field(clause, columns.size),
                         column_field(clause, columns.count),
                         column_field(clause, columns.old_address),
                         columns.address_radix,
                         columns.size_radix};
    if (fields.address.length && clause->columns[columns.address].certainly_hex)
        fields.address_radix = 16;
    if (fields.size.length && clause->columns[columns.size].certainly_hex)
        fields.size_radix = 16;
    if ((clause->meaning != SAYS_FREE && !fields.size.length) ||
        (clause->meaning == SAYS_REALLOC && !fields.old_address.length))
        fields.address = (Field){0};
    return fields;
}
