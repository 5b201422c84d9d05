/* survey.h: the picture of one long run or dump: the map, address against time, who holds the
 * heap, and who seems to leak. */
#pragma once

#include "draw/scene.h"

/* False for other runs, and where the area is too small. */
bool survey_suits(const Scene *scene, Rect area);
void survey_draw(const Scene *scene, Rect area);
