/* tracer.h: writes the trace (docs/host.md). Each line leaves whole and at once. */
#pragma once

#include "schemes/scheme.h"

#include <stdio.h>

enum { OWNER_CAPACITY = 64 };

typedef struct {
    FILE *stream; /* NULL before it is opened, and after a write has failed. */
    bool has_time;
    uint64_t ticks;
} Tracer;

/* Writes the first line to `path`, or to standard output if that is NULL or "-". Gives up if the
 * file cannot be opened. */
void tracer_open(Tracer *tracer, const char *path, const Heap *heap);
/* An empty owner is left out. */
void tracer_malloc(Tracer *tracer, uint64_t address, uint64_t request_bytes, const char *owner);
void tracer_free(Tracer *tracer, uint64_t address, const char *owner);
