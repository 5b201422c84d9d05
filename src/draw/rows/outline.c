#include "draw/rows/outline.h"

#include "base/arrays.h"
#include "base/bisect.h"
#include "draw/paint/widgets.h"

typedef struct {
    Colour colour;
    int thickness;
    int outset; /* How far the line's outer edge lies outside the bytes. */
    bool dashed;
} Stroke;

static void paint_edge(Painter *painter, Rect edge, Stroke stroke) {
    if (edge.width > 0 && edge.height > 0)
        (stroke.dashed ? widget_dashes : paint_fill)(painter, edge, stroke.colour);
}

static bool adjoin(Rect upper, Rect lower) {
    return upper.width && lower.width && upper.x < rect_right(lower) && lower.x < rect_right(upper);
}

/* Along a piece at height y, except where it opens into `neighbour`. */
static void paint_side(Painter *painter, Rect piece, Rect neighbour, int y, Stroke stroke) {
    Rect edge = {piece.x, y, piece.width, stroke.thickness};
    if (!adjoin(piece, neighbour)) {
        paint_edge(painter, edge, stroke);
        return;
    }
    if (neighbour.x > piece.x)
        paint_edge(painter, rect_cut_left(&edge, neighbour.x - piece.x + stroke.thickness), stroke);
    int overhang = rect_right(piece) - rect_right(neighbour);
    if (overhang > 0)
        paint_edge(painter, rect_cut_right(&edge, overhang + stroke.thickness), stroke);
}

static void paint_piece(Painter *painter, Rect above, Rect piece, Rect below, Stroke stroke) {
    int thickness = stroke.thickness;
    paint_side(painter, piece, above, piece.y, stroke);
    paint_side(painter, piece, below, rect_bottom(piece) - thickness, stroke);
    Rect sides[] = {piece, {0}};
    if (adjoin(piece, below)) { /* Across the space between the two rows. */
        int left = MAX(piece.x, below.x), right = MIN(rect_right(piece), rect_right(below));
        sides[1] = (Rect){left, rect_bottom(piece), right - left, below.y - rect_bottom(piece)};
    }
    for (Rect *side = sides; side < sides + COUNT_OF(sides); side++) {
        paint_edge(painter, rect_cut_left(side, thickness), stroke);
        paint_edge(painter, rect_cut_right(side, thickness), stroke);
    }
}

static void paint_around(const HeapMap *map, Hole bytes, Stroke stroke) {
    const Band *bands = map->rows->bands;
    size_t index = 0;
    LOWER_BOUND(index, arrlenu(bands),
                bands[index].address + bands[index].size_bytes <= bytes.address);
    Rect above = {0}, piece = {0}, below;
    for (; index < arrlenu(bands) &&
           rows_piece(map->rows, &bands[index], bytes.address, bytes.size_bytes, &below);
         index++) {
        /* Around something narrow a solid line stays outside, or it would hide it. */
        bool narrow = !stroke.dashed && below.width < 6 * stroke.thickness;
        below.width = MAX(below.width, 1);
        below = rect_inset(below, narrow ? -stroke.thickness : -stroke.outset, -stroke.outset);
        if (piece.width)
            paint_piece(map->scene->painter, above, piece, below, stroke);
        above = piece;
        piece = below;
    }
    if (piece.width)
        paint_piece(map->scene->painter, above, piece, (Rect){0}, stroke);
}

void outline_bytes(const HeapMap *map, Hole bytes, Colour colour, bool bold) {
    const Painter *painter = map->scene->painter;
    int thickness = px(painter, bold ? 3 : 2), outset = (thickness + 1) / 2;
    if (bold)
        paint_around(map, bytes, (Stroke){COLOUR_CARD, thickness + px(painter, 1), outset});
    paint_around(map, bytes, (Stroke){colour, thickness, outset});
}

void outline_slot(const HeapMap *map, Hole bytes) {
    paint_around(map, bytes, (Stroke){COLOUR_QUIET, px(map->scene->painter, 1), 0, true});
}
