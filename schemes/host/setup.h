/* setup.h: a host library's settings, from the program and from its environment. */
#pragma once

#include "schemes/scheme.h"

/* Start from {0}. A 0 stands for the default. */
typedef struct {
    HeapConfig config; /* Holds regions only if some were given. */
    uint64_t heap_bytes, base;
    char *trace_path;
    void *arrays[MAX_REGIONS]; /* The program's own memory for each region, or NULL. */
} Setup;

/* These give up on a name or a value that is not valid. */
void setup_set(Setup *setup, const char *name, const char *value);
/* `start` is an address on the chip, or an array of the program's. */
void setup_add_region(Setup *setup, void *start, uint64_t size_bytes);
/* Applies the environment and the defaults, which completes setup->config for the scheme. */
void setup_finish(Setup *setup, const Scheme *scheme);
