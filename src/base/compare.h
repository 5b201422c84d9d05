/* compare.h: rising order of plain numbers, for arrsort and bsearch. */
#pragma once

#include "base/arrays.h"

static inline int compare_uint32(const void *a, const void *b) {
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

static inline int compare_uint64(const void *a, const void *b) {
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}
