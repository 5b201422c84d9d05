/* config.h: a project's FreeRTOSConfig.h. */
#pragma once

#include "script/script.h"

/* Reads the file that the `config` setting names, and takes the heap's size from it unless a
 * stronger origin has spoken. Does nothing if no file is named, or if it has been read.
 * Called again at the input's end, it notes what of the input's own was overridden by a file. */
bool config_apply(Script *script, Error *error);

/* Only puts that file's text in script->config_text. */
bool config_read(Script *script, Error *error);
