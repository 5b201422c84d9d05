/* map.h: the two forms of `heapreel map`, for commands that are given a map. */
#pragma once

#include "script/script.h"

void map_print_text(const Script *script);
void map_print_json(const Script *script);
