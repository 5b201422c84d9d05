/* format.h: numbers as people read them. Results are values, so they can stand in an argument
 * list: printf("%s", format_count(n).text). */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* A figure that the input cannot tell. */
#define UNKNOWN UINT64_MAX

typedef struct {
    char text[40];
} Figure;

Figure format_count(uint64_t count);      /* 12,345 */
Figure format_tight(uint64_t count);      /* 1234, but 12,345 */
Figure format_bytes(uint64_t size_bytes); /* 12,345 B */
Figure format_brief(uint64_t size_bytes); /* 12 K; 1.5 M; 300 B */
Figure format_address(uint64_t address);  /* 0x20000008 */

/* What an English noun ends in after this count. */
static inline const char *format_plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

typedef struct {
    char text[320];
} Phrase;
/* Cuts what does not fit. */
Phrase format_phrase(const char *format, ...) PRINTF_LIKE(1);

/* Adds to the string in `buffer`, cutting what does not fit. */
void format_append(char *buffer, size_t capacity, const char *format, ...) PRINTF_LIKE(3);
