/* Firmware for the mock kernel. Its argument picks what it does. */
#include "FreeRTOS.h"
#define HEAPREEL_IMPLEMENTATION
#include "trace.h"

#include <stdio.h>
#include <string.h>

void heapreel_write(const char *text, size_t length) {
    fwrite(text, 1, length, stdout);
}

static void fail_once(void) {
    void *first = pvPortMalloc(100);
    running_task = "net mgr";
    tick = 4000000000U;
    pvPortMalloc(24);
    pvPortMalloc(900);
    running_task = "IDLE";
    vPortFree(first);
}

/* 10,000 calls by six tasks, mostly a few ticks apart, and at times an hour. */
static void churn(void) {
    static const char *const tasks[] = {"net", "sensor", "Tmr Svc", "ui", "parser", "telemetry"};
    uint32_t seed = 1, i;
    for (i = 0; i < 5000; i++) {
        void *block;
        seed = seed * 1103515245U + 12345U;
        running_task = tasks[(seed >> 16) % 6];
        tick += i % 1000 == 999 ? 3600000 : (seed >> 20) % 24;
        block = pvPortMalloc(1 + (seed >> 8) % 900);
        tick += (seed >> 12) % 3;
        vPortFree(block);
    }
}

#if HEAPREEL_WRAP && HEAPREEL_BUFFER
static void free_twice(void) {
    void *block;
    xTaskCreate(NULL, "blink", 64, NULL, 1, NULL);
    running_task = "blink";
    block = pvPortMalloc(5);
    vPortFree(block);
    puts("idle");
    heapreel_drain();
    puts("busy");
    vPortFree(block);
}
#endif

int main(int count, char **arguments) {
    if (count < 2)
        fail_once();
    else if (strcmp(arguments[1], "churn") == 0)
        churn();
#if HEAPREEL_WRAP && HEAPREEL_BUFFER
    else
        free_twice();
#endif
#if HEAPREEL_BUFFER
    heapreel_flush();
#endif
    return suspensions;
}
