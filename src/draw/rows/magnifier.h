/* magnifier.h: the current step's block, magnified, for maps where a pixel covers many bytes. */
#pragma once

#include "draw/rows/motion.h"
#include "draw/rows/rows.h"

enum { STRIP_UNITS = 24 };

/* A block too long for the strip shows its two ends, and so takes both of `halves`. */
void strip_draw(Rows halves[2], const Scene *scene, const Motion *motion, Rect area);
