/* line.h: the line being typed, with a caret and the lines that were entered before it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { LINE_BYTES = 256 };

/* Start from {0}. */
typedef struct {
    char text[LINE_BYTES];
    size_t caret;           /* In bytes; always between two characters. */
    char **history;         /* stb_ds, oldest first. */
    size_t steps_back;      /* Into the history; 0 is the line that was being typed. */
    char draft[LINE_BYTES]; /* That line, while an older one is on show. */
} TypedLine;

void line_destroy(TypedLine *line);

void line_insert(TypedLine *line, uint32_t character); /* Does nothing if the line is full. */
/* `direction` is -1 or 1: to the left or right of the caret, or to an older or newer line. */
void line_move(TypedLine *line, int direction);
void line_delete(TypedLine *line, int direction);
void line_recall(TypedLine *line, int direction);
void line_clear(TypedLine *line);
void line_remember(TypedLine *line); /* Adds it to the history, and clears it. */
