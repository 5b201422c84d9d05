/* First fit over a row of blocks, which lie where heap_4 would put them. */
#include "kernel.h"

#ifndef HEAP_BYTES
#define HEAP_BYTES 16384
#endif
#ifndef GUARD_BYTES
#define GUARD_BYTES 0 /* What a vendor may add to each block. */
#endif

typedef struct {
    uint32_t is_used, size_bytes;
} Header;

static _Alignas(8) char ucHeap[HEAP_BYTES];
static Header *volatile pxEnd;
size_t xFreeBytesRemaining;

static Header *after(Header *block) {
    return (Header *)((char *)block + block->size_bytes);
}

__attribute__((weak)) void vApplicationMallocFailedHook(void) {}

void *pvPortMalloc(size_t size_bytes) {
    Header *block = (Header *)ucHeap;
    if (!pxEnd) {
        block->size_bytes = xFreeBytesRemaining = HEAP_BYTES - sizeof *block;
        pxEnd = after(block);
    }
    size_t needed = (size_bytes + GUARD_BYTES + sizeof *block + 7) & ~7U;
    for (; size_bytes && block < pxEnd; block = after(block)) {
        while (!block->is_used && after(block) < pxEnd && !after(block)->is_used)
            block->size_bytes += after(block)->size_bytes;
        if (block->is_used || block->size_bytes < needed)
            continue;
        size_t rest = block->size_bytes - needed;
        if (rest > 2 * sizeof *block) {
            block->size_bytes = needed;
            *after(block) = (Header){0, rest};
        }
        block->is_used = 1;
        xFreeBytesRemaining -= block->size_bytes;
        return block + 1;
    }
    vApplicationMallocFailedHook();
    return NULL;
}

void vPortFree(void *data) {
    if (!data)
        return;
    Header *block = (Header *)data - 1;
    block->is_used = 0;
    xFreeBytesRemaining += block->size_bytes;
}

size_t xPortGetFreeHeapSize(void) {
    return xFreeBytesRemaining;
}
