/* grid.h: one to six panels, as cards of equal size. */
#pragma once

#include "draw/scene.h"

void grid_draw(const Scene *scene, Rect area);
