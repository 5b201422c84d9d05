/* pointer.h: what the mouse does. Positions are pixels of the canvas that was drawn last. */
#pragma once

#include "window/viewer.h"

void pointer_move(Viewer *viewer, int x, int y);
void pointer_leave(Viewer *viewer);
/* These act where the pointer is. */
void pointer_press(Viewer *viewer);
void pointer_release(Viewer *viewer);
void pointer_right_click(Viewer *viewer);
void pointer_wheel(Viewer *viewer, double notches); /* Away from the user is positive. */

/* The block that the pointer rests on, and its panel; NULL if there is none. */
const Block *pointer_block(const Viewer *viewer, const Timeline **timeline);
