/* caption.h: what the scenario says or asks, in large type under the heaps. */
#pragma once

#include "draw/scene.h"

typedef struct {
    int size;   /* Of the type, in layout units. */
    int height; /* In pixels, for the run's longest caption; 0 if it has none. */
} CaptionPlan;

/* The type shrinks only to save a third line, or where the picture `is_low`. */
CaptionPlan caption_plan(const Scene *scene, int width, bool is_low);
void caption_draw(const Scene *scene, Rect box, int size);
