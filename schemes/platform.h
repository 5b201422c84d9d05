/* platform.h: the chips and kernel releases that a heap can be modelled for. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { TARGET_CORTEX_M, TARGET_HOST64, TARGET_AVR, TARGET_COUNT } TargetId;

typedef struct {
    const char *name;    /* As typed: "cortex-m". */
    const char *title;   /* As shown: "Cortex-M". */
    uint32_t word_bytes; /* A pointer, and a size_t. */
    uint64_t size_max;
    uint32_t default_align;
    uint64_t default_base;
} Target;

extern const Target targets[TARGET_COUNT];

/* A FreeRTOS release, as a number that compares in release order. */
typedef uint32_t Kernel;
#define KERNEL(major, minor, patch) ((Kernel)((major)*10000 + (minor)*100 + (patch)))
#define DEFAULT_KERNEL KERNEL(11, 2, 0)
enum { DEFAULT_HEAP_BYTES = 4096 };

extern const Kernel kernel_releases[]; /* Oldest first. */
extern const size_t kernel_release_count;

/* Reads "10.3.1", "V10.3.1" or "11.2". False unless that is a release. */
bool kernel_parse(const char *text, Kernel *kernel);

typedef struct {
    char text[16];
} KernelName;
KernelName kernel_name(Kernel kernel);
