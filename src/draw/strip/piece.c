/* piece.c: a request, drawn to scale, on its way from hole to hole. */
#include "base/arrays.h"
#include "draw/offsets.h"
#include "draw/paint/easing.h"
#include "draw/paint/widgets.h"
#include "draw/strip/track.h"

#include <math.h>

Rect piece_row(const Track *track) {
    Rect lane = track->lanes.request;
    rect_cut_bottom(&lane, MIN(lane.height > px(track->painter, 30) ? lane.height * 22 / 100
                                                                    : px(track->painter, 4),
                               px(track->painter, 16)));
    return rect_cut_bottom(
        &lane, MIN(MAX(lane.height * 88 / 100, MIN(lane.height, px(track->painter, 21))),
                   px(track->painter, 46)));
}

static Rect hole_rect(const Track *track, Hole hole) {
    return track_rect(track, hole.address, hole.size_bytes);
}

/* How far bytes would reach from an address, to the right or (if negative) to the left. */
static double reach_of(const Track *track, uint64_t address, double size_bytes) {
    double offset = (double)heap_offset_of(&track->timeline->config, address);
    return fabs(axis_place(track->axis, offset + size_bytes) - axis_place(track->axis, offset));
}

/* Over a hole, the piece starts where the hole does, unless its overhang would leave the picture
 * and has more room on the other side. It is cut off at the strip's ends. */
static Rect place_over(const Track *track, Hole hole) {
    Rect row = piece_row(track), slot = hole.size_bytes ? hole_rect(track, hole) : (Rect){row.x};
    double size_bytes = track->request.size_bytes, least = px(track->painter, 4);
    double width = hole.size_bytes ? reach_of(track, hole.address, size_bytes)
                                   : size_bytes * track->axis->per_byte;
    if (size_bytes <= hole.size_bytes)
        return (Rect){slot.x, row.y, (int)lround(CLAMP(width, 2, MAX(slot.width, 2))), row.height};
    width = MAX(width, slot.width + least);
    int right_room = rect_right(row) - rect_right(slot), left_room = slot.x - row.x,
        label_room = px(track->painter, 200);
    if (width - slot.width <= right_room || right_room >= label_room ||
        left_room < MIN(width - slot.width, label_room))
        return (Rect){slot.x, row.y, (int)lround(MIN(width, slot.width + MAX(right_room, least))),
                      row.height};
    double overhang = reach_of(track, hole.address, (double)hole.size_bytes - size_bytes);
    int shown = (int)lround(CLAMP(overhang, least, left_room));
    return (Rect){slot.x - shown, row.y, slot.width + shown, row.height};
}

/* Where it is put together: at the left, where the free list starts. */
static Rect first_place(const Track *track) {
    const BlockEvent *first = track->after.events;
    Rect rect =
        place_over(track, track->search.count ? (Hole){first->address, (uint32_t)first->size_bytes}
                                              : track->search.to);
    rect.x = track->lanes.request.x;
    return rect;
}

Rect piece_rect(const Track *track) {
    const HoleSearch *search = &track->search;
    bool lands = track->outcome == OUTCOME_ALLOCATED;
    if (!track->request.size_bytes || (lands && track->at.act > ACT_DROP))
        return (Rect){0};
    if (track->at.act == ACT_ASSEMBLE)
        return first_place(track);
    Rect rect = place_over(track, search->to);
    if (search->travelled < 1)
        rect = mix_rects(search->from.size_bytes ? place_over(track, search->from)
                                                 : first_place(track),
                         rect, search->travelled);
    if (!lands || track->at.act != ACT_DROP)
        return rect;
    /* Where a scheme cuts from a hole's far end, the piece slides there before it drops. */
    Rect landed = track_block_rect(track, &track->timeline->blocks[track->block].place);
    bool slides = abs(landed.x - rect.x) > px(track->painter, 8);
    rect.x = mix_pixels(rect.x, landed.x, ease_between(track->at.share, 0, 0.5F));
    return mix_rects(rect, landed, ease_between(track->at.share, slides ? 0.45F : 0, 1));
}

/* The data comes first; then the header slides on from above, and the gap from the right. */
static Rect paint_assembly(const Track *track, Rect rect, Colour colour) {
    Painter *painter = track->painter;
    const Placement *place = &track->request;
    float share = track->at.share, header = ease_between(share, 0.4F, 0.7F),
          gap = ease_between(share, 0.7F, 0.95F);
    Rect data = bytes_paint_block(track, rect, place, colour);
    Rect front = {rect.x, rect.y, data.x - rect.x, rect.height}, rest = data;
    Rect back = {rect_right(data), rect.y, rect_right(rect) - rect_right(data), rect.height};
    if (header < 1) {
        paint_fill(painter, front, COLOUR_CARD);
        front.width = MIN(front.width, (int)lround(place->header_bytes * track->axis->per_byte));
        paint_fill(painter, rect_cut_top(&front, mix_pixels(0, front.height, header)),
                   COLOUR_HEADER);
    }
    paint_fill(painter, rect_cut_right(&back, mix_pixels(back.width, 0, gap)), COLOUR_CARD);
    paint_fill(painter,
               rect_cut_right(&rest, mix_pixels(data.width, 0, ease_between(share, 0, 0.4F))),
               COLOUR_CARD);
    return data;
}

/* Where the piece's labels may go. */
typedef struct {
    Rect data;
    Rect taken; /* Of the row: by the piece, and by the labels beside it. */
} LabelRoom;

static bool label_beside(const Track *track, LabelRoom *room, bool on_right, TextStyle style,
                         const char *text) {
    Painter *painter = track->painter;
    Rect row = piece_row(track), box = {room->taken.x, row.y, 0, row.height};
    box.width = text_width(painter, style, text);
    box.x =
        on_right ? rect_right(room->taken) + px(painter, 14) : box.x - box.width - px(painter, 14);
    if (box.x < row.x || rect_right(box) > rect_right(row) || !text_fits(painter, style, box, text))
        return false;
    track_clear_behind(track, box);
    text_draw(painter, style, box, text);
    room->taken = rect_union(room->taken, box);
    return true;
}

/* Hatches what does not fit, and says how much that is wherever there is room. */
static void draw_overhang(const Track *track, Rect piece, LabelRoom *room) {
    Rect *data = &room->data;
    Painter *painter = track->painter;
    const HoleSearch *search = &track->search;
    Rect slot = search->to.size_bytes ? hole_rect(track, search->to) : (Rect){piece.x};
    bool on_right = piece.x >= slot.x;
    Rect rest = piece, over = on_right ? rect_cut_right(&rest, rect_right(piece) - rect_right(slot))
                                       : rect_cut_left(&rest, slot.x - piece.x);
    if (on_right) /* The header stays in sight. */
        rect_cut_left(&over, MIN(data->x - over.x, over.width - px(painter, 4)));
    Colour ink = tone_ink(search->tone), tint = tone_tint(search->tone);
    paint_pattern(painter, over, PATTERN_RISING, track_fade(track, tint, ink, 0.15F), tint);
    paint_outline(painter, over, px(painter, 2), ink);
    *data = rect_intersect(*data, rest);
    /* The strip's end may cut it off. */
    if ((track->request.size_bytes - search->to.size_bytes) * track->axis->per_byte >
            over.width + data->x - piece.x + px(painter, 24) &&
        over.width > px(painter, 40) &&
        (on_right ? rect_right(piece) >= rect_right(track->lanes.request)
                  : piece.x <= track->lanes.request.x)) {
        Rect end = on_right ? rect_cut_right(&over, px(painter, 30))
                            : rect_cut_left(&over, px(painter, 30));
        widget_tear(painter, rect_inset(end, px(painter, 8), 0));
    }
    chips_show_through(track,
                       piece); /* It may stay here, and an arrow must not seem to end on it. */
    Phrase text =
        format_phrase(search->to.size_bytes ? scene_words(track->scene, "%s too long")
                                            : scene_words(track->scene, "no hole for %s"),
                      format_bytes(track->request.size_bytes - search->to.size_bytes).text);
    TextStyle style = {FACE_PROSE_BOLD, track_type(track, 20, LEAST_TYPE), ink, ALIGN_CENTRE};
    const char *const texts[] = {text.text};
    if (track_label(track, style, rect_inset(track_clear_of_folds(track, over), px(painter, 4), 0),
                    texts, 1))
        return;
    if (!label_beside(track, room, on_right, style, text.text) &&
        !label_beside(track, room, !on_right, style, text.text)) {
        *data = track_clear_of_folds(track, *data);
        style = (TextStyle){style.face, style.size, COLOUR_BLOCK_TEXT, ALIGN_RIGHT};
        track_label(track, style,
                    rect_inset(rect_cut_right(data, data->width / 2), px(painter, 8), 0), texts, 1);
    }
}

/* Lines from the hole's ends up to the piece or, where it fits, from the piece's end down. */
static void draw_guides(const Track *track, Rect piece) {
    Painter *painter = track->painter;
    Rect slot = hole_rect(track, track->search.to);
    Colour ink = tone_ink(track->search.tone);
    Rect guide = {slot.x + px(painter, 1), rect_bottom(piece), px(painter, 2),
                  slot.y - rect_bottom(piece)};
    paint_fill(painter, guide, ink);
    guide.x = MIN(rect_right(slot) - px(painter, 1), rect_right(piece)) - guide.width;
    guide.height += rect_right(piece) < rect_right(slot) - px(painter, 4) ? slot.height / 6 : 0;
    paint_fill(painter, guide, ink);
}

static void label_piece(const Track *track, LabelRoom room, Colour colour) {
    bool is_whole = track->at.act != ACT_ASSEMBLE || track->at.share >= 0.95F;
    Figure size = format_bytes(is_whole ? track->request.size_bytes : track->request.data_bytes);
    Phrase needs = is_whole ? format_phrase(scene_words(track->scene, "needs %s"), size.text)
                            : format_phrase("%s", size.text);
    float shown = track->at.act == ACT_ASSEMBLE ? ease_between(track->at.share, 0.3F, 0.45F)
                  : track->outcome == OUTCOME_ALLOCATED && track->at.act == ACT_DROP
                      ? 1 - ease_between(track->at.share, 0, 0.4F)
                      : 1;
    if (shown <= 0)
        return;
    TextStyle style = {FACE_CODE_BOLD, track_type(track, 20, LEAST_TYPE),
                       track_fade(track, colour, COLOUR_BLOCK_TEXT, shown)};
    Rect box = rect_inset(room.data, px(track->painter, 8), 0);
    TextStyle outside = {style.face, style.size,
                         track_fade(track, COLOUR_CARD, COLOUR_TEXT, shown)};
    bool on_right =
        rect_right(room.taken) == rect_right(piece_rect(track)); /* No label is there yet. */
    if (!track_label(track, style, box, (const char *[]){needs.text}, 1) &&
        !label_beside(track, &room, on_right, outside, needs.text) &&
        !label_beside(track, &room, !on_right, outside, needs.text))
        track_label(track, style, box, (const char *[]){size.text}, 1);
}

void piece_draw(const Track *track) {
    Rect piece = piece_rect(track);
    if (!piece.width || !piece.height)
        return;
    const HoleSearch *search = &track->search;
    Colour colour = track->scene->story->colours.of_call[track->scene->call];
    bool drops = track->outcome == OUTCOME_ALLOCATED && track->at.act == ACT_DROP;
    bool is_held = track->at.act > ACT_ASSEMBLE && search->travelled >= 1 && !drops;
    const Placement *place = drops && track->at.share > 0.5F
                                 ? &track->timeline->blocks[track->block].place
                                 : &track->request;
    /* Held, its header is over the hole's, also where the overhang is on the left. */
    Rect body = piece;
    if (is_held && search->to.size_bytes)
        rect_cut_left(&body, hole_rect(track, search->to).x - piece.x);
    Rect data = track->at.act == ACT_ASSEMBLE ? paint_assembly(track, piece, colour)
                                              : bytes_paint_block(track, body, place, colour);
    LabelRoom room = {data, piece};
    if (is_held && track->request.size_bytes > search->to.size_bytes)
        draw_overhang(track, piece, &room);
    if (is_held && search->to.size_bytes)
        draw_guides(track, piece);
    if (is_held) {
        track_paint_folds(track, piece);
        room.data = track_clear_of_folds(track, room.data);
    }
    if (!is_held || search->to.size_bytes) /* Else the overhang says it all. */
        label_piece(track, room, colour);
}
