/* history.h: the chart of free bytes and the largest hole, step by step. */
#pragma once

#include "draw/rows/motion.h"

typedef struct {
    uint32_t free_bytes, largest_bytes; /* The lowest among the column's steps. */
    bool failed, known;
} HistoryColumn;

/* Start from {0}; it keeps its columns from frame to frame. */
typedef struct {
    HistoryColumn *columns; /* stb_ds; one for each pixel. */
    unsigned revision;
} HistoryChart;

void history_draw(HistoryChart *history, const Scene *scene, const Motion *motion, Rect area);
void history_destroy(HistoryChart *history);

/* For any chart against steps: how many its axis holds, and the line at the current one. */
uint64_t chart_slot_count(const Story *story);
int chart_cursor_x(const Scene *scene, const Motion *motion, Rect plot);
void chart_paint_cursor(const Scene *scene, const Motion *motion, Rect plot);
