/* outline.h: one line around some bytes, however many rows they wrap over. */
#pragma once

#include "draw/rows/heap_map.h"

/* A bold one has a light line inside it, to stand out on any colour. */
void outline_bytes(const HeapMap *map, Hole bytes, Colour colour, bool bold);
/* The dashed edge of a hole. */
void outline_slot(const HeapMap *map, Hole bytes);
