/* constant.h: a number as a setting spells it. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* Evaluates 10240, 0x2800, 10K or 10*1024. A negative result is an error, which has no place. */
bool constant_evaluate(const char *text, uint64_t *value, Error *error);
/* The bytes in a unit such as K, KB or KiB; 0 if the word is none. */
uint64_t constant_unit(const char *word);
