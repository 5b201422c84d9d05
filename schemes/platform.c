#include "schemes/platform.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

const Target targets[TARGET_COUNT] = {
    [TARGET_CORTEX_M] = {"cortex-m", "Cortex-M", 4, UINT32_MAX, 8, 0x20000000},
    [TARGET_HOST64] = {"host64", "64-bit PC", 8, UINT64_MAX, 8, 0x20000000},
    [TARGET_AVR] = {"avr", "AVR", 2, UINT16_MAX, 1, 0x100},
};

const Kernel kernel_releases[] = {
    KERNEL(9, 0, 0),  KERNEL(10, 0, 0), KERNEL(10, 0, 1), KERNEL(10, 1, 0), KERNEL(10, 1, 1),
    KERNEL(10, 2, 0), KERNEL(10, 2, 1), KERNEL(10, 3, 0), KERNEL(10, 3, 1), KERNEL(10, 4, 0),
    KERNEL(10, 4, 1), KERNEL(10, 4, 2), KERNEL(10, 4, 3), KERNEL(10, 4, 4), KERNEL(10, 4, 5),
    KERNEL(10, 4, 6), KERNEL(10, 5, 0), KERNEL(10, 5, 1), KERNEL(10, 6, 0), KERNEL(10, 6, 1),
    KERNEL(10, 6, 2), KERNEL(11, 0, 0), KERNEL(11, 0, 1), KERNEL(11, 1, 0), KERNEL(11, 2, 0),
    KERNEL(11, 3, 0),
};
const size_t kernel_release_count = sizeof kernel_releases / sizeof kernel_releases[0];

bool kernel_parse(const char *text, Kernel *kernel) {
    unsigned long parts[3] = {0};
    text += *text == 'v' || *text == 'V';
    for (int i = 0; i < 3 && (i == 0 || *text); i++) {
        if ((i > 0 && *text++ != '.') || !isdigit((unsigned char)*text))
            return false;
        char *end = NULL;
        parts[i] = strtoul(text, &end, 10);
        text = end;
        if (parts[i] > 99)
            return false;
    }
    *kernel = KERNEL(parts[0], parts[1], parts[2]);
    for (size_t i = 0; !*text && i < kernel_release_count; i++)
        if (kernel_releases[i] == *kernel)
            return true;
    return false;
}

KernelName kernel_name(Kernel kernel) {
    KernelName name;
    snprintf(name.text, sizeof name.text, "%u.%u.%u", kernel / 10000, kernel / 100 % 100,
             kernel % 100);
    return name;
}
