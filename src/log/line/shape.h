/* shape.h: lines that differ only in the digits of their numbers have one shape. Their fields stand
 * at the same offsets, so a shape is understood once, however often it comes. */
#pragma once

#include "base/text/regex.h"

#include <stdint.h>

/* None is ever 0. Memory up to `buffer_end` can be read. */
uint64_t shape_key(Slice line, const char *buffer_end);
uint64_t text_key(Slice text); /* Of the exact bytes. */

/* Whether a line starts as `model` does, but for hex digits. The model has 16 bytes at least. */
bool shape_starts_like(Slice line, Slice model);
