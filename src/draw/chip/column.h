/* column.h: Flash or RAM as a column of labelled pieces, low addresses at the bottom. */
#pragma once

#include "draw/chip/scale.h"

/* Start from {0}. */
typedef struct {
    ChipScale scale;
    Rect rect;
    Rect gutter; /* Beside it, for the addresses; may be empty. */
} ChipColumn;

void chip_column_draw(const ChipColumn *column, const Scene *scene, const Piece *pieces);
/* Where a region is drawn. False if the column shows none of it. */
bool chip_column_rect(const ChipColumn *column, Region region, Rect *rect);
