/* home_made.h: understands a line that someone's own printf wrote, in whatever wording. */
#pragma once

#include "log/read/line/layout.h"

LineLayout home_made_layout(Slice line);
/* What the words in a text name: SAYS_ALLOCATE, SAYS_FREE, SAYS_REALLOC or SAYS_NOTHING. */
LineMeaning home_made_meaning(Slice text);
