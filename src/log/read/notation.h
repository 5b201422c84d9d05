/* notation.h: how a log writes its numbers, times and owners, judged from the lines that are calls.
 */
#pragma once

#include "log/read/conventions.h"

/* Sets both radixes, and size_radix_in_doubt. */
void habits_choose_radixes(Ruling *ruling, const SampleLine *sample);
/* Sets the styles of time and owner. */
void habits_choose_styles(Ruling *ruling, const SampleLine *sample);
