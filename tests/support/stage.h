/* stage.h: an input loaded all the way to its picture, for tests that look at frames. */
#pragma once

#include "draw/picture.h"
#include "input/input.h"

typedef struct {
    Input *input;
    Reel *reel;
    Story *story;
    Picture *picture;
    View view;
    Canvas canvas;
    const DrawnText *texts; /* stb_ds: of the last frame. */
} Stage;

/* `source` is a lesson's name, a path, or the text itself if it has a newline.
 * `settings` is like "scheme=heap_2,heap_4 heap=1K". */
Stage stage_open(const char *source, const char *settings);
void stage_close(Stage *stage);

void stage_resize(Stage *stage, int width, int height);
void stage_draw(Stage *stage, Moment moment);
void stage_draw_last(Stage *stage);
/* Whether a line of the last frame holds this text. */
bool stage_shows(const Stage *stage, const char *text);
/* Fails if text of the last frame overlaps, leaves its box or the picture, or is too small. */
void stage_check_texts(const Stage *stage, const char *name, Moment moment);
/* Like stage_draw, but far faster, since it only finds where the texts lie. */
void stage_measure(Stage *stage, Moment moment);
