/* fields.h: given the word that names a call, finds the call's address and size among the numbers
 * of a home-made line. */
#pragma once

#include "log/read/line/vocabulary.h"

/* Token indices, or NO_TOKEN. */
typedef struct {
    int address, size, count, old_address;
    int score;
} Guess;

typedef struct {
    const Tokens *tokens;
    int verb; /* The word; for a sign, or for a line with no such word, the token before. */
    LineMeaning meaning;
    FieldLabel labels[MAX_TOKENS];
    Guess guesses[MAX_READINGS];   /* The likeliest first. */
    int guess_count, likely_count; /* The latter are nearly as likely as the first. */
} Clause;

/* Fills the labels and the guesses. */
void clause_find_fields(Clause *clause);

/* Long enough to be an address, whatever its label. */
bool token_looks_like_address(const LineToken *token);
