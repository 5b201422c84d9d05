/* figures.h: a panel's numbers: the free list, and where the bytes went. */
#pragma once

#include "draw/paint/widgets.h"
#include "draw/rows/motion.h"

enum { FREE_LIST_UNITS = 22, MAX_STATISTICS = 8 };

void figures_draw_free_list(const Scene *scene, const Motion *motion, Rect row);
/* The one figure for a panel with room for no more; it takes its room off the row's right end. */
void figures_draw_free_bytes(const Scene *scene, const Motion *motion, Rect *row);
/* Fills `statistics` with the `most` that matter most, in reading order. Returns how many. */
int figures_list(const Scene *scene, const Motion *motion, Statistic *statistics, int most);
