/* address_space.h: the 4 GiB that a firmware may touch, as plain memory that is made on demand.
 * Beside each byte stands where its value came from. */
#pragma once

#include "emulator/image/image.h"

#include <unicorn/unicorn.h>

enum { CHUNK_BITS = 20, CHUNK_BYTES = 1 << CHUNK_BITS, PAGE_BITS = 12, MAX_CHUNKS = 160 };

/* Bits, so that the origins of several bytes can be joined. */
typedef enum {
    BYTE_UNWRITTEN = 0,
    BYTE_KNOWN = 1,
    BYTE_MARKED = 2,   /* It came from hardware. */
    BYTE_VOLATILE = 4, /* An interrupt or DMA may change it at any time. Stores keep this bit. */
} ByteOrigin;

typedef struct {
    uint8_t bytes[CHUNK_BYTES], origins[CHUNK_BYTES];
    bool is_dirty[CHUNK_BYTES >> PAGE_BITS];
    bool is_device, has_code;
} MemoryChunk;

typedef struct {
    uc_engine *engine;
    MemoryChunk *chunks[1 << (32 - CHUNK_BITS)];
    unsigned chunk_count;
    bool is_full;       /* More than MAX_CHUNKS were asked for. */
    MemoryChunk *spare; /* Stands in for those. */
} AddressSpace;

MemoryChunk *space_add_chunk(AddressSpace *space, uint32_t address);

static inline MemoryChunk *space_chunk(AddressSpace *space, uint32_t address) {
    MemoryChunk *chunk = space->chunks[address >> CHUNK_BITS];
    return chunk ? chunk : space_add_chunk(space, address);
}

static inline uint32_t space_offset(uint32_t address) {
    return address & (CHUNK_BYTES - 1);
}

/* Sizes are 1 to 4 bytes. */
uint32_t space_read(AddressSpace *space, uint32_t address, unsigned size_bytes);
/* Leaves the origins as they are. */
void space_write(AddressSpace *space, uint32_t address, unsigned size_bytes, uint32_t value);

static inline uint32_t space_word(AddressSpace *space, uint32_t address) {
    return space_read(space, address, 4);
}

/* The bytes' origins, joined. */
unsigned space_origin(AddressSpace *space, uint32_t address, unsigned size_bytes);
/* Of each byte's origin, keeps the bits `kept` and sets the bits `added`. */
void space_set_origin(AddressSpace *space, uint32_t address, uint32_t size_bytes, unsigned kept,
                      unsigned added);
/* Copies a string, cut to fit. */
void space_read_text(AddressSpace *space, uint32_t address, char *text, size_t capacity);

/* Says that a span is memory and no device, and fills it with the span's bytes if it has any. */
void space_place(AddressSpace *space, ImageSpan span);
/* Makes all bytes unwritten zeros again. */
void space_clear(AddressSpace *space);
/* After the engine has been closed. */
void space_free(AddressSpace *space);
