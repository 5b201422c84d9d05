/* progress.h: a percentage on standard error, if that is a terminal and the work takes a while. */
#pragma once

#include <stdbool.h>

typedef struct {
    const char *activity; /* "Rendering" */
    double due_s;
    bool is_shown;
} Progress;

Progress progress_start(const char *activity);
/* Cheap enough to call at every step. */
void progress_show(Progress *progress, double fraction_done);
void progress_end(const Progress *progress); /* Clears the line. */
