/* sample_score.h: reads the sample one way, and counts how well the calls hang together. */
#pragma once

#include "log/read/conventions.h"

typedef struct {
    uint32_t lines, last_line;
    uint32_t blocks;   /* Its address was not NULL. */
    uint32_t paired;   /* Its block was freed, or it freed a live block. */
    uint32_t echoes;   /* Another wording said the same about the address, just before or after. */
    uint32_t covering; /* The next allocation, in another wording, lay inside its block. */
} Tally;

/* Reads the wordings whose use is WORDING_CALL. A higher score is a better fit. `tallies`, if not
 * NULL, is zeroed and has a place for each wording. */
long trial_run(const Ruling *ruling, const SampleLine *sample, Tally *tallies);
