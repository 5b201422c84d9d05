/* overview.h: the picture of one long run or dump: the map, address against time, who holds the
 * heap, and who seems to leak. */
#pragma once

#include "draw/scene.h"

/* False for other runs, and where the area is too small. */
bool overview_suits(const Scene *scene, Rect area);
void overview_draw(const Scene *scene, Rect area);
