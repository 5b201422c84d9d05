/* task_colours.h: in a dump or an image each task has a colour, for its stack and its TCB. Other
 * blocks are grey. */
#pragma once

#include "draw/paint/theme.h"
#include "script/timeline.h"

enum {
    COLOUR_UNREACHABLE = COLOUR_BLOCK + 2, /* Orange, which no task has. */
};

/* Whether the blocks of this heap are coloured so. */
bool task_colours_apply(const Timeline *timeline);
Colour task_colour(size_t task);
Colour task_colour_of_block(const Timeline *timeline, uint32_t block);
