/* elfutils_config.h: elfutils is written for glibc. This gives it the little that it needs to read
 * a file that is already in memory. */
#pragma once

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define HAVE_ERROR_H 1
#define HAVE_DECL_MEMPCPY 1
#define HAVE_STDATOMIC_H 1
#define dgettext(domain, text) (text)
#define error(...) exit(1) /* It is called only when memory runs out. */
#define rawmemchr(start, byte) memchr(start, byte, PTRDIFF_MAX)

#ifndef _WIN32
#define HAVE_DECL_POWEROF2 1
#define HAVE_DECL_REALLOCARRAY 1
#else
#include <search.h>
#include <sys/param.h>

#define __BYTE_ORDER BYTE_ORDER
#define __LITTLE_ENDIAN LITTLE_ENDIAN
#define __BIG_ENDIAN BIG_ENDIAN
#define bswap_16 __builtin_bswap16
#define bswap_32 __builtin_bswap32
#define bswap_64 __builtin_bswap64
#define be64toh __builtin_bswap64
#define htobe64 __builtin_bswap64
#define roundup(x, step) (((x) + (step)-1) / (step) * (step))
#define sysconf(name) 4096 /* The size of a page. */
#define stpcpy(to, from) ((char *)mempcpy(to, from, strlen(from) + 1) - 1)

/* No file is opened by name or by descriptor. */
#define MAP_FAILED ((void *)-1)
#define mmap(...) MAP_FAILED
#define munmap(...) 0
#define pread(...) (-1)
#define pwrite(...) (-1)
#define fcntl(...) (-1)
#define realpath(...) NULL

void *memrchr(const void *bytes, int byte, size_t length); /* heapreel has it. */

static inline int any_key(const void *a, const void *b) {
    return 0;
}

/* A node starts with its key. */
static inline void destroy_tree(void *root, void (*free_key)(void *)) {
    while (root) {
        void *key = *(void **)root;
        tdelete(key, &root, any_key);
        free_key(key);
    }
}
#define tdestroy destroy_tree
#endif

#include <eu-config.h>
