/* bisect.h: binary search in anything that is sorted. */
#pragma once

#include <stddef.h>

/* Sets `index`, which starts at 0, to the first index below `count` for which `is_before`, an
 * expression in `index`, is false; to `count` if there is none. */
#define LOWER_BOUND(index, count, is_before)                                                       \
    do {                                                                                           \
        size_t low_ = (index);                                                                     \
        for (size_t high_ = (count); low_ < high_;) {                                              \
            (index) = low_ + (high_ - low_) / 2;                                                   \
            if (is_before)                                                                         \
                low_ = (index) + 1;                                                                \
            else                                                                                   \
                high_ = (index);                                                                   \
        }                                                                                          \
        (index) = low_;                                                                            \
    } while (0)
