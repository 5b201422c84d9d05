#include "schemes/host/backing.h"

#include "schemes/memory.h"

/* A pointer and its simulated address are equal modulo this. */
enum { ALIKE_BYTES = 4096 };

/* AddressSanitizer's own; NULL in a program without it. */
void sanitizer_poison(const volatile void *start,
                      size_t size_bytes) __asm__("__asan_poison_memory_region")
    __attribute__((weak, visibility("default")));
void sanitizer_unpoison(const volatile void *start,
                        size_t size_bytes) __asm__("__asan_unpoison_memory_region")
    __attribute__((weak, visibility("default")));

static void *guarded(void *start, size_t size_bytes) {
    if (sanitizer_poison)
        sanitizer_poison(start, size_bytes);
    return start;
}

static uint8_t *make_buffer(Region region) {
    size_t size_bytes = region.size_bytes + ALIKE_BYTES;
    uint8_t *buffer = guarded(memory_zeroed(size_bytes, 1), size_bytes);
    return buffer + (region.address - (uintptr_t)buffer) % ALIKE_BYTES;
}

void backing_init(Backing *backing, const HeapConfig *config, void *const *arrays) {
    backing->config = config;
    for (size_t i = 0; i < config->region_count; i++)
        backing->starts[i] = arrays[i] ? guarded(arrays[i], config->regions[i].size_bytes)
                                       : make_buffer(config->regions[i]);
}

void *backing_pointer(const Backing *backing, uint64_t address) {
    size_t i = backing->config->region_count - 1;
    while (backing->config->regions[i].address > address)
        i--;
    return backing->starts[i] + (address - backing->config->regions[i].address);
}

uint64_t backing_address(const Backing *backing, const void *pointer) {
    for (size_t i = 0; i < backing->config->region_count; i++) {
        uint64_t offset = (uintptr_t)pointer - (uintptr_t)backing->starts[i];
        /* A block with no payload can end its region, and then points just past it. */
        if (offset <= backing->config->regions[i].size_bytes)
            return backing->config->regions[i].address + offset;
    }
    return 0;
}

void backing_guard(const Backing *backing, const Placement *place, bool is_guarded) {
    void *data = backing_pointer(backing, placement_pointer(place));
    if (is_guarded)
        guarded(data, place->data_bytes);
    else if (sanitizer_unpoison)
        sanitizer_unpoison(data, place->data_bytes);
}
