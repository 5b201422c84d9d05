/* image.h: a linked Cortex-M program as the emulator needs it: bytes, symbols and vector table.
 * The file is untrusted; whatever is offered here has been checked against its bounds. */
#pragma once

#include "base/error.h"
#include "base/little_endian.h"

#include <stdint.h>

enum { MAX_IMAGE_BYTES = 256 << 20, MAX_LOADED_BYTES = 32 << 20, MAX_CODE_BYTES = 4 << 20 };

typedef struct {
    uint32_t address, size_bytes;
    const uint8_t *bytes; /* In the file; NULL for RAM that the file does not fill. */
} ImageSpan;

static inline bool image_span_holds(ImageSpan span, uint32_t address) {
    return address - span.address < span.size_bytes;
}

typedef struct {
    const char *name;
    uint32_t address, size_bytes; /* No Thumb bit. Some tools give a function no size. */
} ImageSymbol;

enum { VECTOR_STACK, VECTOR_RESET, VECTOR_SVC = 11, VECTOR_PENDSV = 14, VECTOR_SYSTICK };
enum { VECTOR_FIRST_DEVICE = 16 };

/* The pointers are stb_ds arrays. All but `loaded` and `vectors` are in address order. */
typedef struct {
    struct Elf *elf;
    ImageSpan *loaded; /* What a programmer would write to the chip, at its load addresses. */
    ImageSpan *code;   /* Thumb instructions, at the addresses where they run. */
    ImageSpan *ram;    /* The writable sections. */
    ImageSymbol *functions, *variables;
    uint32_t vector_address;
    uint32_t *vectors; /* The stack pointer, then handlers with the Thumb bit, or 0. */
} ElfImage;

/* Borrows `bytes` until it is destroyed. Refuses a file that is damaged, stripped, or not for a
 * Cortex-M. The error has no place. */
ElfImage *image_load(char *bytes, size_t length, Error *error);
void image_destroy(ElfImage *image); /* Accepts NULL. */

/* Whether a symbol is `name`, with or without a compiler's suffix such as ".lto_priv.0". */
bool image_name_is(const char *symbol, const char *name);
/* These return NULL if there is none. */
const ImageSymbol *image_function(const ElfImage *image, const char *name);
const ImageSymbol *image_variable(const ElfImage *image, const char *name);
const ImageSymbol *image_variable_at(const ElfImage *image, uint32_t address);
const ImageSpan *image_span_at(const ImageSpan *sorted_spans, uint32_t address);

static inline uint32_t image_word(const uint8_t *bytes) {
    return (uint32_t)little_endian(bytes, 4);
}
/* The word that is programmed at an address. False if there is none. */
bool image_constant(const ElfImage *image, uint32_t address, uint32_t *word);
