/* heap_column.h: one heap beside the memories, byte by byte. Like them it stands upright, with low
 * addresses at the bottom, so that addresses run one way on the whole picture. */
#pragma once

#include "draw/chip/pieces.h"
#include "draw/story/axis.h"

/* Start from {0}; it keeps its snapshot from frame to frame. */
typedef struct {
    Snapshot shown;
    StripAxis axis; /* From the column's foot upwards. */
    Rect rect;      /* Empty if it was not drawn. */
} HeapColumn;

void heap_column_draw(HeapColumn *column, const Scene *scene, size_t panel, Rect area);
/* A bar up the column's left side, beside these bytes; for damage, hatching on them too. */
void heap_column_mark(const HeapColumn *column, const Scene *scene, size_t panel, Region region,
                      Colour colour);
bool heap_column_hit(const HeapColumn *column, const Scene *scene, size_t panel, int x, int y,
                     Hit *hit);
void heap_column_destroy(HeapColumn *column); /* Leaves it as {0}. */
