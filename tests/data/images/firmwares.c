/* Small firmwares whose calls are plain from their source. -DNAME picks one. */
#include "kernel.h"

#include <stdlib.h>

#define APART __attribute__((noinline, noipa))

void *volatile kept[32];
void *rx_buffer;
volatile uint32_t sink;

static void rest(void) {
    for (;;)
        vTaskDelay(FOREVER);
}

static APART void halt(void) {
    __asm volatile("cpsid i");
    for (;;) {}
}

#if defined(PLAIN)
static void job(void *argument) {
    vTaskDelay(5);
    vTaskDelete(NULL);
}
static void work(void *argument) {
    rx_buffer = pvPortMalloc(100); /* The test knows this line's number. */
    vTaskDelay(10);
    xTaskCreate(job, "job", 96, NULL, 2, NULL);
    vTaskDelay(10);
    vPortFree(rx_buffer);
    rest();
}

#elif defined(DRIVERS)
volatile uint32_t uwTick;
static APART int is_ready(void) {
    return (STATUS & 0x80) ? 1 : 0;
}
static APART int start_clock(void) {
    uint32_t start = uwTick;
    while (!(STATUS & 2))
        if (uwTick - start > 100)
            return -1;
    return 0;
}
static APART void paint_display(void) {
    for (uint32_t pixel = 0; pixel < 100000000; pixel++)
        REGISTER(0x60000000 + 4 * (pixel % 65536)) = pixel;
}
static void work(void *argument) {
    if (start_clock() != 0 || DATA != 0x68)
        halt();
    for (uint32_t start = uwTick; uwTick - start < 50;) {}
    for (volatile uint32_t i = 0; i < 2000000000; i++) {}
    paint_display();
    while (!is_ready())
        vTaskDelay(10);
    ((void (*)(void))0x1FFF1FF1)(); /* In ROM. */
    kept[0] = pvPortMalloc(100);
    rest();
}

#elif defined(ERROR_FOUND_LATER)
static uint32_t errors;
static APART void probe(void) {
    if (DATA != 0x68) {
        for (int i = 0; i < 3; i++)
            sink = i;
        errors++;
    }
}
static void work(void *argument) {
    probe();
    if (errors)
        halt();
    kept[0] = pvPortMalloc(100);
    rest();
}

#elif defined(FLOATS)
static void work(void *argument) {
    volatile double size = 12.5;
    kept[0] = pvPortMalloc(size * 8);
    vTaskDelay(1);
    kept[1] = pvPortMalloc(size * 16);
    rest();
}

#elif defined(LEAKS)
static void work(void *argument) {
    for (;;) {
        void *frame = pvPortMalloc(200);
        kept[0] = pvPortMalloc(24);
        vTaskDelay(100);
        vPortFree(frame);
    }
}

#elif defined(RUNS_OUT)
void vApplicationMallocFailedHook(void) {
    halt();
}
static void work(void *argument) {
    kept[0] = pvPortMalloc(20000);
    kept[1] = pvPortMalloc(1000);
    rest();
}

#elif defined(FILLS_THE_HEAP)
static void work(void *argument) {
    while (pvPortMalloc(4000)) {}
    rest();
}

#elif defined(TWO_HEAPS)
static void work(void *argument) {
    kept[0] = malloc(40);
    kept[1] = calloc(3, 10);
    kept[1] = realloc(kept[1], 300);
    free(kept[0]);
    kept[2] = pvPortMalloc(100);
    rest();
}
void *_sbrk(ptrdiff_t bytes) {
    static char arena[1024], *top = arena;
    return (top += bytes) - bytes;
}

#elif defined(DEEP_STACK)
static void deep(void *argument) {
    volatile uint32_t buffer[DEEP_STACK / 4];
    buffer[0] = 1;
    rest();
}
static void work(void *argument) {
    kept[0] = pvPortMalloc(1000);
    xTaskCreate(deep, "deep", 128, NULL, 1, NULL);
    rest();
}

#elif defined(ODD_NAME)
static void work(void *argument) {
    xTaskCreate((TaskFunction *)rest, "a\"\nb=%s\033[2J", 128, NULL, 1, NULL);
    rest();
}

#elif defined(ASKS_THE_DEBUGGER)
static void work(void *argument) {
    static const uint32_t arguments[] = {(uint32_t)"escaped", 4, 7};
    register uint32_t operation __asm("r0") = 1; /* Semihosting's "open". */
    register const uint32_t *block __asm("r1") = arguments;
    __asm volatile("bkpt 0xAB" : "+r"(operation) : "r"(block));
    rest();
}

#elif defined(TOUCHES_ALL_MEMORY)
static void work(void *argument) {
    for (uint32_t address = 0x70000000; address < 0xA0000000; address += 4096)
        REGISTER(address) = 1;
    rest();
}

#elif defined(REWRITES_ITS_CODE)
static APART void count(void) {
    kept[sink++ % 32] = NULL;
}
static void work(void *argument) {
    for (volatile uint16_t *code = (uint16_t *)((uint32_t)count - 1);; count())
        *code = *code;
}

#elif defined(RECURSES)
static APART uint32_t down(uint32_t depth) {
    return down(depth + 1) + sink;
}
static void work(void *argument) {
    sink = down(0);
}

#elif defined(JUMPS_INTO_DATA)
static void work(void *argument) {
    ((void (*)(void))0x20010001)();
}

#elif defined(RESETS)
static void work(void *argument) {
    REGISTER(0xE000ED0C) = 0x05FA0004;
    rest();
}
#endif

int main(void) {
    start_with(work);
}
