/* spelling.h: finds the name that a mistyped word was meant to be. */
#pragma once

#include <stddef.h>

/* Start with {.typed = word}, and offer each known name. */
typedef struct {
    const char *typed;
    const char *nearest; /* Borrowed; NULL while no name is near. */
    size_t distance;
} Spelling;

void spelling_offer(Spelling *spelling, const char *name);
