/* reader.h: what the reader of each kind of input offers. A file is a stream that has ended. */
#pragma once

#include "script/script.h"

typedef struct {
    const char *name; /* For --from. */
    bool binary;
    /* Sets script->kind. The reader borrows the script until it is destroyed. */
    void *(*create)(Script *script, Error *error);
    /* A text reader gets whole lines, each ending in \n alone, with no BOM; they are UTF-8 but for
     * stray bytes. A binary reader gets the bytes as they come. */
    bool (*feed)(void *reader, const char *bytes, size_t length, Error *error);
    bool (*finish)(void *reader, Error *error);
    void (*destroy)(void *reader);
} Reader;

extern const Reader scenario_reader, log_reader, dump_reader, map_reader, elf_reader;
