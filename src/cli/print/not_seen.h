/* not_seen.h: what `report` and `fit` say of the calls that they did not see. */
#pragma once

#include "analysis/not_seen.h"
#include "cli/print/json.h"

/* Indented lines, and how to supply what is missing. */
void not_seen_print(const NotSeen *list, const Script *script);
/* The keys `complete` and `not_seen`. */
void not_seen_put(json_object *heap, const NotSeen *list, const Script *script);
/* The sites that can run again. `subject` starts the sentence: "The figure". */
void not_seen_print_repeats(const Script *script, const char *subject);
