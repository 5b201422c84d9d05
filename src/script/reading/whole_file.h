/* whole_file.h: reads a file that makes sense only as a whole, such as a map or a configuration. */
#pragma once

#include "script/script.h"

typedef struct {
    const char *name; /* For errors: "the map". */
    size_t max_bytes;
} FileKind;

/* Appends the file ("-" is standard input) to an stb_ds array. Text arrives as lines.h cleans it,
 * but a last line without an end is left so, since that may tell of a cut. An ELF file arrives
 * unchanged. Of any other binary file only the start is read. */
bool whole_file_read(const Script *script, const char *path, FileKind kind, char **bytes,
                     Error *error);

/* Appends bytes that come from elsewhere, under the same limit. */
bool whole_file_append(char **bytes, const char *more, size_t length, FileKind kind, Error *error);
