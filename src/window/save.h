/* save.h: files from the window. They go to out/ under names that are not taken, and the window
 * says where, or why not. */
#pragma once

#include "export/export.h"
#include "window/viewer.h"

/* The moment and view on show, at the window's size, without the controls. */
void save_picture(Viewer *viewer);
/* The whole run in the view on show. `progress` is as in Export; it must not advance the viewer. */
void save_gif(Viewer *viewer, bool (*progress)(void *, size_t, size_t), void *context);
void save_scenario(Viewer *viewer); /* Of the playground. */
