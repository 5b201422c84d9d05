/* check.h: cmocka, and what most tests need beside it. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        const char *whole_ = (text), *part_ = (part);                                              \
        if (*part_ && !strstr(whole_, part_))                                                      \
            fail_msg("\"%s\" is not in:\n%s", part_, whole_);                                      \
    } while (0)

/* For a call that fills an Error: assert_ok(reel_update(reel, &error), error). */
#define assert_ok(result, error)                                                                   \
    do {                                                                                           \
        if (!(result))                                                                             \
            fail_msg("%s:%u:%u: %s", (error).file, (error).line, (error).column, (error).message); \
    } while (0)

/* Seeded, so that a property test fails the same way every time. The seed must not be 0. */
static inline uint32_t random_below(uint32_t *state, uint32_t limit) {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return *state % limit;
}
