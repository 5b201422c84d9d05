/* cards.h: what the window lays over the picture. Each stays inside `area`. */
#pragma once

#include "window/viewer.h"

void card_draw_help(const Viewer *viewer, Painter *painter, Rect area);
/* These two take the room they need off the bottom of *area. */
void card_draw_error(Painter *painter, Rect *area, const Error *error);
void card_draw_message(Painter *painter, Rect *area, const char *message);
