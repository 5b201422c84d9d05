/* Just enough of a kernel to call the trace hooks as release 11.2.0 does: with the block's size,
 * or with 0 on failure while xWantedSize holds the size sought. Blocks lie end to end. */
#include "FreeRTOSConfig.h"

#include <stdio.h>
#include <stdlib.h>

#define tskKERNEL_VERSION_MAJOR 11
#define tskKERNEL_VERSION_MINOR 2
#define tskKERNEL_VERSION_BUILD 0
#define taskSCHEDULER_NOT_STARTED 1
#define portBYTE_ALIGNMENT 8
#define HEADER_BYTES (2 * sizeof(size_t))

static uint8_t ucHeap[configTOTAL_HEAP_SIZE] __attribute__((aligned(0x1000)));
static size_t used_bytes;
static const char *running_task;
static uint32_t tick;

#if INCLUDE_xTaskGetSchedulerState
static long xTaskGetSchedulerState(void) {
    return running_task ? 0 : taskSCHEDULER_NOT_STARTED;
}
#endif

static uint32_t xTaskGetTickCount(void) {
    return tick;
}

static const char *pcTaskGetName(void *task) {
    if (task || !running_task)
        abort();
    return running_task;
}

static void *pvPortMalloc(size_t xWantedSize) {
    size_t *header = NULL;
    void *pvReturn = NULL;
    xWantedSize = (xWantedSize + HEADER_BYTES + 7) / 8 * 8;
    if (used_bytes + xWantedSize <= sizeof ucHeap - HEADER_BYTES) {
        header = (size_t *)(ucHeap + used_bytes);
        header[1] = xWantedSize;
        used_bytes += xWantedSize;
        pvReturn = header + 2;
    }
    traceMALLOC(pvReturn, header ? header[1] : 0);
    return pvReturn;
}

static void vPortFree(void *pv) {
    traceFREE(pv, ((size_t *)pv)[-1]);
}

void heapreel_write(const char *text, size_t length) {
    fwrite(text, 1, length, stdout);
}

int main(void) {
    void *first = pvPortMalloc(100);
    running_task = "net mgr";
    tick = 4000000000u;
    pvPortMalloc(24);
    pvPortMalloc(900);
    running_task = "IDLE";
    vPortFree(first);
    return 0;
}
