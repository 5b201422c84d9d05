/* The mock kernel's scheduler: the program says which task runs, and when. */
#include "FreeRTOS.h"

#include <stdlib.h>

const char *running_task;
TickType_t tick;
int suspensions;

BaseType_t xTaskGetSchedulerState(void) {
    return running_task ? 0 : taskSCHEDULER_NOT_STARTED;
}

TickType_t xTaskGetTickCount(void) {
    return tick;
}

const char *pcTaskGetName(TaskHandle_t task) {
    if (task || !running_task)
        abort();
    return running_task;
}

void vTaskSuspendAll(void) {
    suspensions++;
}

BaseType_t xTaskResumeAll(void) {
    if (!suspensions--)
        abort();
    return 0;
}

#ifdef traceTASK_CREATE
BaseType_t xTaskCreate(TaskFunction_t code, const char *name, uint16_t depth, void *argument,
                       UBaseType_t priority, TaskHandle_t *handle) {
    void *stack = pvPortMalloc(4U * depth);
    struct {
        void *pxStack;
        const char *pcTaskName;
    } *tcb = pvPortMalloc(sizeof *tcb);
    (void)code, (void)argument, (void)priority, (void)handle;
    tcb->pxStack = stack;
    tcb->pcTaskName = name;
    traceTASK_CREATE(tcb);
    return 1;
}
#endif
