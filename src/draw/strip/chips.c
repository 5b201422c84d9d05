/* chips.c: pointers. A variable is a named chip that keeps its place, and its value is an arrow.
 * A pointer inside a block is an arrow from that block. */
#include "base/arrays.h"
#include "draw/paint/curve.h"
#include "draw/paint/easing.h"
#include "draw/strip/track.h"

#include <math.h>

static TextStyle chip_style(const Track *track) {
    return (TextStyle){FACE_CODE_BOLD,
                       track->lanes.chips.height >= px(track->painter, 32) ? 20 : LEAST_TYPE,
                       COLOUR_BLOCK_TEXT, ALIGN_CENTRE};
}

static Phrase chip_text(const Track *track, TextId name, bool is_null) {
    return format_phrase(is_null ? "%s = NULL" : "%s", script_text(track->scene->script, name));
}

static ChipPlace *find_place(const Track *track, TextId name) {
    for_each (place, track->chip_places)
        if (place->name == name)
            return place;
    return NULL;
}

static bool is_the_point(const Track *track, const PointerMove *move) {
    const Script *script = track->scene->script;
    bool found = move->copied_from != NO_POINTER || move->loses_block;
    for_each (other, script->moves)
        found |= other->panel == move->panel && other->copied_from == move->pointer;
    for_each (fault, script->faults)
        found |= fault->panel == move->panel && fault->pointer == move->pointer;
    return found;
}

/* Gives a variable a place over the first byte that it points at, if the row has room left. */
static void add_place(Track *track, const PointerMove *move, int *room) {
    Painter *painter = track->painter;
    Rect rect = rect_inset(track->lanes.chips, 0, track->lanes.chips.height / 16);
    bool is_ever_null = false;
    uint64_t address = 0;
    for_each (other, track->scene->script->moves) {
        if (other->panel != move->panel || other->name != move->name || other->holder != NO_CALL ||
            other->kind != MOVE_SET)
            continue;
        is_ever_null |= !other->address;
        address = address || other->target == NO_CALL ? address : other->address;
    }
    rect.width =
        text_width(painter, chip_style(track), chip_text(track, move->name, is_ever_null).text) +
        px(painter, 26);
    rect.x =
        address ? (int)track_x(track, address) - rect.width / 2 : rect_right(track->lanes.chips);
    if (rect.width + px(painter, 8) > *room)
        return;
    *room -= rect.width + px(painter, 8);
    /* In order from left to right. */
    ptrdiff_t index = arrlen(track->chip_places);
    arrput(track->chip_places, (ChipPlace){0});
    for (; index > 0 &&
           2 * track->chip_places[index - 1].rect.x + track->chip_places[index - 1].rect.width >
               2 * rect.x + rect.width + 1;
         index--)
        track->chip_places[index] = track->chip_places[index - 1];
    track->chip_places[index] = (ChipPlace){move->name, rect};
}

void chips_lay_out(Track *track) {
    Rect row = track->lanes.chips;
    int room = row.height ? row.width : 0, space = px(track->painter, 8);
    arrclear(track->chip_places);
    /* Where not all have room, those that are the point come first. */
    for (int round = 0; round < 2; round++)
        for_each (move, track->scene->script->moves)
            if (room > 6 * space && move->panel == track->panel && move->holder == NO_CALL &&
                !find_place(track, move->name) && (round || is_the_point(track, move)))
                add_place(track, move, &room);
    int edge = row.x;
    for_each (place, track->chip_places) {
        place->rect.x = MAX(place->rect.x, edge);
        edge = rect_right(place->rect) + space;
    }
    edge = rect_right(row);
    for (ptrdiff_t i = arrlen(track->chip_places) - 1; i >= 0; i--) {
        Rect *rect = &track->chip_places[i].rect;
        rect->x = MIN(rect->x, edge - rect->width);
        edge = rect->x - space;
    }
}

/* NULL unless the allocation has given this panel a block. */
static const Block *block_of(const Track *track, uint32_t allocation) {
    uint32_t block = allocation == NO_CALL ? NO_BLOCK : track->timeline->results[allocation].block;
    return block == NO_BLOCK ? NULL : &track->timeline->blocks[block];
}

static bool dangles(const Track *track, const PointerMove *pointer) {
    const Block *block = block_of(track, pointer->target);
    return block && block->freed_by < track->shown->position;
}

static bool is_misused(const Track *track, const PointerMove *pointer) {
    const Call *calls = track->scene->script->calls;
    if (track->fault)
        return track->fault->pointer == pointer->pointer && track->pointed > 0 &&
               track->fault->kind != FAULT_OVERRUN;
    return outcome_is_fault(track->outcome) && track->outcome != OUTCOME_NEVER_FREES &&
           calls[track->scene->call].target == pointer->target &&
           calls[track->scene->call].name == pointer->name;
}

/* Where a pointer's arrow starts. False if it is not drawn. */
static bool find_tail(const Track *track, const PointerMove *pointer, Point *tail) {
    const Block *holder = block_of(track, pointer->holder);
    if (holder) {
        uint64_t field = placement_pointer(&holder->place) + pointer->offset;
        Rect bytes =
            track_rect(track, field,
                       MIN(track->timeline->config.target->word_bytes, holder->place.data_bytes));
        *tail = (Point){(float)bytes.x + (float)bytes.width / 2,
                        (float)(bytes.y + px(track->painter, 11))};
        return bytes.width > 0 && block_is_live(holder, track->shown->position);
    }
    const ChipPlace *place = pointer->holder == NO_CALL ? find_place(track, pointer->name) : NULL;
    if (place)
        *tail = (Point){(float)place->rect.x + (float)place->rect.width / 2,
                        (float)rect_bottom(place->rect)};
    return place;
}

static bool find_arrow(const Track *track, const PointerMove *pointer, Curve *curve) {
    Point tail;
    if (!pointer || !block_of(track, pointer->target) || !find_tail(track, pointer, &tail))
        return false;
    Rect lane = track->lanes.request;
    Point tip = {track_x(track, pointer->address), (float)rect_bottom(lane) - 1};
    float drop = tip.y - tail.y, reach = fabsf(tip.x - tail.x) / (float)lane.width;
    if (pointer->holder == NO_CALL) {
        *curve = (Curve){tail, {tail.x, tail.y + drop * 0.6F}, {tip.x, tip.y - drop * 0.75F}, tip};
    } else {
        float top = tip.y - (float)lane.height * fminf(0.62F + 1.2F * reach, 1.2F);
        *curve = (Curve){tail, {tail.x, top}, {tip.x, top}, tip};
    }
    return true;
}

static Point mix_points(Point from, Point to, float share) {
    return (Point){mix(from.x, to.x, share), mix(from.y, to.y, share)};
}

static Colour arrow_colour(const Track *track, const PointerMove *pointer) {
    return is_misused(track, pointer) ? COLOUR_FAILURE
           : dangles(track, pointer)  ? COLOUR_CHART
                                      : COLOUR_TEXT;
}

/* A copy peels off the arrow that it is copied from. Any other new value swings over from the old
 * one, or grows. */
static void draw_arrow(const Track *track, const PointerMove *old, const PointerMove *now) {
    const float thickness = 2.2F;
    float share = old == now ? 1 : track->pointed;
    Curve from, to, source;
    bool had = old != now && find_arrow(track, old, &from), has = find_arrow(track, now, &to);
    bool is_copy = has && share < 1 && now->copied_from != NO_POINTER &&
                   find_arrow(track, track->pointers_before[now->copied_from], &source);
    if (had && (!has || is_copy))
        curve_draw_arrow(track->painter, &from, 1 - share, thickness, arrow_colour(track, old));
    if (!has || (share <= 0 && (is_copy || !had)))
        return;
    from = is_copy ? source : had ? from : to;
    Curve curve = {
        mix_points(from.start, to.start, share), mix_points(from.leaving, to.leaving, share),
        mix_points(from.arriving, to.arriving, share), mix_points(from.tip, to.tip, share)};
    curve_draw_arrow(track->painter, &curve, is_copy || had ? 1 : share, thickness,
                     arrow_colour(track, had && !is_copy && share < 0.5F ? old : now));
}

static void draw_chip(const Track *track, const PointerMove *pointer) {
    const ChipPlace *place = find_place(track, pointer->name);
    if (!place)
        return;
    TextStyle style = chip_style(track);
    Phrase text = chip_text(track, pointer->name, !pointer->address);
    const Block *block = block_of(track, pointer->target);
    Colour fill = block ? track_colour(track, (uint32_t)(block - track->timeline->blocks))
                        : COLOUR_CARD,
           border = fill;
    if (is_misused(track, pointer)) {
        fill = border = COLOUR_FAILURE;
        style.colour = COLOUR_CARD;
    } else if (!block || dangles(track, pointer)) {
        fill = block ? COLOUR_LINE : COLOUR_CARD;
        border = COLOUR_CHART;
        style.colour = block ? COLOUR_QUIET : COLOUR_TEXT;
    }
    int width = text_width(track->painter, style, text.text) + px(track->painter, 26);
    Rect rect = rect_inset(place->rect, MAX(place->rect.width - width, 0) / 2, 0);
    paint_rounded(track->painter, rect, rect.height / 2, fill, border);
    text_draw(track->painter, style, rect, text.text);
}

/* A dot, and the member's name beside it if the block has room above its label. */
static void draw_member(const Track *track, const PointerMove *pointer,
                        const PointerMove *const *others) {
    Painter *painter = track->painter;
    Point tail;
    if (!find_tail(track, pointer, &tail))
        return;
    int radius = px(painter, 5);
    paint_rounded(painter,
                  (Rect){(int)tail.x - radius, (int)tail.y - radius, 2 * radius, 2 * radius},
                  radius, pointer->address ? COLOUR_BLOCK_TEXT : COLOUR_CARD, COLOUR_BLOCK_TEXT);
    const Placement *place = &block_of(track, pointer->holder)->place;
    Rect data = track_rect(track, placement_pointer(place), place->data_bytes);
    for_each (other, others)
        if (*other && *other != pointer && (*other)->holder == pointer->holder)
            return;
    if (data.height < px(painter, 94) ||
        (track->outcome == OUTCOME_FREED && &track->timeline->blocks[track->block].place == place))
        return;
    data.height = px(painter, 21);
    Rect left = rect_cut_left(&data, (int)tail.x - 2 * radius - data.x);
    rect_cut_left(&data, 4 * radius);
    bool on_left = left.width > data.width;
    track_label(
        track,
        (TextStyle){FACE_CODE, LEAST_TYPE, COLOUR_BLOCK_TEXT, on_left ? ALIGN_RIGHT : ALIGN_LEFT},
        on_left ? left : data,
        (const char *[]){chip_text(track, pointer->name, !pointer->address).text,
                         pointer->address ? "" : "NULL"},
        2);
}

/* Of several variables with one name, as in a recursion, the latest is shown. */
static bool is_hidden(const PointerMove *const *pointers, ptrdiff_t index) {
    for (ptrdiff_t i = index + 1;
         pointers[index] && pointers[index]->holder == NO_CALL && i < arrlen(pointers); i++)
        if (pointers[i] && pointers[i]->holder == NO_CALL &&
            pointers[i]->name == pointers[index]->name)
            return true;
    return false;
}

void chips_draw(const Track *track) {
    const PointerMove **shown = NULL;
    for (ptrdiff_t i = 0; track->lanes.chips.height && i < arrlen(track->pointers_after); i++) {
        const PointerMove *old = track->pointers_before[i], *now = track->pointers_after[i];
        /* A new chip is there as soon as its arrow starts; a value changes when the arrow is
         * through. */
        arrput(shown, track->pointed >= (old ? 0.9F : 0.01F) ? now : old);
    }
    for (ptrdiff_t i = 0; i < arrlen(shown); i++)
        if (!is_hidden(shown, i))
            draw_arrow(track, track->pointers_before[i], track->pointers_after[i]);
    for (ptrdiff_t i = 0; i < arrlen(shown); i++) {
        if (shown[i] && shown[i]->holder != NO_CALL)
            draw_member(track, shown[i], shown);
        else if (shown[i] && !is_hidden(shown, i))
            draw_chip(track, shown[i]);
    }
    arrfree(shown);
}
