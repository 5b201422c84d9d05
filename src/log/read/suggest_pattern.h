/* suggest_pattern.h: writes the --pattern that would read lines like a given one in a given way. */
#pragma once

#include "log/read/line/layout.h"

typedef struct {
    char text[300];
} Suggestion;

/* The option with its value, quoted for a shell. */
Suggestion suggest_pattern(Slice line, const LineLayout *layout, uint16_t choice, Habits habits);
