/* trace_lines.h: the lines of heapreel's own trace format that are no calls. */
#pragma once

#include "log/calls/runs.h"
#include "log/read/totals.h"

typedef struct {
    Script *script;
    const Settings *given; /* As they were before the log spoke. */
    Runs *runs;
    TotalsLog *totals;
    LogAccount account; /* What the lines add to that of the run shown. */
    bool has_settings, has_ended;
} TraceLines;

/* `verb` is the line's first word. An error quotes the line, but has no place. */
bool trace_take_header(TraceLines *trace, Slice line, Field verb, Error *error);
void trace_take_detail(TraceLines *trace, Slice line, Field verb, uint32_t number);

/* The return addresses in a text such as "0x8001235,0x8000f11". */
Site site_of_callers(Slice text);
