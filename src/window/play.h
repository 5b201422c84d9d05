/* play.h: what can be done in the playground. A change that gives no picture is taken back, and the
 * window says why. */
#pragma once

#include "window/viewer.h"

Watched *play_read(const Playground *playground, Error *error);

void play_run_line(Viewer *viewer);
void play_free_block(Viewer *viewer, uint32_t allocation);
void play_undo(Viewer *viewer);
void play_toggle_scheme(Viewer *viewer, SchemeId scheme);
