/* chrome.h: what surrounds the panels: the title, the statement's bar and the legend.
 * Each takes the room it needs off *area, and the same room in every frame of a run. */
#pragma once

#include "draw/scene.h"

/* The bar's shape follows the run's longest statement and caption. Start from {0}. */
typedef struct {
    unsigned revision;
    int width;
    float scale;
    int statement_width; /* Beside the caption; 0 puts the caption below. */
    int caption_lines;
} BarPlan;

/* `remark` stands quietly at the right, as far as there is room; " · " separates its parts. */
void chrome_draw_title(const Scene *scene, Rect *area, const char *title, const char *remark);
void chrome_draw_bar(const Scene *scene, Rect *area, BarPlan *plan);
void chrome_draw_legend(const Scene *scene, Rect *area);

/* Whether the picture is so low that every part should shrink. */
bool chrome_is_compact(const Scene *scene);
