/* patch.h: what changed from one canvas to the next, in the form that a GIF stores best. */
#pragma once

#include "draw/paint/canvas.h"

typedef struct {
    Rect rect;      /* The least that holds every change. */
    Colour *pixels; /* The rectangle's, row after row; the caller frees them. */
} Patch;

/* Pixels that stay as they were may be COLOUR_TRANSPARENT. The two canvases must differ; without
 * `previous` the patch is the whole canvas. */
Patch patch_make(const Canvas *previous, const Canvas *canvas);
