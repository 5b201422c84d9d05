/* Firmwares that look finished in the emulator, but may allocate more on a board. -DNAME picks
 * one. None may be called complete. */
#include "kernel.h"

#define APART __attribute__((noinline, noipa))

void *volatile kept[32];
volatile uint32_t sink;

static void rest(void) {
    for (;;)
        vTaskDelay(FOREVER);
}

#if defined(SIZE_FROM_STRAP_TABLE)
static const uint16_t sizes[] = {100, 4000, 4000, 100};
static void work(void *argument) {
    kept[0] = pvPortMalloc(sizes[PINS & 3]);
    rest();
}

#elif defined(COUNT_FROM_BLANK_FLASH)
static void work(void *argument) {
    uint8_t count = *(const volatile uint8_t *)0x08030000;
    if (count == 0xFF || count == 0)
        count = 1;
    for (int i = 0; i < count; i++)
        kept[i % 32] = pvPortMalloc(64);
    rest();
}

#elif defined(SECOND_CALL_THROUGH_POINTER)
static APART void make(void) {
    kept[0] = pvPortMalloc(64);
}
void (*volatile maker)(void) = make;
static void work(void *argument) {
    uint32_t item;
    maker();
    xQueueReceive(NULL, &item, FOREVER);
    maker();
    rest();
}

#elif defined(ALLOCATOR_IN_A_TABLE)
struct Hooks {
    void *(*get)(size_t);
} hooks = {pvPortMalloc};
static APART void use(struct Hooks *table) {
    uint32_t item;
    kept[0] = table->get(64);
    xQueueReceive(NULL, &item, FOREVER);
    kept[1] = table->get(4000);
}
static void work(void *argument) {
    use(&hooks);
    rest();
}

#elif defined(WAITS_FOR_AN_INTERRUPT)
static void work(void *argument) {
    uint32_t item;
    xQueueReceive(NULL, &item, FOREVER);
    kept[0] = pvPortMalloc(64);
    rest();
}

#elif defined(LENGTH_SET_BY_INTERRUPT)
static volatile uint32_t length = 16;
void device_interrupt(void) {
    length = DATA;
}
static void work(void *argument) {
    vTaskDelay(100);
    kept[0] = pvPortMalloc(length);
    rest();
}

#elif defined(LENGTH_IN_A_DRIVERS_HANDLE)
struct Port {
    uint32_t state, errors, length;
} port = {.length = 16};
static APART void serve(struct Port *handle) {
    handle->length = DATA;
}
void device_interrupt(void) {
    serve(&port);
}
static void work(void *argument) {
    vTaskDelay(100);
    kept[0] = pvPortMalloc(port.length);
    rest();
}

#elif defined(LENGTH_SENT_BY_INTERRUPT)
void device_interrupt(void) {
    uint32_t length = DATA;
    xQueueGenericSendFromISR(NULL, &length);
}
static void work(void *argument) {
    uint32_t length = 16;
    xQueueReceive(NULL, &length, 100);
    kept[0] = pvPortMalloc(length);
    rest();
}

#elif defined(LENGTH_BY_DMA)
static volatile uint8_t frame[16];
static void work(void *argument) {
    DMA_TARGET = (uint32_t)frame;
    vTaskDelay(100);
    kept[0] = pvPortMalloc(16 + frame[5]);
    rest();
}

#elif defined(ONE_REVISION_NEEDS_MORE)
static uint32_t size = 100;
static APART void configure(void) {
    if (PINS == 0x2003) {
        for (int i = 0; i < 3; i++)
            sink = i;
        size = 4000;
    }
}
static void work(void *argument) {
    configure();
    kept[0] = pvPortMalloc(size);
    rest();
}

#elif defined(SIZE_IN_A_FAR_FIELD)
struct Probe {
    uint32_t id, kind, size;
};
static APART void probe(struct Probe *found) {
    found->size = 100;
    if (PINS == 0x55) {
        for (int i = 0; i < 3; i++)
            sink = i;
        found->size = 4000;
    }
}
static void work(void *argument) {
    struct Probe found;
    probe(&found);
    kept[0] = pvPortMalloc(found.size);
    rest();
}

#elif defined(ONE_BLOCK_FOR_EACH_PIN)
static void work(void *argument) {
    for (volatile int slot = 0; slot < 4; slot++)
        if (slot == 0 || (PINS >> 4 * slot & 15) == 5)
            kept[slot] = pvPortMalloc(64);
    rest();
}

#elif defined(ALLOCATES_AFTER_THE_RUN)
static void work(void *argument) {
    vTaskDelay(60000);
    kept[0] = pvPortMalloc(64);
    rest();
}

#elif defined(SLOW_LOOP_IS_CUT_OFF)
static void work(void *argument) {
    for (int i = 0; i < 20; i++) {
        kept[i] = pvPortMalloc(64);
        vTaskDelay(1000);
    }
    rest();
}

#elif defined(TWIN_COMES_LATE)
static APART void twin(void *delay) {
    vTaskDelay((uint32_t)delay);
    kept[0] = pvPortMalloc(64);
    rest();
}
static void work(void *argument) {
    xTaskCreate(twin, "early", 128, (void *)1, 1, NULL);
    xTaskCreate(twin, "late", 128, (void *)60000, 1, NULL);
    rest();
}

#elif defined(TWIN_IS_STARVED)
static APART void twin(void *argument) {
    kept[0] = pvPortMalloc(64);
    for (;;)
        sink = 1;
}
static void work(void *argument) {
    xTaskCreate(twin, "high", 128, NULL, 3, NULL);
    xTaskCreate(twin, "low", 128, NULL, 2, NULL);
    rest();
}

#elif defined(SWITCH_ON_STRAPS)
static uint32_t size;
static APART void configure(void) {
    switch (PINS & 7) {
    case 0: size = 100; sink = 9; break;
    case 1: size = 4000; sink = 2; sink = 3; break;
    case 2: size = 3000; break;
    case 3: size = 2000; sink = 7; sink = 1; sink = 4; break;
    case 4: size = 1000; DATA = 1; break;
    case 5: size = 1500; DATA = 8; sink = 0; break;
    case 6: size = 500; STATUS = 1; break;
    case 7: size = 100; STATUS = 3; DATA = 0; break;
    }
}
static void work(void *argument) {
    configure();
    kept[0] = pvPortMalloc(size);
    rest();
}

#elif defined(GETTER_CHOSEN_BY_STRAPS)
static uint32_t small(void) { return 100; }
static uint32_t large(void) { return 4000; }
static uint32_t (*const getters[])(void) = {small, large, large, small};
static void work(void *argument) {
    kept[0] = pvPortMalloc(getters[PINS & 3]());
    rest();
}

#elif defined(SIZE_COUNTED_BY_A_POLL)
static void work(void *argument) {
    uint32_t count = 1;
    while ((STATUS & 3) == 1)
        count++;
    kept[0] = pvPortMalloc(8 * count);
    rest();
}

#elif defined(SIZE_SURVIVES_RESET)
__attribute__((section(".noinit"))) uint32_t crash_log_bytes;
static void work(void *argument) {
    kept[0] = pvPortMalloc(16 + crash_log_bytes % 255);
    rest();
}

#elif defined(TAKES_HALF_OF_WHAT_IS_FREE)
static void work(void *argument) {
    kept[0] = pvPortMalloc(xPortGetFreeHeapSize() / 2);
    rest();
}

#elif defined(SIZE_FROM_A_LOOP_LIKE_A_DELAY)
static void work(void *argument) {
    volatile uint32_t size = 0;
    for (volatile int i = 0; i < 3000; i++)
        size++;
    kept[0] = pvPortMalloc(size);
    rest();
}

#elif defined(NAMED_LIKE_THE_KERNEL)
APART void vTaskDelayedStart(void) {
    if (PINS == 7)
        kept[0] = pvPortMalloc(64);
}
static void work(void *argument) {
    vTaskDelayedStart();
    rest();
}

#elif defined(INTERRUPT_ALLOCATES)
void device_interrupt(void) {
    kept[0] = pvPortMalloc(64);
}
static void work(void *argument) {
    rest();
}

#elif defined(TAKES_BYTES_BEHIND_THE_ALLOCATOR)
extern size_t xFreeBytesRemaining;
static void work(void *argument) {
    xFreeBytesRemaining -= 64;
    rest();
}

#elif defined(DELAY_LOOP_COUNTS_IN_A_HELPER)
static uint32_t total;
static APART void count(void) {
    total++;
}
static void work(void *argument) {
    for (int i = 0; i < 3000; i++)
        count();
    kept[0] = pvPortMalloc(total);
    rest();
}

#elif defined(HANDLER_PICKS_A_STATE)
static volatile uint32_t state;
static uint32_t size = 100;
void device_interrupt(void) {
    state = 2;
}
static APART void settle(void) {
    while (state == 2) {
        state = 0;
        size += 1000;
        vTaskDelay(1);
    }
}
static void work(void *argument) {
    vTaskDelay(10);
    settle();
    kept[0] = pvPortMalloc(size);
    rest();
}

#elif defined(WAITING_TASK_WOULD_RAISE_THE_SIZE)
static volatile uint32_t size = 100;
static void listen(void *argument) {
    uint32_t item;
    for (;;) {
        xQueueReceive(NULL, &item, FOREVER);
        size = 4000;
    }
}
void device_interrupt(void) {
    uint32_t item = 1;
    xQueueGenericSendFromISR(NULL, &item);
}
static void work(void *argument) {
    xTaskCreate(listen, "listen", 128, NULL, 2, NULL);
    vTaskDelay(1000);
    kept[0] = pvPortMalloc(size);
    rest();
}

#elif defined(TWO_CHECKS_RAISE_A_LOCAL)
static void work(void *argument) {
    uint32_t size = 100;
    if (PINS == 0x55) {
        for (int i = 0; i < 3; i++)
            sink = i;
        if (DATA == 0x66) {
            for (int i = 0; i < 3; i++)
                sink = i;
            size = 4000;
        }
    }
    kept[0] = pvPortMalloc(size);
    rest();
}

#elif defined(WAITING_TASK_WOULD_ADD_SLOTS)
static volatile uint8_t is_present[4] = {1};
static void listen(void *argument) {
    uint32_t slot;
    for (;;) {
        xQueueReceive(NULL, &slot, FOREVER);
        is_present[slot & 3] = 1;
    }
}
static void work(void *argument) {
    xTaskCreate(listen, "listen", 128, NULL, 2, NULL);
    vTaskDelay(1000);
    for (volatile int slot = 0; slot < 4; slot++)
        if (is_present[slot])
            kept[slot] = pvPortMalloc(64);
    rest();
}

#elif defined(INTERRUPT_FILLS_A_BLOCK)
struct Link {
    uint32_t state, length;
} *link;
void device_interrupt(void) {
    link->length = DATA;
}
static void work(void *argument) {
    link = pvPortMalloc(sizeof *link);
    link->length = 16;
    vTaskDelay(100);
    kept[0] = pvPortMalloc(((volatile struct Link *)link)->length);
    rest();
}

#elif defined(SIZE_IS_PARSED_FROM_A_UART)
#include <stdlib.h>
static void work(void *argument) {
    char line[4] = "";
    for (int i = 0; i < 3; i++) {
        while (!(STATUS & 32)) {}
        line[i] = DATA;
    }
    kept[0] = pvPortMalloc(16 + atoi(line));
    rest();
}

#elif defined(SIZE_IS_THE_TIME_A_DEVICE_TOOK)
extern volatile uint32_t xTickCount;
static APART void wait_for_device(void) {
    while (!(STATUS & 1))
        vTaskDelay(1);
}
static void work(void *argument) {
    wait_for_device();
    kept[0] = pvPortMalloc(16 + 8 * xTickCount);
    rest();
}

#elif defined(RECURSES_AFTER_AN_INTERRUPT)
static APART void grow(int depth) {
    uint32_t item;
    kept[depth] = pvPortMalloc(64);
    if (depth == 1)
        xQueueReceive(NULL, &item, FOREVER);
    if (depth < 8)
        grow(depth + 1);
    sink = 1;
}
static void work(void *argument) {
    grow(0);
    rest();
}

#elif defined(FREES_ONLY_IF_THE_DEVICE_IS_WELL)
static APART void send(void *frame) {
    if (STATUS == 0x40)
        return;
    for (int i = 0; i < 3; i++)
        sink = i;
    vPortFree(frame);
}
static void work(void *argument) {
    send(pvPortMalloc(1000));
    send(pvPortMalloc(1000));
    rest();
}

#elif defined(ONE_BLOCK_FOR_EACH_KEY_PRESS)
static APART void wait_for_key(void) {
    while (!(PINS & 1)) {}
}
static void work(void *argument) {
    for (;;) {
        wait_for_key();
        kept[0] = pvPortMalloc(64);
        vTaskDelay(100);
    }
}

#elif defined(FREED_WHEN_THE_TRANSFER_ENDS)
void device_interrupt(void) {
    vPortFree(kept[0]);
}
static void work(void *argument) {
    for (;;) {
        kept[0] = pvPortMalloc(64);
        DMA_TARGET = (uint32_t)kept[0];
        vTaskDelay(100);
    }
}

#elif defined(DRIVER_REPORTS_A_SIZE)
struct Card {
    uint32_t type, version, block_bytes;
} card;
APART void HAL_SD_Init(struct Card *found) {
    found->block_bytes = 512;
    if (DATA == 0x5A) {
        for (int i = 0; i < 3; i++)
            sink = i;
        found->block_bytes = 4096;
    }
}
static void work(void *argument) {
    HAL_SD_Init(&card);
    kept[0] = pvPortMalloc(card.block_bytes);
    rest();
}
#endif

int main(void) {
    start_with(work);
}
