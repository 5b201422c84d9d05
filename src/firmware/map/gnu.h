/* gnu.h: between reading a GNU map's rows, and working out what its sections are. */
#pragma once

#include "firmware/map/linked.h"

/* Stands for an input section whose name does not tell its kind. */
#define GNU_UNNAMED SECTION_KIND_COUNT

typedef struct {
    const char *name;
    Region region;         /* May be empty. */
    uint64_t load_address; /* As printed, or the address itself. */
    uint32_t memory;       /* That the address lies in, or NO_INDEX. */
    uint64_t input_bytes[SECTION_KIND_COUNT + 1];
} GnuOutput;

/* `outputs` are in the map's order; `image_marks` are the values of symbols that may point at an
 * image. Both are stb_ds arrays. Sets the chip's sections, the kinds of its memories, and totals.
 */
bool gnu_add_sections(Linked *linked, const GnuOutput *outputs, const uint64_t *image_marks,
                      Error *error);
