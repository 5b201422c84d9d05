#include "schemes/host/backing.h"

#include "schemes/memory.h"

/* A pointer and its simulated address are equal modulo this. */
enum { ALIKE_BYTES = 4096 };

static uint8_t *make_buffer(Region region) {
    uint8_t *buffer = memory_zeroed(region.size_bytes + ALIKE_BYTES, 1);
    return buffer + (region.address - (uintptr_t)buffer) % ALIKE_BYTES;
}

void backing_init(Backing *backing, const HeapConfig *config, void *const *arrays) {
    backing->config = config;
    for (size_t i = 0; i < config->region_count; i++)
        backing->starts[i] = arrays[i] ? arrays[i] : make_buffer(config->regions[i]);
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
