/* window.h: the live window. */
#pragma once

#include "script/settings.h"

/* Shows the inputs in turn, or a playground if there is none, until the user quits or an interrupt
 * comes. False if it cannot start, or if a stream could not be read to its end. */
bool window_run(const char *const *paths, size_t count, const Settings *given, bool paused,
                Error *error);
