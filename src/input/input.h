/* input.h: turns a file, a stream or a lesson into a Script. The content decides the reader. */
#pragma once

#include "script/script.h"

typedef struct Input Input;

/* An input that the caller feeds. Applies --config and --map; `given` is copied. */
Input *input_create(const char *name, const Settings *given, Error *error);
bool input_feed(Input *input, const char *bytes, size_t length, Error *error);
/* For a stream that may go on: stops waiting for more evidence of the format, and reads what has
 * come. Replay only after this or input_finish, which settle the Facts. Later bytes may still
 * change the reader, which restarts the Script. */
bool input_flush(Input *input, Error *error);
bool input_finish(Input *input, Error *error);

/* Reads all of a file, of standard input ("-"), or of the lesson of that name. */
Input *input_load(const char *path, const Settings *given, Error *error);
/* The same from a string. */
Input *input_load_text(const char *name, const char *text, const Settings *given, Error *error);

/* Borrowed, and at the same address for the Input's whole life. */
Script *input_script(Input *input);
void input_destroy(Input *input); /* Accepts NULL. */
