/* reading.h: gives text to the front door of input, as a file or as a stream would. */
#pragma once

#include "input/input.h"

/* `flags` holds settings as NAME=VALUE, one a line; it may be NULL. */
Input *reading_start(const char *flags, Error *error);
/* Feeds the bytes in pieces, flushing after each, and finishes. NULL on an error. */
Input *reading_try(const char *bytes, size_t length, size_t piece_bytes, const char *flags,
                   Error *error);

/* These two fail the test if the outcome is the other one. */
Input *reading_ok(const char *text, const char *flags);
Error reading_error(const char *text, const char *flags);

typedef struct {
    char text[4096];
} Digest;

/* The calls in brief: "+100:24" allocates 24 bytes at 0x100, and "-100" frees them. A size that is
 * unknown is ?. A free that has no target ends in ?, and one that the log lacks in !. The free that
 * follows a failure is left out. */
Digest reading_calls(Input *input);
Digest reading_notes(Input *input);
/* Reads the text, and compares its calls with such a digest. */
void assert_calls(const char *text, const char *flags, const char *expected);
