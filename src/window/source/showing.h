/* showing.h: one reading of an input, with all that it takes to draw it. */
#pragma once

#include "draw/picture.h"
#include "input/input.h"

/* Start from an Input and nothing else. The other three exist together or not at all. */
typedef struct {
    Input *input;
    bool live; /* More may come, so the scale only widens. */
    Reel *reel;
    Story *story;
    Picture *picture;
    uint64_t theme, language; /* That the picture was made with. */
} Showing;

/* Catches up with the Input. After an error there is no picture, and it may be tried again. */
bool showing_update(Showing *showing, Error *error);
void showing_destroy(Showing *showing); /* Leaves it as {0}, which it also accepts. */
