#include "kernel.h"

#include <string.h>

typedef struct Task {
    uint32_t *sp;
    struct {
        uint32_t unused[3];
        struct Task *owner;
        uint32_t container;
    } items[2];
    uint32_t priority;
    uint32_t *stack;
    char name[16];
    struct Task *next;
    uint32_t wakes_at;
    uint32_t unused;
} Task;
_Static_assert(sizeof(Task) == TCB_BYTES, "the tests know this size");

Task *volatile pxCurrentTCB;
volatile uint32_t xTickCount;
static Task *tasks, *volatile deleted;
static volatile uint32_t queued_item, is_queued;

static inline __attribute__((always_inline)) void yield(void) {
    REGISTER(0xE000ED04) = 1 << 28;
    __asm volatile("dsb\nisb" ::: "memory");
}

int xTaskCreate(TaskFunction *function, const char *name, uint32_t words, void *argument,
                uint32_t priority, void **handle) {
    uint32_t *stack = pvPortMalloc(4 * words);
    Task *task = stack ? pvPortMalloc(sizeof *task) : NULL;
    if (!task) {
        vPortFree(stack);
        return 0;
    }
    memset(task, 0, sizeof *task);
    strncpy(task->name, name, sizeof task->name - 1);
    task->priority = priority;
    task->stack = stack;
    *(Task *volatile *)&task->items[0].owner = task;
    *(Task *volatile *)&task->items[1].owner = task;
    /* r4 to r11, how to return, and the processor's own frame. */
    uint32_t *sp = task->sp = stack + words - 17;
    sp[8] = 0xFFFFFFFD;
    sp[9] = (uint32_t)argument;
    sp[15] = (uint32_t)function & ~1U;
    sp[16] = 1 << 24;
    task->next = tasks;
    tasks = task;
    if (handle)
        *handle = task;
    return 1;
}

void vTaskDelay(uint32_t ticks) {
    pxCurrentTCB->wakes_at = ticks == FOREVER ? FOREVER : xTickCount + ticks;
    yield();
}

void vTaskDelete(void *task) {
    (void)task;
    Task **link = &tasks;
    while (*link != pxCurrentTCB)
        link = &(*link)->next;
    deleted = *link;
    *link = deleted->next;
    vTaskDelay(FOREVER);
}

int xQueueReceive(void *queue, uint32_t *item, uint32_t ticks) {
    (void)queue;
    if (!is_queued)
        vTaskDelay(ticks);
    if (!is_queued)
        return 0;
    *item = queued_item;
    is_queued = 0;
    return 1;
}

void xQueueGenericSendFromISR(void *queue, const uint32_t *item) {
    (void)queue;
    queued_item = *item;
    is_queued = 1;
}

/* Of equal tasks the oldest runs. */
__attribute__((used)) uint32_t *vTaskSwitchContext(uint32_t *sp) {
    if (pxCurrentTCB)
        pxCurrentTCB->sp = sp;
    Task *best = NULL;
    for (Task *task = tasks; task; task = task->next)
        if (task->wakes_at <= xTickCount && (!best || task->priority >= best->priority))
            best = task;
    pxCurrentTCB = best;
    return best->sp;
}

/* Only the low registers are moved directly, so that this runs on a Cortex-M0 too. */
__attribute__((naked)) void PendSV_Handler(void) {
    __asm volatile(".syntax unified\n"
                   "mrs r0, psp\n subs r0, #36\n mov r1, r0\n stm r1!, {r4-r7}\n"
                   "mov r3, r8\n mov r4, r9\n mov r5, r10\n mov r6, r11\n mov r7, lr\n"
                   "stm r1!, {r3-r7}\n"
                   "bl vTaskSwitchContext\n"
                   "mov r1, r0\n adds r1, #16\n ldm r1!, {r3-r7}\n msr psp, r1\n"
                   "mov r8, r3\n mov r9, r4\n mov r10, r5\n mov r11, r6\n mov lr, r7\n"
                   "ldm r0!, {r4-r7}\n bx lr\n");
}

__attribute__((noinline)) void xTaskIncrementTick(void) {
    xTickCount++;
    for (Task *task = tasks; task; task = task->next)
        if (task->wakes_at == xTickCount)
            yield();
}

void SysTick_Handler(void) {
    xTaskIncrementTick();
}

static void prvIdleTask(void *argument) {
    (void)argument;
    for (;;) {
        if (deleted) {
            vPortFree(deleted->stack);
            vPortFree(deleted);
            deleted = NULL;
        }
    }
}

void vTaskStartScheduler(void) {
    static uint32_t first_switch[16];
    if (!xTaskCreate(prvIdleTask, "IDLE", 64, NULL, 0, NULL))
        return;
    REGISTER(0xE000E014) = 15999;
    REGISTER(0xE000E010) = 7;
    __asm volatile("msr psp, %0" ::"r"(first_switch + 16));
    yield();
}

extern uint32_t data_image[], data_start[], data_end[], bss_start[], bss_end[], stack_top[];
int main(void);

void Reset_Handler(void) {
    memcpy(data_start, data_image, 4 * (data_end - data_start));
    memset(bss_start, 0, 4 * (bss_end - bss_start));
    main();
    for (;;) {}
}

void Default_Handler(void) {
    for (;;) {}
}

void device_interrupt(void) __attribute__((weak, alias("Default_Handler")));

__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {
    (void (*)(void))stack_top, Reset_Handler,   Default_Handler, Default_Handler,
    [14] = PendSV_Handler,     SysTick_Handler, device_interrupt};
