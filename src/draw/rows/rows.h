/* rows.h: the scale: which bytes of a heap each row of a map shows.
 *
 * Rows show the part of the heap that the whole run touches, or the View's range. What is left out
 * of a region folds into one band, and a divider stands between regions. */
#pragma once

#include "draw/offsets.h"
#include "draw/scene.h"

typedef enum { BAND_ROW, BAND_FOLD, BAND_DIVIDER } BandKind;

typedef struct {
    BandKind kind;
    size_t region;
    uint64_t address, size_bytes; /* A divider's are those of the space between two regions. */
    Rect rect;
} Band;

typedef struct {
    Band *bands; /* stb_ds, in address order. */
    Rect area;   /* All of it, with the gutter. */
    Rect gutter; /* Left of the rows, for their offsets. */
    int offset_digits;
    uint64_t row_bytes;
    int width; /* Of a full row. */
} Rows;

/* Lays a panel's rows out in `area`. Panels that share a picture get the same scale. */
void rows_lay_out(Rows *rows, const Scene *scene, size_t panel, Rect area);

/* Where a byte starts; an address beyond the band gives the band's edge. */
int rows_x(const Rows *rows, const Band *band, uint64_t address);
/* The part of a band that shows these bytes. False if it shows none of them. A fold is not to
 * scale, so all of it stands for any of its bytes. */
bool rows_piece(const Rows *rows, const Band *band, uint64_t address, uint64_t size_bytes,
                Rect *piece);
bool rows_address_at(const Rows *rows, int x, int y, uint64_t *address);
