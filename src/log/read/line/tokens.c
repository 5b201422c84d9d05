#include "log/read/line/tokens.h"

#include "base/arrays.h"

#include <ctype.h>

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdef"

static bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static bool is_letter(char byte) {
    return (byte >= 'a' && byte <= 'z') || byte == '_';
}

static bool is_foreign(char byte) {
    return (uint8_t)byte >= 0x80;
}

static void copy_plainly(Slice line, char *text) {
    bool in_escape = false, in_code = false;
    for (size_t i = 0; i < line.length; i++) {
        uint8_t byte = (uint8_t)line.start[i];
        in_escape |= byte == '\033';
        /* A macro may print its argument's text between backticks. */
        if (byte == '`')
            in_code = !in_code && memchr(line.start + i + 1, '`', line.length - i - 1);
        text[i] = (char)(in_escape || in_code || byte < ' ' ? ' ' : tolower(byte));
        in_escape &= !isalpha(byte);
    }
    text[line.length] = '\0';
}

static size_t word_length(const char *at) {
    size_t length = 0;
    if (is_foreign(*at))
        while (is_foreign(at[length]))
            length++;
    else
        while (is_letter(at[length]) || is_digit(at[length]))
            length++;
    return length;
}

static bool matches_word(Slice text, const char *word, size_t length) {
    bool open_start = word[0] == '*', open_end = word[length - 1] == '*';
    word += open_start;
    length -= (size_t)open_start + open_end;
    if (text.length < length || (!open_start && !open_end && text.length != length))
        return false;
    if (open_start && open_end)
        return memmem(text.start, text.length, word, length) != NULL;
    return memcmp(text.start + (open_start ? text.length - length : 0), word, length) == 0;
}

static bool among(Slice text, const char *words) {
    while (*words) {
        const char *end = strchrnul(words, ' ');
        if (matches_word(text, words, (size_t)(end - words)))
            return true;
        words = end + (*end != '\0');
    }
    return false;
}

/* Digits joined by points, colons or dashes. Returns 0 for a plain number. */
static size_t cut_compound(const char *at, LineToken *token) {
    size_t length = strspn(at, DIGITS), first_length = length;
    char joint = at[length];
    if (!joint || !strchr(".:-/", joint))
        return 0;
    int parts = 1;
    size_t longest = 0;
    for (; at[length] == joint && is_digit(at[length + 1]); parts++) {
        size_t part = strspn(at + length + 1, DIGITS);
        longest = parts < 3 ? MAX(longest, part) : longest;
        length += 1 + part;
    }
    bool clock = joint == ':' && parts > 1 && first_length <= 4 && longest == 2 &&
                 (parts > 2 || (at[length] == '.' && is_digit(at[length + 1])));
    if (clock) {
        /* The fraction, perhaps in groups of three; after a comma only those can be told from the
         * next column of a table. */
        while ((at[length] == '.' && is_digit(at[length + 1])) ||
               (at[length] == ',' && strspn(at + length + 1, DIGITS) == 3))
            length += 1 + strspn(at + length + 1, DIGITS);
    } else if (parts < (joint == '.' ? 2 : 3) || joint == ':') {
        return 0;
    }
    token->kind = clock ? TOKEN_CLOCK : parts == 2 ? TOKEN_REAL : TOKEN_OTHER;
    return length;
}

/* "1,024 bytes". Without the unit, the comma is taken to part two numbers. */
static size_t grouped_length(const char *at) {
    size_t first = strspn(at, DIGITS), length = first;
    while (at[length] == ',' && strspn(at + length + 1, DIGITS) == 3)
        length += 4;
    return first <= 3 && length > first && strncmp(at + length, " byte", 5) == 0 ? length : 0;
}

/* Returns 0 if this is no number after all. */
static size_t cut_number(const char *at, LineToken *token) {
    size_t prefix = at[0] == '0' && at[1] == 'x' ? 2 : 0;
    size_t digits = strspn(at + prefix, HEX_DIGITS), decimals = strspn(at + prefix, DIGITS);
    const char *rest = at + prefix + digits;
    Slice suffix = {rest, is_foreign(*rest) ? 0 : word_length(rest)};
    bool hex_suffix = among(suffix, "h");
    if (!prefix && suffix.length && !hex_suffix) {
        digits = decimals;
        suffix = (Slice){at + digits, word_length(at + digits)};
    }
    if (suffix.length && !hex_suffix &&
        !among(suffix, prefix ? "u ul" : "u ul byte* x* s ms us ns sec tick*"))
        return 0;
    if (!digits || digits > 20)
        return 0;
    token->kind = TOKEN_NUMBER;
    token->digit_count = (uint8_t)digits;
    token->prefixed = prefix > 0;
    token->lettered = decimals < digits;
    token->zero = strspn(at + prefix, "0") >= digits;
    token->certainly_hex = hex_suffix || token->before == '$';
    return MAX(prefix + digits, grouped_length(at));
}

/* Hex without 0x may start with a letter, as in d0004b08, or be all letters where a value is due.
 */
static bool word_is_hex(const Tokens *tokens, const char *at, size_t length,
                        const LineToken *token) {
    if (strspn(at, HEX_DIGITS) != length - (length > 1 && at[length - 1] == 'h'))
        return false;
    if (strcspn(at, DIGITS) < length)
        return length >= 4 || token->after != '=';
    int previous = tokens->count - 1;
    bool after_bare_address = token_is(tokens, previous, TOKEN_NUMBER) &&
                              !tokens->at[previous].prefixed &&
                              tokens->at[previous].digit_count >= 6;
    bool value_is_due = token_among(tokens, previous, "*size len sz") ||
                        (after_bare_address && !at[length + strspn(at + length, " ")]);
    return value_is_due && length <= 4 && token->after != '=' && token->after != ':';
}

static size_t cut_token(const Tokens *tokens, const char *at, LineToken *token) {
    size_t length = 0;
    if (is_digit(*at) && ((length = cut_compound(at, token)) || (length = cut_number(at, token))))
        return length;
    /* The x of 4x24 and the T of 2031-05-04T12:00:00 stand alone. */
    length = (at[0] == 't' || at[0] == 'x') && is_digit(at[1]) && is_digit(token->before)
                 ? 1
                 : word_length(at);
    token->after = at[length];
    if (among((Slice){at, length}, "null nil nullptr"))
        *token = (LineToken){TOKEN_NUMBER, .before = token->before, .prefixed = true, .zero = true};
    else if (word_is_hex(tokens, at, length, token))
        return MAX(cut_number(at, token), length - 1);
    return length;
}

void tokens_cut(Slice line, Tokens *tokens) {
    copy_plainly(line, tokens->text);
    tokens->count = 0;
    char before = 0;
    for (const char *text = tokens->text, *at = text; *at;) {
        size_t length = 1;
        if (is_letter(*at) || is_digit(*at) || is_foreign(*at)) {
            LineToken token = {.before = before};
            length = cut_token(tokens, at, &token);
            token.field = (Field){(uint16_t)(at - text), (uint16_t)length};
            token.after = at[length + strspn(at + length, " ")];
            if (token.kind == TOKEN_NUMBER && at - text > 1 && at[-1] == '-' && at[-2] == '=')
                token.kind = TOKEN_OTHER;
            if (tokens->count == MAX_TOKENS) {
                tokens->count /= 2;
                memcpy(tokens->at, tokens->at + MAX_TOKENS / 2, sizeof tokens->at / 2);
            }
            tokens->at[tokens->count++] = token;
        }
        at += length;
        if (at[-1] != ' ')
            before = at[-1];
    }
}

Slice token_text(const Tokens *tokens, int index) {
    return field_text((Slice){tokens->text, sizeof tokens->text}, tokens->at[index].field);
}

Slice token_gap(const Tokens *tokens, int index) {
    Field previous = index ? tokens->at[index - 1].field : (Field){0};
    size_t from = (size_t)previous.offset + previous.length;
    return (Slice){tokens->text + from, tokens->at[index].field.offset - from};
}

bool token_gap_has(const Tokens *tokens, int index, const char *bytes) {
    Slice gap = token_gap(tokens, index);
    for (size_t i = 0; i < gap.length; i++)
        if (strchr(bytes, gap.start[i]))
            return true;
    return false;
}

bool token_is(const Tokens *tokens, int index, TokenKind kind) {
    return index >= 0 && index < tokens->count && tokens->at[index].kind == kind;
}

bool token_among(const Tokens *tokens, int index, const char *words) {
    return token_is(tokens, index, TOKEN_WORD) && among(token_text(tokens, index), words);
}

Field tokens_span(const Tokens *tokens, int first, int last) {
    Field from = tokens->at[first].field, to = tokens->at[last].field;
    return (Field){from.offset, (uint16_t)(to.offset + to.length - from.offset)};
}
