/* Included before a program that a C compiler builds: prints its heap calls to descriptor 3, as
 * "m SIZE" or "f NUMBER". NUMBER counts the requests from 1, and is 0 for NULL. */
#define _GNU_SOURCE
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static unsigned long long traced_count, traced_random = 1;

/* Before each block lie its number and its size. */
static inline void *traced_malloc(size_t size) {
    dprintf(3, "m %zu\n", size);
    traced_count++;
    size_t *block = size && size < 1u << 30 ? malloc(size + 2 * sizeof size) : NULL;
    if (!block)
        return NULL;
    block[0] = traced_count;
    block[1] = size;
    return block + 2;
}

static inline void traced_free(void *block) {
    dprintf(3, "f %zu\n", block ? ((size_t *)block)[-2] : 0);
}

static inline void *traced_calloc(size_t count, size_t size) {
    void *block = traced_malloc(count * size);
    return block ? memset(block, 0, count * size) : NULL;
}

static inline void *traced_realloc(void *old, size_t size) {
    void *block = size || !old ? traced_malloc(size) : NULL;
    if (old && block)
        memcpy(block, old, size < ((size_t *)old)[-1] ? size : ((size_t *)old)[-1]);
    if (old && (block || !size))
        traced_free(old);
    return block;
}

static inline char *traced_strndup(const char *text, size_t most) {
    size_t length = strnlen(text, most);
    return memcpy(traced_calloc(length + 1, 1), text, length);
}

static inline char *traced_strdup(const char *text) {
    return traced_strndup(text, strlen(text));
}

/* SplitMix64, as heapreel's. */
static inline int traced_rand(void) {
    unsigned long long mixed = traced_random += 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EBU;
    return (int)((mixed ^ (mixed >> 31)) >> 33);
}

#undef strdup
#undef strndup
#define malloc traced_malloc
#define calloc traced_calloc
#define realloc traced_realloc
#define free traced_free
#define strdup traced_strdup
#define strndup traced_strndup
#define aligned_alloc(alignment, size) traced_malloc(size)
#define rand traced_rand
#define srand(seed) (void)(traced_random = (seed))
