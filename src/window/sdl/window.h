/* window.h: the live window. */
#pragma once

#include "script/settings.h"

/* Shows the input at `path`, or a playground if that is NULL, until the user quits or an interrupt
 * comes. False if it cannot start, or if a stream could not be read to its end. */
bool window_run(const char *path, const Settings *given, bool paused, Error *error);
