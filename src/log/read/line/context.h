/* context.h: finds what may be the time and the owner on a line whose call is known. */
#pragma once

#include "log/read/line/fields.h"

/* Fills the layout's times and owners: in each style, the one nearest to the call. */
void context_find(const Clause *clause, LineLayout *layout);
