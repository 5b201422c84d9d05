/* screen.h: a canvas in an SDL window, pixel for pixel. */
#pragma once

#include "draw/paint/canvas.h"

typedef struct Screen Screen;

/* Finds a display; call screen_disconnect whatever it returns. */
bool screen_connect(Error *error);
void screen_disconnect(void);

Screen *screen_open(const char *title, int width, int height, Error *error);
void screen_close(Screen *screen); /* Accepts NULL. */

/* To draw on. It has the window's size in real pixels, also on a high-density display. */
Canvas *screen_canvas(Screen *screen);
bool screen_present(Screen *screen, const Theme *theme, const char *title, Error *error);
void screen_set_full(Screen *screen, bool full);
/* From the coordinates of SDL's mouse events to the canvas's. */
void screen_to_pixels(const Screen *screen, int *x, int *y);
