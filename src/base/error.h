/* error.h: what went wrong with the user's input or files, and where. Shown as
 *
 *     demo.heap:7:6: error: no block is named "bufer"
 *         free(bufer);
 *              ^
 *     hint: did you mean "buffer"?
 *
 * Every function that fills an Error returns false, so that a caller can return its result. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#define PRINTF_LIKE(position) __attribute__((format(C99_PRINTF, position, (position) + 1)))

typedef struct {
    bool usage;            /* The command line is at fault, not the input. */
    char file[512];        /* Empty when no file is involved. */
    unsigned line, column; /* Counted from 1, columns in characters; 0 when there is none. */
    char quote[400];       /* The line at fault, or the part of it around the column. */
    unsigned caret;        /* Terminal cells before the fault in `quote`. */
    char message[512];
    char hint[512]; /* What to try next; may be empty. */
} Error;

/* These two start afresh. */
bool error_set(Error *error, const char *format, ...) PRINTF_LIKE(2);
bool error_usage(Error *error, const char *format, ...) PRINTF_LIKE(2);

/* These add to an error that is set. */
bool error_hint(Error *error, const char *format, ...) PRINTF_LIKE(2);
bool error_place(Error *error, const char *file, unsigned line);
/* Sets the column and the quote from the line's bytes and the fault's offset in them. */
bool error_quote(Error *error, const char *line, size_t length, size_t offset);

/* Writes the error, with anything that a terminal would act on made harmless. */
void error_print(const Error *error, FILE *stream);
