#include "replay/snapshot.h"

#include "base/arrays.h"

static void record_event(void *context, BlockEvent event) {
    Snapshot *snapshot = context;
    arrput(snapshot->events, event);
}

static void seek_heap(Snapshot *snapshot, const Timeline *timeline, uint32_t position) {
    /* The last call must be run again, for its events. */
    const Checkpoint *checkpoint = timeline_checkpoint(timeline, position ? position - 1 : 0);
    uint32_t call = snapshot->position;
    if (!snapshot->heap || call > position || call < checkpoint->position) {
        heap_destroy(snapshot->heap);
        snapshot->heap = heap_clone(checkpoint->heap);
        call = checkpoint->position;
    }
    arrclear(snapshot->events);
    for (; call < position; call++)
        timeline_apply(timeline, snapshot->heap, call,
                       call + 1 == position ? (Sink){record_event, snapshot} : (Sink){0});
}

static int compare_addresses(const void *a, const void *b) {
    return COMPARE(((const Span *)a)->address, ((const Span *)b)->address);
}

/* Each live block and each hole as one piece, in address order. */
static Span *collect_pieces(const Snapshot *snapshot, const Timeline *timeline) {
    Span *pieces = NULL;
    for_each (block, timeline->blocks) {
        if (block_is_live(block, snapshot->position))
            arrput(pieces, ((Span){block->place.address, block->place.size_bytes,
                                   (uint32_t)(block - timeline->blocks), SPAN_DATA}));
        else if (block->call != NO_CALL && block->call >= snapshot->position)
            break;
    }
    const HoleList *holes = &snapshot->heap->holes;
    HoleCursor cursor;
    for (bool more = holes_seek_fit(holes, 0, &cursor); more; more = holes_next(holes, &cursor)) {
        Hole hole = holes_get(holes, &cursor);
        arrput(pieces, ((Span){hole.address, hole.size_bytes, NO_BLOCK, SPAN_FREE}));
    }
    arrsort(pieces, compare_addresses);
    return pieces;
}

/* Returns the address after the span. */
static uint64_t add_span(Snapshot *snapshot, uint64_t address, uint64_t size_bytes, uint32_t block,
                         SpanKind kind) {
    if (size_bytes)
        arrput(snapshot->spans, ((Span){address, (uint32_t)size_bytes, block, kind}));
    snapshot->totals[kind] += size_bytes;
    return address + size_bytes;
}

static void add_block(Snapshot *snapshot, const Placement *place, uint32_t block) {
    uint32_t lead_bytes = place->pointer_offset - place->header_bytes;
    uint64_t at = add_span(snapshot, place->address, place->header_bytes, block, SPAN_HEADER);
    at = add_span(snapshot, at, lead_bytes, block, SPAN_GAP);
    at = add_span(snapshot, at, place->data_bytes, block, SPAN_DATA);
    at = add_span(snapshot, at, placement_gap_bytes(place) - lead_bytes, block, SPAN_GAP);
    add_span(snapshot, at, place->spare_bytes, block, SPAN_SPARE);
    arrput(snapshot->live, block);
}

static void tile(Snapshot *snapshot, const Timeline *timeline) {
    arrclear(snapshot->spans);
    arrclear(snapshot->live);
    memset(snapshot->totals, 0, sizeof snapshot->totals);
    bool known = timeline_knows_free(timeline, snapshot->position);
    SpanKind hole_kind = known ? SPAN_FREE : SPAN_UNKNOWN;
    Span *pieces = collect_pieces(snapshot, timeline);
    size_t next = 0;
    for (size_t i = 0; i < timeline->config.region_count; i++) {
        Region region = timeline->config.regions[i];
        uint64_t at = region.address, end = region.address + region.size_bytes;
        for (; next < arrlenu(pieces) && pieces[next].address < end; next++) {
            Span piece = pieces[next];
            add_span(snapshot, at, piece.address - at, NO_BLOCK, SPAN_UNUSABLE);
            if (piece.block == NO_BLOCK)
                add_span(snapshot, piece.address, piece.size_bytes, NO_BLOCK, hole_kind);
            else
                add_block(snapshot, &timeline->blocks[piece.block].place, piece.block);
            at = piece.address + piece.size_bytes;
        }
        add_span(snapshot, at, end - at, NO_BLOCK, SPAN_UNUSABLE);
    }
    arrfree(pieces);
}

void snapshot_seek(Snapshot *snapshot, const Timeline *timeline, uint32_t position) {
    if (snapshot->heap && snapshot->position == position)
        return;
    seek_heap(snapshot, timeline, position);
    snapshot->position = position;
    tile(snapshot, timeline);
}

void snapshot_destroy(Snapshot *snapshot) {
    heap_destroy(snapshot->heap);
    arrfree(snapshot->spans);
    arrfree(snapshot->live);
    arrfree(snapshot->events);
    *snapshot = (Snapshot){0};
}

size_t snapshot_span_from(const Snapshot *snapshot, uint64_t address) {
    size_t low = 0, high = arrlenu(snapshot->spans);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (snapshot->spans[middle].address + snapshot->spans[middle].size_bytes <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
