/* conventions.h: settles, from a log's first calls, what no single line can tell: the format, which
 * wordings are calls and which are chatter, which number is the size, and in what radix.
 *
 * Each possibility is tried on the sample. Under the right one, frees find their blocks and each
 * block ends about where the next begins. */
#pragma once

#include "log/read/line/layout.h"

typedef enum {
    WORDING_IGNORED,  /* Chatter, or another format's. */
    WORDING_ECHO,     /* It repeats calls that another wording has told. */
    WORDING_PUZZLING, /* It may be a call, but fits no other. */
    WORDING_CALL,
} WordingUse;

/* The lines that one print statement wrote. */
typedef struct {
    LineLayout first; /* Of the line that looks most like a call. */
    uint8_t use;
    uint16_t choice; /* Of LineReading; 0 takes each line's likeliest. */
    uint16_t rival;  /* Another that the log supports as well; else the same. */
} Wording;

typedef struct {
    LineLayout layout;
    Slice text; /* Owned. */
    uint32_t number;
    uint8_t banner_signs;
} SampleLine;

typedef struct {
    FormatId format;
    Habits habits;
    bool size_radix_in_doubt;
    Wording *wordings; /* stb_ds; Layout.wording is an index. */
} Ruling;

/* `sample` is an stb_ds array, and `demanded` a format or FORMAT_COUNT. Returns whether the lines
 * are now to be read differently. */
bool ruling_reach(Ruling *ruling, const SampleLine *sample, FormatId demanded);
/* For a wording that the sample does not hold. */
WordingUse ruling_on_newcomer(const Ruling *ruling, const LineLayout *layout);
