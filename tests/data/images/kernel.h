/* A toy kernel for the emulator's tests. It has FreeRTOS's names, and the shape of its control
 * blocks and of heap_4's blocks, but none of its code. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define FOREVER UINT32_MAX
#define REGISTER(address) (*(volatile uint32_t *)(address))
#define PINS REGISTER(0x40020010)
#define STATUS REGISTER(0x40011000)
#define DATA REGISTER(0x40011004)
#define DMA_TARGET REGISTER(0x4002640C)
#define TCB_BYTES 80

typedef void TaskFunction(void *argument);

void *pvPortMalloc(size_t size_bytes);
void vPortFree(void *block);
size_t xPortGetFreeHeapSize(void);

/* The stack is asked for first, then the control block. */
int xTaskCreate(TaskFunction *function, const char *name, uint32_t words, void *argument,
                uint32_t priority, void **handle);
void vTaskDelete(void *task);
void vTaskDelay(uint32_t ticks);
/* Makes the task IDLE, with 64 words. */
void vTaskStartScheduler(void);

/* There is one queue, of one word. */
int xQueueReceive(void *queue, uint32_t *item, uint32_t ticks);
void xQueueGenericSendFromISR(void *queue, const uint32_t *item);

/* A test may define these. */
void device_interrupt(void);
void vApplicationMallocFailedHook(void);

static inline void start_with(TaskFunction *function) {
    xTaskCreate(function, "work", 128, NULL, 1, NULL);
    vTaskStartScheduler();
}
