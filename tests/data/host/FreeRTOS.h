/* What the mock kernel declares. It stands in for task.h and the kernel's other headers too. */
#ifndef INC_FREERTOS_H
#define INC_FREERTOS_H

#include "FreeRTOSConfig.h"

#define tskKERNEL_VERSION_MAJOR 11
#define tskKERNEL_VERSION_MINOR 2
#define tskKERNEL_VERSION_BUILD 0
#define taskSCHEDULER_NOT_STARTED 1
#define portBYTE_ALIGNMENT 8

typedef long BaseType_t;
typedef unsigned long UBaseType_t;
typedef uint32_t TickType_t;
typedef void *TaskHandle_t, *QueueHandle_t, *TimerHandle_t, *EventGroupHandle_t;
typedef void (*TaskFunction_t)(void *), (*TimerCallbackFunction_t)(void *);

extern const char *running_task;
extern TickType_t tick;
extern int suspensions;

#if INCLUDE_xTaskGetSchedulerState
BaseType_t xTaskGetSchedulerState(void);
#endif
TickType_t xTaskGetTickCount(void);
const char *pcTaskGetName(TaskHandle_t task);
void vTaskSuspendAll(void);
BaseType_t xTaskResumeAll(void);
BaseType_t xTaskCreate(TaskFunction_t code, const char *name, uint16_t depth, void *argument,
                       UBaseType_t priority, TaskHandle_t *handle);
void *pvPortMalloc(size_t size_bytes);
void vPortFree(void *pointer);
size_t xPortGetFreeHeapSize(void);
size_t xPortGetMinimumEverFreeHeapSize(void);

#endif
