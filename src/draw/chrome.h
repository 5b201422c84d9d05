/* chrome.h: what surrounds the panels: the title, the statement, the caption and the legend.
 * Each takes the room it needs off *area, and the same room in every frame of a run. */
#pragma once

#include "draw/scene.h"

/* `remark` stands quietly at the right, as far as there is room; " · " separates its parts. */
void chrome_draw_title(const Scene *scene, Rect *area, const char *title, const char *remark);
/* The statement's bar at the top, and the caption at the bottom. */
void chrome_draw_step(const Scene *scene, Rect *area);
void chrome_draw_legend(const Scene *scene, Rect *area);

/* Whether the picture is so low that every part should shrink. */
bool chrome_is_compact(const Scene *scene);
