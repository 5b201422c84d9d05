#define STB_DS_IMPLEMENTATION
#include "base/arrays.h"

#include "base/os/os.h"

/* Page faults would be a quarter of the time that a million calls take. */
void *arrays_resize(void *memory, size_t size_bytes) {
    enum { LARGE_BYTES = 2 << 20 };
    memory = memory_resize(memory, size_bytes);
    if (size_bytes >= LARGE_BYTES)
        os_expect_large(memory, size_bytes);
    return memory;
}
