/* zoom.h: moves a View's range so that a byte stays under the pointer. The scene is that of the
 * frame drawn last. See picture_zoom and picture_pan. */
#pragma once

#include "draw/scene.h"

void zoom_about(const Scene *scene, View *view, int x, int y, double factor);
void zoom_pan(const Scene *scene, View *view, uint64_t address, int x, int y);
