/* read_lines.h: reads a log's lines under one Ruling, from the first on, into the Script. */
#pragma once

#include "log/calls/runs.h"
#include "log/read/notes.h"

/* A line whose LineLayout is known. */
typedef struct {
    Slice text;
    const LineLayout *layout;
    uint32_t number;
    uint8_t banner_signs;
} LogLine;

typedef struct {
    Script *script;
    const Ruling *ruling;
    const Settings *given;
    Runs *runs;
    HashTable owners; /* The key of a name -> its TextId. */
    Leftovers leftovers;
    /* For formats that take two lines to tell one call. */
    uint64_t latest_address;
    Entry first_half; /* Its line is 0 unless it is the only one that waits. */
    unsigned waiting_halves;
    bool has_header, has_ended, has_failure, has_null_result;
} Scribe;

/* Empties the Script. All three are borrowed; `given` are the settings before the log spoke. */
Scribe scribe_create(Script *script, const Ruling *ruling, const Settings *given);
void scribe_destroy(Scribe *scribe);

bool scribe_take(Scribe *scribe, const LogLine *line, Error *error);
/* Also writes the notes on the chosen run. */
bool scribe_finish(Scribe *scribe, Error *error);
