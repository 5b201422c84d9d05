/* arrows.h: what points at the two columns: the step's outlines and arrow, the pointers that
 * variables hold, and where the processor runs. */
#pragma once

#include "draw/chip/column.h"

/* `columns` are indexed by MemoryKind. `lane` is the free strip left of RAM. */
void chip_arrows_draw(const Scene *scene, const ChipColumn columns[2], const Piece *pieces,
                      Rect lane);
