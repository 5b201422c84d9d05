/* lifetimes.h: the chart of address against time. Each block is a bar from its allocation to its
 * free, so a leak is a staircase. */
#pragma once

#include "draw/scene.h"

/* Start from {0}; it keeps the whole run's plot from frame to frame. */
typedef struct {
    Canvas plot;
    uint32_t call_count; /* When it was plotted. */
    uint64_t slot_count, axis_bytes;
} Lifetimes;

void lifetimes_draw(Lifetimes *lifetimes, const Scene *scene, size_t panel, Rect area);
void lifetimes_destroy(Lifetimes *lifetimes);
