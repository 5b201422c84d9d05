/* side.h: the card beside the columns. Both leave out what does not fit. */
#pragma once

#include "draw/chip/heap_column.h"

/* Draws the empty card, and returns the room inside its margins. */
Rect chip_side_card(const Scene *scene, Rect card);
/* For a map: the program's size, its largest objects, and a remark on its heaps. */
void chip_side_draw_sizes(const Scene *scene, Rect card);
/* For a scenario: the step in words, the variables, and each heap byte by byte. */
void chip_side_draw_story(const Scene *scene, const Overflow *overflows, HeapColumn *columns,
                          Rect card);
