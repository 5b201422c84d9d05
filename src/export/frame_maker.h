/* frame_maker.h: draws and encodes the frames of a Film, cheapest when they come in order. Each
 * thread needs its own. */
#pragma once

#include "draw/paint/redraw.h"
#include "draw/picture.h"
#include "export/encoder.h"

typedef struct {
    const Film *film;
    const Encoder *encoder;
    const View *view;
    Picture *picture;
    Canvas canvas, previous;
    Redraw redraw;
    size_t next_frame; /* The one that follows `previous`; 0 before the first. */
} FrameMaker;

/* Borrows all four. Do not move it after its first frame. */
FrameMaker frame_maker_create(const Film *film, const Encoder *encoder, const View *view,
                              Picture *picture);
void frame_maker_destroy(FrameMaker *maker); /* Accepts {0}. */

/* Replaces what `out` held. */
void frame_maker_encode(FrameMaker *maker, size_t frame, Encoded *out);
