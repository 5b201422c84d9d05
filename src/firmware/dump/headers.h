/* headers.h: reads a heap_2, heap_4 or heap_5 out of raw memory, from one header to the next. */
#pragma once

#include "schemes/scheme.h"

/* Where the bytes of each region of a heap are, and the memory around them if there is any. */
typedef struct {
    const uint8_t *regions[MAX_REGIONS];
    const uint8_t *memory;
    Region memory_region;
} HeapImage;

typedef struct {
    uint64_t address, link;
    uint32_t size_bytes;
    bool used;
} Header;

typedef struct {
    Header *headers;      /* stb_ds, in address order, up to the first that is bad. */
    uint64_t bad_address; /* Of that one; 0 if the walk reached the end of every region. */
    const char *fault;    /* What is wrong with it: "its size is 0". */
    uint64_t shift;       /* Not 0: the links make sense only if the heap lies this much higher. */
    bool guessed;         /* Which blocks are free had to be worked out from stale links. */
} Walk;

/* `empty` is the heap before any call, and gives the rules and the layout. */
Walk headers_walk(const Heap *empty, const HeapImage *image);
void headers_destroy(Walk *walk);
