#include "log/read/suggest_pattern.h"

#include "base/arrays.h"
#include "log/read/line/vocabulary.h"

#define APPEND(suggestion, ...)                                                                    \
    format_append((suggestion)->text, sizeof(suggestion)->text, __VA_ARGS__)

typedef struct {
    Field field;
    const char *name;
} Capture;

static void append_literal(Suggestion *suggestion, Slice text) {
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.start[i];
        if (byte == ' ' || byte == '\t') {
            if (i == 0 || (text.start[i - 1] != ' ' && text.start[i - 1] != '\t'))
                APPEND(suggestion, "\\s*");
        } else if (byte == '\'' || byte < ' ' || byte > '~') {
            APPEND(suggestion, "\\x%02x", (uint8_t)byte);
        } else {
            APPEND(suggestion, "%s%c", strchr("\\^$.|?*+()[]{}", byte) ? "\\" : "", byte);
        }
    }
}

static const char *capture_at(const Capture *captures, size_t count, Field field) {
    for (size_t i = 0; i < count; i++)
        if (captures[i].field.length && captures[i].field.offset == field.offset)
            return captures[i].name;
    return NULL;
}

static bool is_label(const Tokens *tokens, int index) {
    return tokens->at[index].after == '=' ||
           (index + 1 < tokens->count && label_of(tokens, index + 1, NO_TOKEN) > LABEL_UNKNOWN);
}

Suggestion suggest_pattern(Slice line, const LineLayout *layout, uint16_t choice, Habits habits) {
    const LineReading *fields = layout_reading(layout, choice);
    const Capture captures[] = {
        {layout->verb, layout->meaning == SAYS_FREE ? "free" : "malloc"},
        {fields->address, habits.address_radix == 16 ? "address" : "decaddress"},
        {fields->size, habits.size_radix == 16 ? "hexsize" : "size"},
        {fields->count, "count"},
        {fields->old_address, "old"},
    };
    Tokens tokens;
    tokens_cut(line, &tokens);
    int first = tokens.count, last = NO_TOKEN;
    for (int i = 0; i < tokens.count; i++) {
        if (capture_at(captures, COUNT_OF(captures), tokens.at[i].field)) {
            first = MIN(first, i);
            last = i;
        }
    }
    /* Without a verb, the word before the first value is what sets the line apart. */
    if (!layout->verb.length && token_is(&tokens, first - 1, TOKEN_WORD))
        first--;
    Suggestion suggestion = {"--pattern '"};
    for (int i = first; i <= last; i++) {
        Field field = tokens.at[i].field;
        const char *name = capture_at(captures, COUNT_OF(captures), field);
        Slice gap = token_gap(&tokens, i);
        if (i > first && gap.length == strspn(gap.start, " "))
            APPEND(&suggestion, "%s", gap.length ? "\\s+" : "");
        else if (i > first)
            append_literal(&suggestion,
                           (Slice){line.start + field.offset - gap.length, gap.length});
        if (name)
            APPEND(&suggestion, "(?<%s>", name);
        bool fixed =
            tokens.at[i].kind == TOKEN_WORD && (name || i == first || is_label(&tokens, i));
        if (fixed)
            append_literal(&suggestion, field_text(line, field));
        else
            APPEND(&suggestion, "%s", tokens.at[i].kind <= TOKEN_NUMBER ? "\\w+" : "[\\d.:/-]+");
        APPEND(&suggestion, "%s", name ? ")" : "");
    }
    APPEND(&suggestion, "'");
    return suggestion;
}
