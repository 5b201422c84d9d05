/* row.h: a map's text as rows of words. Nothing is copied. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *text;
    size_t length;
} Word;

enum { MAX_ROW_WORDS = 16 };

typedef struct {
    const char *at, *end;
} MapRows;

typedef struct {
    Word all;      /* Without the white space around it. */
    size_t indent; /* The bytes of white space before it. */
    size_t count;
    Word words[MAX_ROW_WORDS]; /* Those past `count` are empty. */
} MapRow;

MapRows rows_of(const char *text, size_t length);
/* The next row that is not blank; false at the end. */
bool rows_next(MapRows *rows, MapRow *row);
/* Makes `row` and the next one a single row. */
void rows_join(MapRows *rows, MapRow *row);
/* Linkers give a long name a row of its own. If `row` is such a name and the next row goes on with
 * an address, reads that one too and makes them one. */
void rows_unwrap(MapRows *rows, MapRow *row);
/* From the start of one word to the end of the row. */
Word row_rest(const MapRow *row, size_t first);

Word word_of(const char *text);
bool word_is(Word word, const char *text);
bool word_starts(Word word, const char *text);
bool word_has(Word word, const char *text);
/* What follows the first `text` in the word; empty if there is none. */
Word word_after(Word word, const char *text);
/* What comes before the first of these characters. */
Word word_until(Word word, const char *characters);
/* What follows the last / or \. */
Word word_basename(Word word);

/* Whether the word starts with 0x and digits, which may be grouped by '. */
bool word_hex(Word word, uint64_t *value);
/* Whether it starts with decimal digits, which may be grouped by ' or spaces. */
bool word_decimal(Word word, uint64_t *value);
