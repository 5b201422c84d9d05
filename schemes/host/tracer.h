/* tracer.h: writes the trace (docs/host.md). Each line leaves whole and at once. */
#pragma once

#include "schemes/scheme.h"

#include <stdio.h>

enum { OWNER_CAPACITY = 64 };

typedef struct {
    FILE *stream; /* NULL before it is opened, and after a write has failed. */
    bool has_time;
    uint64_t ticks;
    /* Where the program's own code lies, and how far the system has moved it from where its ELF
     * file and its map say. */
    Region code;
    uintptr_t load_offset;
} Tracer;

typedef struct {
    const void *return_address;
    const char *owner; /* May be empty. */
} Caller;

/* Writes the first line to `path`, or to standard output if that is NULL or "-". Gives up if the
 * file cannot be opened. */
void tracer_open(Tracer *tracer, const char *path, const Heap *heap);
void tracer_malloc(Tracer *tracer, uint64_t address, uint64_t request_bytes, Caller caller);
void tracer_free(Tracer *tracer, uint64_t address, Caller caller);
