/* canvas.h: a picture as 8-bit palette indices, row after row with no padding. */
#pragma once

#include "draw/paint/shape.h"

typedef struct {
    int width, height;
    Colour *pixels;
} Canvas;

Canvas canvas_create(int width, int height);
void canvas_destroy(Canvas *canvas);    /* Leaves it as {0}, which it also accepts. */
Surface canvas_surface(Canvas *canvas); /* It smooths the edges that are not straight. */

/* For redraw.h. The first gives the pixels that a shape may touch. `clip` lies within the canvas.
 */
Rect canvas_reach(const Canvas *canvas, Painter *painter, const Shape *shape);
void canvas_draw(Canvas *canvas, Painter *painter, const Shape *shape, Rect clip);
