/* heapreel/trace.h: makes FreeRTOS firmware print each pvPortMalloc and vPortFree for heapreel.
 *
 * Copy this file into the project, and end FreeRTOSConfig.h with
 *
 *     #define HEAPREEL_SCHEME 4
 *     #include "trace.h"
 *
 * where 4 stands for heap_4.c. Then supply heapreel_write, below. Nothing here allocates or uses
 * the C library. It serves FreeRTOS 9.0.0 and later, and is C89 but for `inline`.
 *
 *   HEAPREEL_SCHEME    Optional, 1 to 5. With it the trace gives the heap's address and size.
 *                      STM32CubeMX's USE_FreeRTOS_HEAP_4 and its like do as well.
 *   HEAPREEL_SETTINGS  Optional, more words for the first line, such as heap_5's regions:
 *                      "region=0x20000000:16384 region=0x30000000:65536"
 *
 * MIT licence, as the rest of heapreel. */
#ifndef HEAPREEL_TRACE_H
#define HEAPREEL_TRACE_H

/* Before the scheduler starts there is no task to name, and only this call can tell. */
#undef INCLUDE_xTaskGetSchedulerState
#define INCLUDE_xTaskGetSchedulerState 1

/* Some ports include FreeRTOSConfig.h from assembler. */
#if !defined(__ASSEMBLER__) && !defined(__ASSEMBLY__) && !defined(__IAR_SYSTEMS_ASM__) &&          \
    !defined(__IASMARM__) && !defined(__LANGUAGE_ASSEMBLY)

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#if defined(traceMALLOC) || defined(traceFREE)
#error "traceMALLOC or traceFREE is defined already: remove that, or heapreel's trace.h"
#endif

#ifdef __cplusplus
extern "C" {
#endif
/* Yours to supply: send these bytes, to a UART for example. The scheduler is suspended meanwhile,
 * so it must not block, take a mutex or allocate. The text is valid only during the call. */
void heapreel_write(const char *text, size_t length);
#ifdef __cplusplus
}
#endif

#ifndef HEAPREEL_SCHEME
#if defined(USE_FreeRTOS_HEAP_1)
#define HEAPREEL_SCHEME 1
#elif defined(USE_FreeRTOS_HEAP_2)
#define HEAPREEL_SCHEME 2
#elif defined(USE_FreeRTOS_HEAP_3)
#define HEAPREEL_SCHEME 3
#elif defined(USE_FreeRTOS_HEAP_4)
#define HEAPREEL_SCHEME 4
#elif defined(USE_FreeRTOS_HEAP_5)
#define HEAPREEL_SCHEME 5
#else
#define HEAPREEL_SCHEME 0
#endif
#endif

#if HEAPREEL_SCHEME == 1 || HEAPREEL_SCHEME == 2 || HEAPREEL_SCHEME == 4
#define HEAPREEL_ARRAY ucHeap, configTOTAL_HEAP_SIZE
#else
#define HEAPREEL_ARRAY NULL, 0
#endif

#if defined(__cplusplus) || (defined(__STDC_VERSION__) && __STDC_VERSION__ >= 199901L)
#define HEAPREEL_INLINE static inline
#else
#define HEAPREEL_INLINE static __inline
#endif

/* Holds an address and a tick count, without 64-bit division on a small chip. */
#if UINTPTR_MAX > ULONG_MAX
typedef uintptr_t HeapreelNumber;
#else
typedef unsigned long HeapreelNumber;
#endif

/* Static, since the idle task frees too and has little stack. Text that outgrows it, as the first
 * line does, is written in pieces. */
typedef struct {
    unsigned char length, started;
    char text[94];
} HeapreelLine;

HEAPREEL_INLINE void heapreel_put(HeapreelLine *line, char character) {
    line->text[line->length++] = character;
    if (character == '\n' || line->length == sizeof line->text) {
        heapreel_write(line->text, line->length);
        line->length = 0;
    }
}

HEAPREEL_INLINE void heapreel_put_text(HeapreelLine *line, const char *text) {
    for (; *text; text++)
        heapreel_put(line, (char)((unsigned char)*text < ' ' ? ' ' : *text));
}

HEAPREEL_INLINE void heapreel_put_number(HeapreelLine *line, const char *label,
                                         HeapreelNumber value, unsigned radix) {
    HeapreelNumber place = 1;
    heapreel_put_text(line, label);
    while (value / place >= radix)
        place *= radix;
    for (; place; place /= radix)
        heapreel_put(line, "0123456789abcdef"[value / place % radix]);
}

HEAPREEL_INLINE void heapreel_put_settings(HeapreelLine *line, unsigned major, unsigned minor,
                                           unsigned patch, unsigned align_bytes, const void *array,
                                           size_t array_bytes) {
    heapreel_put_text(line, "heapreel-trace 1");
#if HEAPREEL_SCHEME
    heapreel_put_number(line, " scheme=heap_", HEAPREEL_SCHEME, 10);
#endif
    heapreel_put_number(line, " kernel=", major, 10);
    heapreel_put_number(line, ".", minor, 10);
    heapreel_put_number(line, ".", patch, 10);
    /* A target stands for any chip whose pointers have its size. */
    heapreel_put_text(line, sizeof array == 2   ? " target=avr"
                            : sizeof array == 4 ? " target=cortex-m"
                                                : " target=host64");
    heapreel_put_number(line, " align=", align_bytes, 10);
    if (array) {
        heapreel_put_number(line, " heap=", array_bytes, 10);
        heapreel_put_number(line, " base=0x", (uintptr_t)array, 16);
    }
#if HEAPREEL_SCHEME
    heapreel_put_text(line, HEAPREEL_SCHEME == 3 ? " sizes=requested" : " sizes=block");
#endif
#ifdef HEAPREEL_SETTINGS
    heapreel_put_text(line, " " HEAPREEL_SETTINGS);
#endif
    heapreel_put(line, '\n');
    line->started = 1;
}

HEAPREEL_INLINE void heapreel_put_call(HeapreelLine *line, int frees, const void *pointer,
                                       size_t size_bytes, HeapreelNumber ticks, const char *owner) {
    heapreel_put_text(line, frees ? "heapreel: free" : "heapreel: malloc");
    heapreel_put_number(line, " addr=0x", (uintptr_t)pointer, 16);
    if (size_bytes || !frees)
        heapreel_put_number(line, " size=", size_bytes, 10);
    heapreel_put_number(line, " time=", ticks, 10);
    heapreel_put_text(line, " owner=");
    heapreel_put_text(line, owner);
    heapreel_put(line, '\n');
}

/* The rest expands inside heap_N.c, where the kernel's names are in scope. */
#define HEAPREEL_OWNER                                                                             \
    (xTaskGetSchedulerState() == taskSCHEDULER_NOT_STARTED ? "main" : pcTaskGetName(NULL))

/* From 11.2.0 the hook is given 0 on failure, but pvPortMalloc's xWantedSize has the size. */
#define traceMALLOC(pointer, size_bytes)                                                           \
    do {                                                                                           \
        static HeapreelLine heapreel_line;                                                         \
        if (!heapreel_line.started)                                                                \
            heapreel_put_settings(&heapreel_line, tskKERNEL_VERSION_MAJOR,                         \
                                  tskKERNEL_VERSION_MINOR, tskKERNEL_VERSION_BUILD,                \
                                  portBYTE_ALIGNMENT, HEAPREEL_ARRAY);                             \
        heapreel_put_call(&heapreel_line, 0, pointer, (pointer) ? (size_bytes) : xWantedSize,      \
                          xTaskGetTickCount(), HEAPREEL_OWNER);                                    \
    } while (0)

#define traceFREE(pointer, size_bytes)                                                             \
    do {                                                                                           \
        static HeapreelLine heapreel_line;                                                         \
        heapreel_put_call(&heapreel_line, 1, pointer, size_bytes, xTaskGetTickCount(),             \
                          HEAPREEL_OWNER);                                                         \
    } while (0)

#endif /* Not assembler. */
#endif
