/* listing.h: keeps the lines of a short scenario for the picture, and tells code from direction. */
#pragma once

#include "scenario/program.h"

/* Start from {0}. */
typedef struct {
    uint64_t direction_braces; /* A bit for each open brace, the innermost lowest. */
    bool in_direction, is_given_up;
} ListingState;

void listing_add_line(ListingState *state, Program *program, const char *line, size_t length);
/* For each token of the first file in turn. `next` is the one after it, or NULL. */
void listing_see_token(ListingState *state, Program *program, const Token *token,
                       const Token *next);
