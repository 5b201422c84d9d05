/* layout_cache.h: gives each line of a log its LineLayout, remembering the shapes that it has met,
 * and sorts the calls into wordings. */
#pragma once

#include "log/read/conventions.h"
#include "log/read/hash_table.h"
#include "log/read/line/formats.h"

/* Start with the first three set, and the rest zeroed. */
typedef struct {
    Formats *formats; /* Owned. */
    Ruling *ruling;   /* Borrowed. New wordings are added to it. */
    bool has_patterns;
    HashTable shapes; /* The key of a shape -> index into `layouts`, plus 1. */
    LineLayout *layouts;
    HashTable wordings; /* The key of a wording -> its index, plus 1. */
    LineLayout
        from_pattern; /* A pattern may look at the digits, so this holds for one line only. */
} Catalogue;

/* Valid until the next call. The line has at most LOG_LINE_BYTES, and lies in a buffer
 * that ends at `buffer_end`. */
const LineLayout *catalogue_layout(Catalogue *catalogue, Slice line, const char *buffer_end);
void catalogue_destroy(Catalogue *catalogue);
