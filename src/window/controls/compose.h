/* compose.h: one frame of the window: the picture, its controls, and whatever lies over them. */
#pragma once

#include "window/viewer.h"

/* Returns the theme that the canvas's indices belong to. */
const Theme *compose_frame(Viewer *viewer, Canvas *canvas);
