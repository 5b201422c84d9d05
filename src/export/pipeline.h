/* pipeline.h: draws and encodes a film's frames on several threads, and hands them over in order.
 * A frame's bytes depend only on its picture and the one before, so never on the threads. */
#pragma once

#include "draw/picture.h"
#include "export/encoder.h"

typedef struct Pipeline Pipeline;

/* Borrows all its arguments. One thread draws with `picture`; the others get their own. There is
 * one for each core, or as many as HEAPREEL_THREADS says. */
Pipeline *pipeline_start(const Story *story, Picture *picture, const View *view, const Film *film,
                         const Encoder *encoder, Error *error);
/* Waits for the next frame and gives it in exchange for *encoded, whose memory is used again. */
void pipeline_next(Pipeline *pipeline, Encoded *encoded);
void pipeline_stop(Pipeline *pipeline); /* At any point. Accepts NULL. */
