/* shape.h: lines that differ only in the digits of their numbers have one shape. Their fields stand
 * at the same offsets, so a shape is understood once, however often it comes. */
#pragma once

#include "base/text/regex.h"

#include <stdint.h>

/* None is ever 0. Memory up to `buffer_end` can be read. */
uint64_t shape_key(Slice line, const char *buffer_end);
uint64_t zeros_key(Slice line); /* Of the places where a number is just 0. */
uint64_t text_key(Slice text);  /* Of the exact bytes. */
