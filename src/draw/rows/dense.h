/* dense.h: a row with about a span to each pixel, or more. Rounding each span to a pixel would show
 * whichever came last, so each column is instead divided by height among the kinds of byte that it
 * covers. */
#pragma once

#include "draw/rows/heap_map.h"

/* False, with nothing drawn, if the row's spans have room to be drawn one by one. */
bool dense_paint_row(const HeapMap *map, const Band *band);
