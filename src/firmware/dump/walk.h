/* walk.h: finds the blocks of a dump, as a Timeline with no calls, in Facts.dumped. */
#pragma once

#include "script/script.h"

/* Unless a size is given, the heap is as large as the dump. A corrupt header ends the walk, and is
 * a result. False if the settings do not suit the dump; the error then names some that do, if any.
 */
bool dump_walk(Script *script, Error *error);
