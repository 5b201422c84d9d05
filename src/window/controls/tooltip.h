/* tooltip.h: what there is to know about the block under the pointer. */
#pragma once

#include "window/viewer.h"

typedef struct {
    const char *label;
    Phrase value;
} TooltipRow;

typedef struct {
    Phrase name;
    TooltipRow rows[8];
    int row_count;
} Tooltip;

Tooltip tooltip_describe(const Viewer *viewer, const Timeline *timeline, const Block *block);
/* Beside the pixel, inside `area`. */
void tooltip_draw(const Tooltip *tooltip, Painter *painter, Rect area, int x, int y);
