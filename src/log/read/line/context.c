#include "log/read/line/context.h"

#include "base/arrays.h"

typedef struct {
    const Tokens *tokens;
    int verb;        /* NO_TOKEN where a sign stands for it. */
    int first, last; /* The tokens that the call itself takes. */
    const Guess *guess;
} Context;

static bool is_one_of(char byte, const char *bytes) {
    return byte && strchr(bytes, byte);
}

static bool belongs_to_call(const Context *context, int index) {
    const Guess *guess = context->guess;
    return index == guess->address || index == guess->size || index == guess->count ||
           index == guess->old_address;
}

static TimeStyle time_style(const Context *context, int index, int last) {
    const Tokens *tokens = context->tokens;
    const LineToken *token = &tokens->at[index];
    if (token->kind == TOKEN_CLOCK)
        return TIME_CLOCK;
    if ((token->kind != TOKEN_NUMBER && token->kind != TOKEN_REAL) ||
        belongs_to_call(context, index))
        return TIME_STYLE_COUNT;
    FieldLabel label = label_of(tokens, index, context->verb);
    if (label == LABEL_TIME)
        return TIME_LABELLED;
    if (token->kind == TOKEN_REAL)
        return TIME_SECONDS;
    Slice gap = token_gap(tokens, index);
    bool subscript = token_is(tokens, index - 1, TOKEN_WORD) && is_one_of(*gap.start, "[(") &&
                     tokens->at[index - 1].field.length > 1 && gap.length == 1;
    if (token->before == '@' && !token->prefixed && !token->lettered)
        return TIME_BARE;
    if (index > context->last || subscript)
        return TIME_STYLE_COUNT;
    if (is_one_of(token->before, "[(<{") && is_one_of(tokens->at[last].after, "])>}"))
        return TIME_BRACKETED;
    return index == 0 || label == LABEL_NONE || is_one_of(token->before, "[(") ? TIME_BARE
                                                                               : TIME_STYLE_COUNT;
}

static void find_times(const Context *context, LineLayout *layout) {
    const Tokens *tokens = context->tokens;
    for (int i = 0; i < tokens->count; i++) {
        bool has_unit = token_among(tokens, i + 1, WORDS_FOR_SECONDS) &&
                        token_gap(tokens, i + 1).length <= 1 && tokens->at[i + 1].after != '=' &&
                        !token_gap_has(tokens, i + 1, ",;|:");
        TimeStyle style = time_style(context, i, i + has_unit);
        if (style == TIME_STYLE_COUNT)
            continue;
        bool first_wins = style == TIME_BARE || style == TIME_CLOCK || i > context->last;
        bool too_short = layout->times[style].length > 2 && tokens->at[i].field.length == 1 &&
                         token_gap(tokens, i).length <= 3; /* A core's number after the time. */
        if (!layout->times[style].length || (!first_wins && !too_short))
            layout->times[style] = tokens_span(tokens, i, i + has_unit);
    }
}

/* The last token of a name that may have several words, such as "Tmr Svc" or "http-2". */
static int name_end(const Context *context, int first, const char *joints) {
    const Tokens *tokens = context->tokens;
    int last = first;
    while (last + 1 < tokens->count && last + 1 != context->verb &&
           !belongs_to_call(context, last + 1) && token_gap(tokens, last + 1).length == 1 &&
           token_gap_has(tokens, last + 1, joints))
        last++;
    return last;
}

static bool is_file_name(const Tokens *tokens, int index) {
    return tokens->at[index].after == '.' && token_among(tokens, index + 1, "c h cc cpp");
}

/* A name such as "adc1" can pass for hex. */
static bool may_be_name(const Context *context, int index) {
    const Tokens *tokens = context->tokens;
    return index >= 0 && index < tokens->count && !belongs_to_call(context, index) &&
           (uint8_t)*token_text(tokens, index).start > '9' && index != context->verb;
}

static bool is_somebody(const Context *context, int first, int last) {
    const Tokens *tokens = context->tokens;
    return may_be_name(context, first) && !is_file_name(tokens, first) &&
           !(first == last &&
             (token_among(tokens, first, WORDS_FOR_NOBODY) || verb_at(tokens, first).weight >= 6));
}

static Field labelled_owner(const Context *context, int index) {
    const Tokens *tokens = context->tokens;
    const LineToken *token = &tokens->at[index];
    if (label_of(tokens, index, context->verb) != LABEL_OWNER || belongs_to_call(context, index) ||
        index == context->verb || token_among(tokens, index, "task thread"))
        return (Field){0};
    /* "rx_task malloc" and "<main task> ..." are names, not labels. */
    bool assigned = token_gap_has(tokens, index, "=:\"'[(<");
    if (!assigned && !token_among(tokens, index - 1, "task thread owner by"))
        return (Field){0};
    if (token_among(tokens, index - 1, "by") && token->kind != TOKEN_WORD)
        return (Field){0};
    int last = name_end(context, index, " -./#");
    if (is_one_of(token->before, "\"'[(<"))
        return tokens_span(tokens, index, last);
    /* Without quotes, the name ends where the next label begins. */
    for (int i = index + 2; i <= last + 1 && i < tokens->count; i++)
        if (token_gap_has(tokens, i, "=") || (!token_is(tokens, i, TOKEN_WORD) &&
                                              label_of(tokens, i, context->verb) > LABEL_UNKNOWN))
            last = i - 2;
    return tokens_span(tokens, index, last);
}

/* "queue_init: 57", "wifi_scan,218" and "open()". */
static bool is_function(const Context *context, int index) {
    const Tokens *tokens = context->tokens;
    if (!is_somebody(context, index, index) || token_gap_has(tokens, index, "."))
        return false;
    if (strncmp(token_text(tokens, index).start + tokens->at[index].field.length, "()", 2) == 0)
        return true;
    return is_one_of(tokens->at[index].after, ":,") && token_is(tokens, index + 1, TOKEN_NUMBER) &&
           !belongs_to_call(context, index + 1) && !tokens->at[index + 1].prefixed &&
           (index < context->first || index < context->last || token_gap_has(tokens, index, "|")) &&
           label_of(tokens, index + 1, context->verb) <= LABEL_UNKNOWN;
}

static Field leading_owner(const Context *context) {
    const Tokens *tokens = context->tokens;
    /* A kernel tracer starts its lines with task-pid. */
    if (may_be_name(context, 0) && tokens->at[0].after == '-' && context->first > 3 &&
        token_is(tokens, 1, TOKEN_NUMBER) && tokens->at[1].after == '[')
        return tokens->at[0].field;
    int last = context->first - 1;
    while (last >= 0 && last > context->first - 4 && !is_somebody(context, last, last))
        last--;
    if (!is_somebody(context, last, last))
        return (Field){0};
    int first = last;
    while (first > last - 2 && is_somebody(context, first - 1, first - 1) &&
           name_end(context, first - 1, " -") >= first)
        first--;
    return tokens_span(tokens, first, name_end(context, last, "-"));
}

/* A column between the verb and the values. */
static Field column_owner(const Context *context) {
    const Tokens *tokens = context->tokens;
    for (int i = context->verb == NO_TOKEN ? context->first : context->verb + 1; i < context->last;
         i++) {
        int last = name_end(context, i, " -");
        if (is_one_of(tokens->at[i].before, ",;|") &&
            tokens->at[last].after == tokens->at[i].before && is_somebody(context, i, last))
            return tokens_span(tokens, i, last);
    }
    return (Field){0};
}

static Field trailing_owner(const Context *context) {
    const Tokens *tokens = context->tokens;
    int first = context->last + 1;
    first += token_among(tokens, first, WORDS_FOR_BYTES);
    first += token_is(tokens, first, TOKEN_NUMBER) && !may_be_name(context, first);
    first += token_among(tokens, first, "in from for");
    if (!may_be_name(context, first))
        return (Field){0};
    int last = name_end(context, first, " -");
    bool ends_line = last == tokens->count - 1 && may_be_name(context, last) && last - first < 3;
    return ends_line && is_somebody(context, first, last) ? tokens_span(tokens, first, last)
                                                          : (Field){0};
}

/* Anything may stand between < and >, where `first` is the first token after the <. */
static Field angled_owner(const Context *context, int first) {
    enum { LONGEST_NAME = 64 };
    const Tokens *tokens = context->tokens;
    Slice gap = token_gap(tokens, first);
    const char *start = (const char *)memrchr(gap.start, '<', gap.length) + 1;
    size_t length = strcspn(start, "<>");
    if (start[length] != '>' || length > LONGEST_NAME)
        return (Field){0};
    bool has_word = false;
    int last = first;
    for (; last < tokens->count && token_text(tokens, last).start < start + length; last++) {
        if (last == context->verb || belongs_to_call(context, last))
            return (Field){0};
        has_word |= may_be_name(context, last) || token_is(tokens, last, TOKEN_WORD);
    }
    if (!has_word ||
        (last == first + 1 && token_among(tokens, first, "inf dbg wrn err void info debug")))
        return (Field){0};
    /* Padding is no part of the name. */
    size_t padding = strspn(start, " ");
    while (start[length - 1] == ' ')
        length--;
    return (Field){(uint16_t)(start + padding - tokens->text), (uint16_t)(length - padding)};
}

static void offer_owner(const Context *context, int index, Field name, Field *owner) {
    if (name.length && (!owner->length || index <= context->last))
        *owner = name;
}

static void find_owners(const Context *context, LineLayout *layout) {
    const Tokens *tokens = context->tokens;
    for (int i = 0; i < tokens->count; i++) {
        offer_owner(context, i, labelled_owner(context, i), &layout->owners[OWNER_LABELLED]);
        if (is_file_name(tokens, i) && may_be_name(context, i) &&
            !layout->owners[OWNER_FUNCTION].length)
            layout->owners[OWNER_FUNCTION] = tokens_span(tokens, i, i + 1);
        if (is_function(context, i))
            offer_owner(context, i, tokens->at[i].field, &layout->owners[OWNER_FUNCTION]);
        const LineToken *token = &tokens->at[i];
        int last = name_end(context, i, " -./#");
        bool after_time = i > 0 && tokens->at[i - 1].kind != TOKEN_WORD &&
                          is_one_of(tokens->at[i - 1].before, "[(");
        if (token_gap_has(tokens, i, "<"))
            offer_owner(context, i, angled_owner(context, i), &layout->owners[OWNER_ANGLED]);
        if ((is_one_of(token->before, "[({") || after_time) &&
            is_one_of(tokens->at[last].after, "])}") && is_somebody(context, i, last) &&
            (last == i || label_of(tokens, i + 1, context->verb) <= LABEL_UNKNOWN))
            offer_owner(context, i, tokens_span(tokens, i, last), &layout->owners[OWNER_BRACKETED]);
    }
    layout->owners[OWNER_LEADING] = leading_owner(context);
    layout->owners[OWNER_COLUMN] = column_owner(context);
    layout->owners[OWNER_TRAILING] = trailing_owner(context);
}

void context_find(const Clause *clause, LineLayout *layout) {
    const Guess *guess = &clause->guesses[0];
    bool has_verb = verb_at(clause->tokens, clause->verb).meaning != SAYS_NOTHING;
    Context context = {clause->tokens, has_verb ? clause->verb : NO_TOKEN, clause->verb + !has_verb,
                       clause->verb, guess};
    for (int i = 0; i < clause->tokens->count; i++) {
        if (belongs_to_call(&context, i)) {
            context.first = MIN(context.first, i);
            context.last = MAX(context.last, i);
        }
    }
    find_times(&context, layout);
    find_owners(&context, layout);
}
