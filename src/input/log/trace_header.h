/* trace_header.h: the first line of heapreel's own trace format, which gives the settings. */
#pragma once

#include "input/regex.h"
#include "input/settings.h"

/* The header starts at `offset` in the line. An error quotes the line, but has no place. */
bool trace_header_apply(Slice line, size_t offset, Settings *settings, Error *error);
