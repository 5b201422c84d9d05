#include "draw/offsets.h"

#include "base/arrays.h"

uint64_t heap_offset_of(const HeapConfig *config, uint64_t address) {
    uint64_t offset = 0;
    for (size_t i = 0; i < config->region_count && address > config->regions[i].address; i++) {
        uint64_t inside = address - config->regions[i].address;
        offset +=
            i + 1 < config->region_count ? MIN(inside, config->regions[i].size_bytes) : inside;
    }
    return offset;
}

uint64_t heap_address_of(const HeapConfig *config, uint64_t offset) {
    size_t i = 0;
    for (; i + 1 < config->region_count && offset >= config->regions[i].size_bytes; i++)
        offset -= config->regions[i].size_bytes;
    return config->regions[i].address + offset;
}

size_t heap_region_of(const HeapConfig *config, uint64_t address) {
    size_t region = config->region_count - 1;
    while (region > 0 && config->regions[region].address > address)
        region--;
    return region;
}

const Timeline *heap_range_panel(const Reel *reel, uint64_t from_address, uint64_t to_address) {
    for (size_t i = 0; i < reel->panel_count; i++) {
        const HeapConfig *config = &reel->panels[i]->config;
        if (heap_offset_of(config, from_address) <
            MIN(heap_offset_of(config, to_address), heap_config_bytes(config)))
            return reel->panels[i];
    }
    return NULL;
}
