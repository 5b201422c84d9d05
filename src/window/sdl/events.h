/* events.h: SDL's events, passed on to the viewer as keys and pointer moves. */
#pragma once

#include "window/sdl/screen.h"
#include "window/viewer.h"

/* Sleeps, so that one frame answers all events that gather meanwhile. SDL's own wait will not do:
 * on X11 it signals itself over a second connection, which races with closing the window and can
 * end the program with an X error. */
void events_pause(double pause_s);
/* Handles those that are there. */
void events_deliver(Viewer *viewer, const Screen *screen);
/* Whether Esc or the close button has been pressed. Every event stays in the queue. */
bool events_ask_to_stop(void);
