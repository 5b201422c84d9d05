/* formats.h: lines that a regular expression describes: the output of known tools, and the user's
 * --pattern. To add a format, add a FormatId and its rows in formats.c. */
#pragma once

#include "log/read/line/layout.h"

typedef struct {
    const char *name; /* For --from; NULL if it has none. */
    const char *title;
    bool from_freertos;
} FormatInfo;

extern const FormatInfo format_infos[FORMAT_COUNT];

typedef struct Formats Formats;

/* Takes the `from` and `pattern` settings. */
Formats *formats_create(const Settings *settings, Error *error);
void formats_destroy(Formats *formats); /* Accepts NULL. */
/* The format that --from names, or FORMAT_COUNT. */
FormatId formats_demanded(const Formats *formats);

/* A tool's line, or else a home-made one. Lines of one shape get the same answer. */
LineLayout formats_layout(Formats *formats, Slice line);
/* If one of the user's patterns matches, sets *layout to what it says; `guess` fills its gaps. */
bool formats_apply_patterns(Formats *formats, Slice line, const LineLayout *guess,
                            LineLayout *layout);
