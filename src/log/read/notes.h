/* notes.h: what the reader of a log tells the user: notes, and the error when it finds no call.
 */
#pragma once

#include "log/calls/pairing.h"
#include "log/read/conventions.h"

enum { PUZZLES_SHOWN = 3 };

/* A copy of a line, cut to what a message can show. */
typedef struct {
    uint32_t number; /* 0 if there is none. */
    char text[160];
} Excerpt;

/* Lines that were not read as calls. */
typedef struct {
    uint32_t puzzle_count, echo_count;
    Excerpt puzzles[PUZZLES_SHOWN];
} Leftovers;

/* Of all lines, the one most like a call. */
typedef struct {
    Excerpt excerpt;
    int likeness;
} Likeliest;

void leftovers_add_puzzle(Leftovers *leftovers, Slice line, uint32_t number);
void likeliest_offer(Likeliest *likeliest, Slice line, uint32_t number, const LineLayout *layout);

void remarks_on_reading(Script *script, const Ruling *ruling, const SampleLine *sample,
                        const Leftovers *leftovers);
void remarks_on_run(Script *script, const LogFindings *findings);
/* Returns false. */
bool remarks_no_call(const Script *script, const Likeliest *likeliest, Error *error);
