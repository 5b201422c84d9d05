/* map_labels.h: the words on a heap's map. What does not fit is shortened or left out. */
#pragma once

#include "draw/rows/heap_map.h"

void map_labels_draw(const HeapMap *map);
