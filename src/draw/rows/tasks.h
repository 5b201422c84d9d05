/* tasks.h: the picture of a dump or an image: the heap by task, each stack's depth, and what is
 * lost or damaged. */
#pragma once

#include "draw/rows/heap_map.h"

bool tasks_suit(const Scene *scene);
/* The map with its own legend, and the stacks beside or below it. */
void tasks_draw(const Scene *scene, Rect area);

/* For the map, between its bytes and its labels: pales the never used part of each stack and the
 * blocks that have no name, and marks damage. Does nothing in other pictures. */
void tasks_shade_map(const HeapMap *map);
