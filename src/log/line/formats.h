/* formats.h: lines that a regular expression describes: the output of known tools, and the user's
 * --pattern and --ignore. To add a format, add a FormatId and its rows in formats.c. */
#pragma once

#include "log/line/entry.h"

typedef enum {
    FORMAT_HOME_MADE,
    FORMAT_PATTERN,
    FORMAT_TRACE,
    FORMAT_MTRACE,
    FORMAT_VALGRIND,
    FORMAT_LTRACE,
    FORMAT_MBED,
    FORMAT_ESP_DUMP,
    FORMAT_ESP_SYSVIEW,
    FORMAT_REP,
    FORMAT_COUNT
} FormatId;

typedef struct {
    const char *name; /* For --from; NULL if it has none. */
    const char *title;
    bool from_freertos;
    bool among_chatter; /* It stands in the firmware's own output, which may speak of the heap. */
    bool logs_failures;
} FormatInfo;

extern const FormatInfo format_infos[FORMAT_COUNT];

typedef struct {
    uint8_t format;  /* FORMAT_HOME_MADE if no expression matches. */
    uint8_t meaning; /* SAYS_NOTHING if no group of a user's pattern names the call. */
    uint8_t row;     /* Which expression matched. */
    bool proves_format, in_c_library;
    CallFields fields;
} KnownLine;

typedef struct Formats Formats;

/* Takes the `from`, `pattern` and `ignore` settings. */
Formats *formats_create(const Settings *settings, Error *error);
void formats_destroy(Formats *formats); /* Accepts NULL. */
/* The format that --from names, or FORMAT_COUNT. */
FormatId formats_demanded(const Formats *formats);

/* Lines of one shape get the same answer, unless it is SAYS_PUZZLE. */
KnownLine formats_match(Formats *formats, Slice line);
/* The user's expressions may look at digits, so these two are for each line. */
bool formats_match_pattern(Formats *formats, Slice line, KnownLine *known);
bool formats_ignore(Formats *formats, Slice line);
