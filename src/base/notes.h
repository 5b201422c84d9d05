/* notes.h: a list of remarks for standard error: an stb_ds array of strings that it owns. */
#pragma once

#include "base/text/format.h"

/* Does nothing if the same note is there. */
void notes_add(char ***notes, const char *format, ...) PRINTF_LIKE(2);
void notes_print(char *const *notes, size_t first);
void notes_destroy(char ***notes); /* Leaves it empty. */
