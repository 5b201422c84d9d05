/* trace.h: writes a study as heapreel's trace. */
#pragma once

#include "emulator/study/study.h"
#include "firmware/debug_info.h"

typedef struct {
    const CodeGraph *graph;
    const KernelLayout *layout;
    const Study *study;
    DebugInfo *debug_info; /* May be NULL. */
    FILE *stream;
} TraceSource;

void trace_print(const TraceSource *source);
