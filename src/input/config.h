/* config.h: a project's FreeRTOSConfig.h. */
#pragma once

#include "input/script.h"

/* Reads the file that the `config` setting names, and takes the heap's size from it unless a
 * stronger origin has spoken. Does nothing if no file is named. */
bool config_apply(Script *script, Error *error);
