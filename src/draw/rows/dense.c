#include "draw/rows/dense.h"

#include "base/arrays.h"
#include "draw/paint/widgets.h"

typedef struct {
    uint64_t bytes[SPAN_KIND_COUNT], total_bytes;
    uint32_t block; /* The one with most data, or NO_BLOCK. */
    uint64_t block_bytes;
} PixelColumn;

/* Leaves *span at the first that reaches beyond `to`. */
static PixelColumn gather(const Span **span, const Span *end, uint64_t from, uint64_t to) {
    PixelColumn column = {.total_bytes = to - from, .block = NO_BLOCK};
    for (; *span < end && (*span)->address < to; ++*span) {
        uint64_t span_end = (*span)->address + (*span)->size_bytes;
        uint64_t bytes = MIN(span_end, to) - MAX((*span)->address, from);
        column.bytes[(*span)->kind] += bytes;
        if ((*span)->block != NO_BLOCK &&
            (column.block == NO_BLOCK ||
             ((*span)->kind == SPAN_DATA && bytes > column.block_bytes))) {
            column.block = (*span)->block;
            column.block_bytes = (*span)->kind == SPAN_DATA ? bytes : 0;
        }
        if (span_end > to)
            break;
    }
    return column;
}

static void paint_column(const HeapMap *map, const PixelColumn *column, Rect rect) {
    Painter *painter = map->scene->painter;
    bool has_block = column->block != NO_BLOCK;
    Colour colour = has_block ? colours_of_block(&map->scene->story->colours, map->motion->timeline,
                                                 column->block)
                              : COLOUR_FREE;
    int fade = has_block ? heap_map_fade(map, column->block) : 0, kinds_left = 0;
    for (int kind = 0; kind < SPAN_KIND_COUNT; kind++)
        kinds_left += column->bytes[kind] > 0;
    uint64_t bytes_left = column->total_bytes;
    for (int kind = 0; kind < SPAN_KIND_COUNT; kind++) {
        if (!column->bytes[kind])
            continue;
        /* However few its bytes, each kind keeps a pixel. */
        int height =
            (int)((column->bytes[kind] * (uint64_t)rect.height + bytes_left / 2) / bytes_left);
        kinds_left--;
        height = MAX(MIN(height, rect.height - kinds_left), 1);
        widget_bytes(painter, rect_cut_bottom(&rect, height), kind, colour, fade);
        bytes_left -= column->bytes[kind];
    }
}

bool dense_paint_row(const HeapMap *map, const Band *band) {
    const Snapshot *shown = map->motion->shown;
    uint64_t band_end = band->address + band->size_bytes, width = (uint64_t)band->rect.width;
    const Span *span = shown->spans + snapshot_span_from(shown, band->address);
    const Span *end = shown->spans + snapshot_span_from(shown, band_end - 1) + 1;
    if ((uint64_t)(end - span) <= width * 4 / 5)
        return false;
    for (uint64_t x = 0; x < width; x++) {
        PixelColumn column = gather(&span, end, band->address + x * band->size_bytes / width,
                                    band->address + (x + 1) * band->size_bytes / width);
        paint_column(map, &column,
                     (Rect){band->rect.x + (int)x, band->rect.y, 1, band->rect.height});
    }
    return true;
}
