/* damage.c: reads and writes that go where they must not, and the bytes that they spoil. */
#include "base/arrays.h"
#include "draw/strip/track.h"

typedef struct {
    uint64_t from, to;
} AddressRange;

/* The access so far. It advances byte by byte. */
static AddressRange accessed(const Track *track, const MemoryFault *fault) {
    float share = fault == track->fault ? track->pointed : 1;
    return (AddressRange){fault->address,
                          fault->address + (uint64_t)((double)fault->size_bytes * share + 0.5)};
}

/* The bytes that the access had a right to; none once their block is freed. */
static AddressRange allowed(const Track *track, const MemoryFault *fault) {
    uint32_t block = fault->kind == FAULT_OVERRUN && fault->allocation != NO_CALL
                         ? track->timeline->results[fault->allocation].block
                         : NO_BLOCK;
    if (block == NO_BLOCK)
        return (AddressRange){0};
    const Placement *place = &track->timeline->blocks[block].place;
    return (AddressRange){placement_pointer(place), placement_pointer(place) + place->data_bytes};
}

static Rect common_rect(const Track *track, AddressRange a, AddressRange b) {
    uint64_t from = MAX(a.from, b.from), to = MIN(a.to, b.to);
    return from < to ? track_rect(track, from, to - from) : (Rect){0};
}

bool damage_has_reached(const Track *track, const MemoryFault *fault, uint64_t address) {
    return fault->kind == FAULT_DAMAGED_HEADER || accessed(track, fault).to > address;
}

/* A header is hatched whole; other bytes along their top, which leaves their label legible. */
static void draw_spoilt(const Track *track, const MemoryFault *fault) {
    Painter *painter = track->painter;
    const Snapshot *shown = track->shown;
    AddressRange range = accessed(track, fault), own = allowed(track, fault);
    uint32_t position = track->scene->script->actions[fault->action].position;
    const Span *span = shown->spans + snapshot_span_from(shown, range.from);
    for (; span <= &arrlast(shown->spans) && span->address < range.to; span++) {
        bool is_newer = span->block != NO_BLOCK &&
                        !block_is_made(&track->timeline->blocks[span->block], position);
        if (is_newer || (span->address == own.from && span->kind == SPAN_DATA))
            continue;
        uint64_t end = span->address + span->size_bytes;
        uint64_t header_end = span->kind == SPAN_HEADER ? end
                              : span->kind == SPAN_FREE ? span->address + shown->heap->header_bytes
                                                        : span->address;
        Rect header = common_rect(track, range, (AddressRange){span->address, header_end});
        Rect rest = common_rect(track, range, (AddressRange){header_end, end});
        paint_pattern(painter, header, PATTERN_RISING, COLOUR_FAILURE, COLOUR_HEADER);
        paint_outline(painter, header, px(painter, 2), COLOUR_FAILURE);
        paint_pattern(painter, rect_cut_top(&rest, rest.height / 7), PATTERN_RISING,
                      COLOUR_FAILURE_TINT, COLOUR_FAILURE);
    }
}

/* Where bytes are wide enough, each shows the character that is written to it. */
static void spell_access(const Track *track, const MemoryFault *fault, Rect bar) {
    AddressRange range = accessed(track, fault), own = allowed(track, fault);
    for (uint64_t i = 0; i < MIN(range.to - range.from, FAULT_SHOWN_BYTES); i++) {
        Rect cell = track_rect(track, range.from + i, 1);
        bool is_allowed = range.from + i >= own.from && range.from + i < own.to;
        char text[] = {(char)fault->bytes[i], '\0'};
        if (fault->known_bytes >> i & 1 && fault->bytes[i] > ' ' && fault->bytes[i] < 0x7F)
            track_label(track,
                        (TextStyle){FACE_CODE_BOLD, LEAST_TYPE,
                                    is_allowed ? COLOUR_BLOCK_TEXT : COLOUR_CARD, ALIGN_CENTRE},
                        (Rect){cell.x, bar.y, cell.width, bar.height}, (const char *[]){text}, 1);
    }
}

static void draw_access(const Track *track, const MemoryFault *fault) {
    Painter *painter = track->painter;
    AddressRange range = accessed(track, fault);
    bool spells = fault->writes && track->axis->per_byte >= px(painter, 11) &&
                  track->lanes.request.height >= px(painter, 40);
    Rect lane = track->lanes.request, whole = common_rect(track, range, range),
         own = common_rect(track, range, allowed(track, fault));
    rect_cut_bottom(&lane, px(painter, 3));
    Rect bar = rect_cut_bottom(&lane, px(painter, spells ? 24 : 10));
    paint_fill(painter,
               (Rect){whole.x, bar.y, range.to > range.from ? MAX(whole.width, px(painter, 3)) : 0,
                      bar.height},
               COLOUR_FAILURE);
    if (own.width)
        paint_fill(painter, (Rect){own.x, bar.y, own.width, bar.height},
                   track->scene->story->colours.of_call[fault->allocation]);
    if (spells)
        spell_access(track, fault, bar);
}

void damage_draw(const Track *track) {
    enum { MOST_SHOWN = 50 };
    int shown = 0;
    for_each (fault, track->scene->script->faults)
        if (fault->panel == track->panel && fault->action < track->actions.end && fault->writes &&
            !fault_ends_panel(fault) && shown++ < MOST_SHOWN)
            draw_spoilt(track, fault);
    if (track->fault && !fault_ends_panel(track->fault))
        draw_access(track, track->fault);
}
