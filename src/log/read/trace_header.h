/* trace_header.h: the first line of heapreel's own trace format, which gives the settings. */
#pragma once

#include "base/text/regex.h"
#include "script/script.h"

/* The header starts at `offset` in the line. An error quotes the line, but has no place.
 * The Script gets a note where a file that the user named disagrees. */
bool trace_header_apply(Slice line, size_t offset, Settings *settings, Script *script,
                        Error *error);
