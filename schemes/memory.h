/* memory.h: heapreel's own memory. Running out of it is reported and ends the program with
 * status 1, so callers never see NULL. */
#pragma once

#include <stddef.h>

void *memory_checked(void *memory); /* For what a library allocated. */
void *memory_resize(void *memory, size_t size_bytes);
void *memory_zeroed(size_t count, size_t size_bytes);
/* The first `length` bytes of `text`, with a terminator. */
char *memory_copy_text(const char *text, size_t length);
