/* scale.h: the heights at which a column shows the addresses of Flash, or of RAM.
 *
 * The memories are cut into slices wherever a piece ever starts or ends, so the scale stays fixed
 * while the story plays. Slices are to scale, except that small pieces get a row for their names,
 * and long empty stretches fold. */
#pragma once

#include "draw/chip/pieces.h"

typedef struct {
    Region region;
    uint32_t memory;
    bool opens_memory; /* It is the highest of its memory. */
    bool is_empty;     /* No contents ever lie here. */
    bool is_folded;
    float least_height;
    int top, bottom; /* Pixels below the column's top. */
} ColumnSlice;

/* Start from {0}. */
typedef struct {
    ColumnSlice *slices; /* stb_ds, in address order, which is from the bottom up. */
    int title_height;    /* Above each memory, where a column has several. */
    int height;
    bool is_stretched; /* Some slice is taller than to scale. */
} ChipScale;

/* Shows the memories of this kind that hold anything. `scale->slices` stays NULL if none does. */
void chip_scale_lay_out(ChipScale *scale, const Scene *scene, const Piece *pieces, MemoryKind kind,
                        int height);

typedef struct {
    size_t first, end;
} SliceRange;
/* The slices that lie in a region. */
SliceRange chip_scale_slices(const ChipScale *scale, Region region);

/* Fills `owners`, one for each slice, with the index of the last piece that covers it among those
 * for which `counts` holds; NO_INDEX if none does. */
void chip_scale_find_owners(const ChipScale *scale, const Piece *pieces,
                            bool (*counts)(const Piece *piece, const void *context),
                            const void *context, uint32_t *owners);
/* The slices from `first` up that have one owner, in one memory. */
SliceRange chip_scale_run(const ChipScale *scale, const uint32_t *owners, size_t first);
Region chip_scale_region(const ChipScale *scale, SliceRange range);
