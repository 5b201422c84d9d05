#include "emulator/run/address_space.h"

#include "base/arrays.h"

#include <string.h>

/* The architecture's map, but for the ranges where chips usually have external RAM. */
static bool is_device_range(uint32_t address) {
    unsigned top = address >> 28;
    return (top >= 0x4 && top <= 0x6) || top == 0xA || top == 0xB || top >= 0xE;
}

MemoryChunk *space_add_chunk(AddressSpace *space, uint32_t address) {
    if (space->chunk_count == MAX_CHUNKS) {
        space->is_full = true;
        if (!space->spare)
            space->spare = memory_zeroed(1, sizeof *space->spare);
        return space->spare;
    }
    MemoryChunk *chunk = memory_zeroed(1, sizeof *chunk);
    chunk->is_device = is_device_range(address);
    uc_mem_map_ptr(space->engine, address - space_offset(address), CHUNK_BYTES, UC_PROT_ALL,
                   chunk->bytes);
    space->chunk_count++;
    return space->chunks[address >> CHUNK_BITS] = chunk;
}

uint32_t space_read(AddressSpace *space, uint32_t address, unsigned size_bytes) {
    if (size_bytes == 4 && address % 4 == 0)
        return image_word(space_chunk(space, address)->bytes + space_offset(address));
    uint32_t value = 0;
    for (unsigned i = 0; i < size_bytes; i++, address++)
        value |= (uint32_t)space_chunk(space, address)->bytes[space_offset(address)] << 8 * i;
    return value;
}

void space_write(AddressSpace *space, uint32_t address, unsigned size_bytes, uint32_t value) {
    for (unsigned i = 0; i < size_bytes; i++, address++) {
        MemoryChunk *chunk = space_chunk(space, address);
        chunk->bytes[space_offset(address)] = value >> 8 * i;
        chunk->is_dirty[space_offset(address) >> PAGE_BITS] = true;
    }
}

unsigned space_origin(AddressSpace *space, uint32_t address, unsigned size_bytes) {
    unsigned origin = 0;
    for (unsigned i = 0; i < size_bytes; i++, address++)
        origin |= space_chunk(space, address)->origins[space_offset(address)];
    return origin;
}

void space_set_origin(AddressSpace *space, uint32_t address, uint32_t size_bytes, unsigned kept,
                      unsigned added) {
    for (uint32_t i = 0; i < size_bytes && !space->is_full; i++, address++) {
        MemoryChunk *chunk = space_chunk(space, address);
        uint8_t *origin = &chunk->origins[space_offset(address)];
        *origin = (*origin & kept) | added;
        chunk->is_dirty[space_offset(address) >> PAGE_BITS] = true;
    }
}

void space_read_text(AddressSpace *space, uint32_t address, char *text, size_t capacity) {
    size_t length = 0;
    while (length + 1 < capacity && (text[length] = (char)space_read(space, address + length, 1)))
        length++;
    text[length] = '\0';
}

void space_place(AddressSpace *space, ImageSpan span) {
    for (uint32_t done = 0, count = 0; done < span.size_bytes && !space->is_full; done += count) {
        MemoryChunk *chunk = space_chunk(space, span.address + done);
        uint32_t offset = space_offset(span.address + done);
        count = MIN(span.size_bytes - done, CHUNK_BYTES - offset);
        chunk->is_device = false;
        if (span.bytes) {
            memcpy(chunk->bytes + offset, span.bytes + done, count);
            memset(chunk->origins + offset, BYTE_KNOWN, count);
        }
    }
}

void space_clear(AddressSpace *space) {
    for (size_t i = 0; i < COUNT_OF(space->chunks); i++) {
        MemoryChunk *chunk = space->chunks[i];
        if (chunk && space->chunk_count > MAX_CHUNKS / 2) { /* A wild run must not doom the next. */
            uc_mem_unmap(space->engine, (uint64_t)i << CHUNK_BITS, CHUNK_BYTES);
            free(chunk);
            chunk = space->chunks[i] = NULL;
        }
        for (size_t page = 0; chunk && page < COUNT_OF(chunk->is_dirty); page++)
            if (chunk->is_dirty[page]) {
                memset(chunk->bytes + (page << PAGE_BITS), 0, 1 << PAGE_BITS);
                memset(chunk->origins + (page << PAGE_BITS), 0, 1 << PAGE_BITS);
                chunk->is_dirty[page] = false;
            }
    }
    if (space->chunk_count > MAX_CHUNKS / 2)
        space->chunk_count = 0;
    space->is_full = false;
}

void space_free(AddressSpace *space) {
    for (size_t i = 0; i < COUNT_OF(space->chunks); i++)
        free(space->chunks[i]);
    free(space->spare);
}
