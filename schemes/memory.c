#include "schemes/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *memory_checked(void *memory) {
    if (!memory) {
        flockfile(stderr); /* Never released, so that only one thread gets as far as exit. */
        fputs("heapreel: error: out of memory\n", stderr);
        exit(1);
    }
    return memory;
}

void *memory_resize(void *memory, size_t size_bytes) {
    return memory_checked(realloc(memory, size_bytes ? size_bytes : 1));
}

void *memory_zeroed(size_t count, size_t size_bytes) {
    return memory_checked(calloc(count ? count : 1, size_bytes));
}

char *memory_copy_text(const char *text, size_t length) {
    char *copy = memory_resize(NULL, length + 1);
    memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}
