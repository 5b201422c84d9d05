/* canvas.h: a picture as 8-bit palette indices, row after row with no padding. */
#pragma once

#include "draw/paint/theme.h"

typedef struct {
    int x, y, width, height;
} Rect;

typedef struct {
    int width, height;
    Colour *pixels;
} Canvas;

Canvas canvas_create(int width, int height);
void canvas_destroy(Canvas *canvas); /* Leaves it as {0}, which it also accepts. */

static inline int rect_right(Rect rect) {
    return rect.x + rect.width;
}

static inline int rect_bottom(Rect rect) {
    return rect.y + rect.height;
}

bool rect_contains(Rect rect, int x, int y);
Rect rect_intersect(Rect a, Rect b); /* Empty has a width or height of 0. */
Rect rect_inset(Rect rect, int dx, int dy);
/* Each returns a strip of at most `amount` pixels, and takes it off the rectangle. */
Rect rect_cut_top(Rect *rect, int amount);
Rect rect_cut_bottom(Rect *rect, int amount);
Rect rect_cut_left(Rect *rect, int amount);
Rect rect_cut_right(Rect *rect, int amount);
