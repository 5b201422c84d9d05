/* layout.h: what an image's symbols say about its kernel and its heap. */
#pragma once

#include "emulator/image/image.h"
#include "schemes/scheme.h"

/* An address is 0 where the image has no such variable. */
typedef struct {
    bool has_allocator; /* False if every object is static, and the linker dropped the heap. */
    SchemeId scheme;    /* SCHEME_COUNT for an allocator that is none of the kernel's. */
    ImageSpan heap;     /* ucHeap */
    uint32_t counter;   /* The variable in which the allocator counts free or used bytes. */
    uint32_t current_task, tick_count, hal_tick_count, clock_hz;
    uint32_t tick_count_bytes;
    bool has_two_cores;
} KernelLayout;

/* Refuses an image without FreeRTOS, or whose allocator is no function of its own any more. */
bool layout_find(const ElfImage *image, KernelLayout *layout, Error *error);
