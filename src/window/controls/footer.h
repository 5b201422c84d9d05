/* footer.h: the controls under the picture: play state, timeline, and the playground's prompt. */
#pragma once

#include "window/viewer.h"

int footer_units(const Viewer *viewer); /* Its height. */
/* Draws at the bottom of the painter's canvas, and notes the places in viewer->controls. */
void footer_draw(Viewer *viewer, Painter *painter);
/* The step at a column of the timeline as it was drawn last. */
uint32_t footer_step_at(const Viewer *viewer, int x);
