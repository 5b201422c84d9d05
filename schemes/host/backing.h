/* backing.h: the real memory behind a heap's simulated addresses. It holds only the program's
 * data, so that a write past a block's end cannot damage the model. In a program that is built with
 * AddressSanitizer, every byte but the data of live blocks is guarded. */
#pragma once

#include "schemes/scheme.h"

typedef struct {
    const HeapConfig *config; /* Borrowed. */
    uint8_t *starts[MAX_REGIONS];
} Backing;

/* A region whose entry in `arrays` is NULL gets a buffer, which lasts as long as the program. */
void backing_init(Backing *backing, const HeapConfig *config, void *const *arrays);
/* `address` must lie in a region. */
void *backing_pointer(const Backing *backing, uint64_t address);
/* 0 for a pointer outside the heap. */
uint64_t backing_address(const Backing *backing, const void *pointer);
/* Opens a block's data to the program, or guards it again. */
void backing_guard(const Backing *backing, const Placement *place, bool is_guarded);
