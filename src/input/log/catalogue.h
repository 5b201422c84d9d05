/* catalogue.h: gives each line of a log its Layout, remembering the shapes that it has met, and
 * sorts the calls into wordings. */
#pragma once

#include "input/log/formats.h"
#include "input/log/ruling.h"
#include "input/log/table.h"

/* Start with the first three set, and the rest zeroed. */
typedef struct {
    Formats *formats; /* Owned. */
    Ruling *ruling;   /* Borrowed. New wordings are added to it. */
    bool has_patterns;
    Table shapes; /* The key of a shape -> index into `layouts`, plus 1. */
    Layout *layouts;
    Table wordings;      /* The key of a wording -> its index, plus 1. */
    Layout from_pattern; /* A pattern may look at the digits, so this holds for one line only. */
} Catalogue;

/* Valid until the next call. The line has at most LOG_LINE_BYTES, and lies in a buffer
 * that ends at `buffer_end`. */
const Layout *catalogue_layout(Catalogue *catalogue, Slice line, const char *buffer_end);
void catalogue_destroy(Catalogue *catalogue);
