/* events.h: SDL's events, passed on to the viewer as keys and pointer moves. */
#pragma once

#include "window/screen.h"
#include "window/viewer.h"

/* Lets events gather, so that one frame answers many. */
void events_pause(double pause_s);
/* Returns when an event is there, or after wait_s. */
void events_wait(double wait_s);
/* Handles those that are there. */
void events_deliver(Viewer *viewer, const Screen *screen);
/* Ends events_wait. Any thread may call it. */
void events_wake(void);
/* Whether Esc or the close button has been pressed. Every event stays in the queue. */
bool events_ask_to_stop(void);
