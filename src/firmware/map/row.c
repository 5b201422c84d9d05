#include "firmware/map/row.h"

#include <ctype.h>
#include <string.h>

static bool is_blank(char character) {
    return character == ' ' || (character >= '\t' && character <= '\r');
}

MapRows rows_of(const char *text, size_t length) {
    return (MapRows){text, text + length};
}

static void split(MapRow *row) {
    const char *at = row->all.text, *end = at + row->all.length;
    memset(row->words, 0, sizeof row->words);
    for (row->count = 0; at < end && row->count < MAX_ROW_WORDS; row->count++) {
        const char *start = at;
        while (at < end && !is_blank(*at))
            at++;
        row->words[row->count] = (Word){start, (size_t)(at - start)};
        while (at < end && is_blank(*at))
            at++;
    }
}

bool rows_next(MapRows *rows, MapRow *row) {
    while (rows->at < rows->end) {
        const char *line = rows->at, *start = line;
        const char *end = memchr(line, '\n', (size_t)(rows->end - line));
        rows->at = end ? end + 1 : rows->end;
        end = rows->at;
        while (start < end && is_blank(*start))
            start++;
        while (start < end && is_blank(end[-1]))
            end--;
        if (start < end) {
            row->all = (Word){start, (size_t)(end - start)};
            row->indent = (size_t)(start - line);
            split(row);
            return true;
        }
    }
    return false;
}

void rows_join(MapRows *rows, MapRow *row) {
    MapRow next;
    if (!rows_next(rows, &next))
        return;
    row->all.length = (size_t)(next.all.text + next.all.length - row->all.text);
    split(row);
}

void rows_unwrap(MapRows *rows, MapRow *row) {
    const char *next = rows->at;
    while (next < rows->end && is_blank(*next))
        next++;
    if (row->count == 1 && word_starts((Word){next, (size_t)(rows->end - next)}, "0x"))
        rows_join(rows, row);
}

Word row_rest(const MapRow *row, size_t first) {
    if (first >= row->count)
        return word_of("");
    const char *start = row->words[first].text;
    return (Word){start, (size_t)(row->all.text + row->all.length - start)};
}

Word word_of(const char *text) {
    return (Word){text, strlen(text)};
}

bool word_is(Word word, const char *text) {
    return word.length == strlen(text) && word_starts(word, text);
}

bool word_starts(Word word, const char *text) {
    size_t length = strlen(text);
    return word.length && word.length >= length && memcmp(word.text, text, length) == 0;
}

static const char *find(Word word, const char *text) {
    for (; word.length; word.text++, word.length--)
        if (*word.text == *text && word_starts(word, text))
            return word.text;
    return NULL;
}

bool word_has(Word word, const char *text) {
    return find(word, text);
}

Word word_after(Word word, const char *text) {
    const char *found = find(word, text);
    if (!found)
        return word_of("");
    found += strlen(text);
    return (Word){found, (size_t)(word.text + word.length - found)};
}

Word word_until(Word word, const char *characters) {
    size_t length = 0;
    while (length < word.length && !strchr(characters, word.text[length]))
        length++;
    return (Word){word.text, length};
}

Word word_basename(Word word) {
    size_t start = word.length;
    while (start && word.text[start - 1] != '/' && word.text[start - 1] != '\\')
        start--;
    return start ? (Word){word.text + start, word.length - start} : word;
}

static bool read_digits(Word word, size_t first, unsigned base, const char *separators,
                        uint64_t *value) {
    uint64_t number = 0;
    size_t at = first;
    for (; at < word.length; at++) {
        int character = tolower((unsigned char)word.text[at]);
        if (base == 16 ? isxdigit(character) : isdigit(character)) {
            unsigned digit =
                (unsigned)(isdigit(character) ? character - '0' : character - 'a' + 10);
            if (number > (UINT64_MAX - digit) / base)
                return false;
            number = number * base + digit;
        } else if (at == first || !strchr(separators, character)) {
            break;
        }
    }
    if (at > first)
        *value = number;
    return at > first;
}

bool word_hex(Word word, uint64_t *value) {
    return word_starts(word, "0x") && read_digits(word, 2, 16, "'", value);
}

bool word_decimal(Word word, uint64_t *value) {
    return read_digits(word, 0, 10, "' ", value);
}
