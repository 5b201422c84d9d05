/* play.h: what can be done with a Playground. A change that gives no picture is taken back, and the
 * window says why. */
#pragma once

#include "window/viewer.h"

Watched *play_read(const Playground *playground, Error *error);

void play_run_line(Viewer *viewer);
void play_free_block(Viewer *viewer, uint32_t allocation);
void play_undo(Viewer *viewer);
void play_toggle_scheme(Viewer *viewer, SchemeId scheme);

/* Whether the input can be read again up to the moment on show, as a scenario in a file can. */
bool play_can_ask_what_if(const Viewer *viewer);
void play_begin_what_if(Viewer *viewer);
void play_end_what_if(Viewer *viewer); /* Back to the stop where it began. */
