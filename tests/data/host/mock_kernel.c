/* Just enough of a kernel to call the trace hooks as release 11.2.0 does: with the block's size,
 * or with 0 on failure while xWantedSize holds the size sought. Blocks lie end to end, and the last
 * one is given back when it is freed. */
#include "FreeRTOS.h"

#include <stdio.h>
#include <stdlib.h>

#define HEADER_BYTES (2 * sizeof(size_t))
#define IN_USE (SIZE_MAX / 2 + 1)

static uint8_t ucHeap[configTOTAL_HEAP_SIZE] __attribute__((aligned(0x1000)));
static size_t top_bytes, free_bytes = sizeof ucHeap - HEADER_BYTES, least_bytes = SIZE_MAX;

size_t xPortGetFreeHeapSize(void) {
    return free_bytes;
}

size_t xPortGetMinimumEverFreeHeapSize(void) {
    return least_bytes;
}

void *pvPortMalloc(size_t xWantedSize) {
    void *pvReturn = NULL;
    vTaskSuspendAll();
    xWantedSize = (xWantedSize + HEADER_BYTES + 7) / 8 * 8;
    if (top_bytes + xWantedSize <= sizeof ucHeap - HEADER_BYTES) {
        size_t *header = (size_t *)(ucHeap + top_bytes);
        header[1] = xWantedSize | IN_USE;
        top_bytes += xWantedSize;
        free_bytes -= xWantedSize;
        least_bytes = free_bytes < least_bytes ? free_bytes : least_bytes;
        pvReturn = header + 2;
    }
    traceMALLOC(pvReturn, pvReturn ? xWantedSize : 0);
    xTaskResumeAll();
    if (!pvReturn && suspensions)
        abort(); /* The malloc-failed hook may block. */
    return pvReturn;
}

void vPortFree(void *pv) {
    size_t *header = (size_t *)pv - 2;
    if (!(header[1] & IN_USE)) {
        puts("assert");
        exit(0);
    }
    header[1] -= IN_USE;
    free_bytes += header[1];
    if ((uint8_t *)header + header[1] == ucHeap + top_bytes)
        top_bytes -= header[1];
    traceFREE(pv, header[1]);
}
