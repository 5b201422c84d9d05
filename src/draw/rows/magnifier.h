/* magnifier.h: the current step's block, magnified, for maps where a pixel covers many bytes. */
#pragma once

#include "draw/rows/motion.h"
#include "draw/rows/rows.h"

enum { MAGNIFIER_UNITS = 24 };

/* A block too long for the magnifier shows its two ends, and so takes both of `halves`. */
void magnifier_draw(Rows halves[2], const Scene *scene, const Motion *motion, Rect area);
