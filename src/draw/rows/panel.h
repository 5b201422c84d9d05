/* panel.h: one heap's card, and its parts for pictures that arrange them differently. */
#pragma once

#include "draw/rows/charts/history.h"
#include "draw/rows/charts/lifetimes.h"
#include "draw/rows/heap_map.h"

/* Start from {0}. */
struct Panel {
    Motion motion;     /* The picture seeks it before anything is drawn. */
    Rows rows;         /* Where the bytes were last drawn. */
    Rows magnifier[2]; /* Likewise, for the magnifier. */
    HistoryChart history;
    Lifetimes lifetimes;
};

/* `index` is the panel's in the reel. */

/* The whole card. It leaves out what does not fit, the least important first. */
void panel_draw(const Scene *scene, size_t index, Rect card);

/* The byte rows alone, with a magnifier below them if their scale is coarse. */
void panel_draw_map(const Scene *scene, size_t index, Rect area);
/* The sentence on the step. Its box needs this many lines at a width. */
int panel_sentence_lines(const Painter *painter, int width);
void panel_draw_sentence(const Scene *scene, size_t index, Rect box);

void panel_destroy(Panel *panel); /* Leaves it as {0}. */
