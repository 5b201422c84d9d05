#include "window/controls/pointer.h"

#include "base/arrays.h"
#include "window/controls/footer.h"
#include "window/controls/keys.h"
#include "window/typing/play.h"

#include <math.h>

static const double ZOOM_PER_NOTCH = 1.5;
enum { CLICK_SLACK_UNITS = 4 };

static bool hit_at_pointer(const Viewer *viewer, Hit *hit) {
    const Pointer *pointer = &viewer->pointer;
    return viewer_picture(viewer) && pointer->is_inside && !viewer->shows_help &&
           picture_hit(viewer_picture(viewer), pointer->x, pointer->y, hit);
}

const Block *pointer_block(const Viewer *viewer, const Timeline **timeline) {
    Hit hit;
    if (viewer->pointer.drag >= DRAG_PAN || !hit_at_pointer(viewer, &hit) || hit.block == NO_BLOCK)
        return NULL;
    *timeline = viewer->source->showing.reel->panels[hit.panel];
    return &(*timeline)->blocks[hit.block];
}

static bool is_on(const Viewer *viewer, Rect control) {
    return rect_contains(control, viewer->pointer.x, viewer->pointer.y);
}

static void scrub(Viewer *viewer) {
    Player *player = &viewer->player;
    player_seek(player, footer_step_at(viewer, viewer->pointer.x));
    player->playing = viewer->source->is_open && player_is_at_end(player);
}

void pointer_move(Viewer *viewer, int x, int y) {
    Pointer *pointer = &viewer->pointer;
    pointer->x = x;
    pointer->y = y;
    pointer->is_inside = viewer->needs_drawing = true;
    Picture *picture = viewer_picture(viewer);
    if (!picture)
        return;
    int slack = px(picture_painter(picture), CLICK_SLACK_UNITS);
    if (pointer->drag == DRAG_PRESSED && hypot(x - pointer->press_x, y - pointer->press_y) > slack)
        pointer->drag = DRAG_PAN;
    if (pointer->drag == DRAG_PAN && pointer->holds_byte)
        picture_pan(picture, &viewer->view, pointer->address, x, y);
    if (pointer->drag == DRAG_TIMELINE)
        scrub(viewer);
}

void pointer_leave(Viewer *viewer) {
    viewer->pointer.is_inside = false;
    viewer->needs_drawing = true;
}

static void grab_picture(Viewer *viewer) {
    Pointer *pointer = &viewer->pointer;
    Hit hit = {0};
    pointer->holds_byte = hit_at_pointer(viewer, &hit);
    pointer->address = hit.address;
    pointer->drag = DRAG_PRESSED;
    pointer->press_x = pointer->x;
    pointer->press_y = pointer->y;
}

void pointer_press(Viewer *viewer) {
    const Controls *controls = &viewer->controls;
    viewer->needs_drawing = true;
    viewer->shows_refusal = false;
    if (viewer->shows_help || is_on(viewer, controls->help)) {
        viewer->shows_help = !viewer->shows_help;
    } else if (is_on(viewer, controls->play)) {
        keys_press(viewer, KEY_CONTROL | ' '); /* With Ctrl it is a command even while typing. */
    } else if (viewer->player.story && is_on(viewer, controls->timeline)) {
        viewer->pointer.drag = DRAG_TIMELINE;
        scrub(viewer);
    } else {
        grab_picture(viewer);
    }
}

static void go_to_call(Viewer *viewer, uint32_t call) {
    if (call == NO_CALL)
        return;
    viewer->player.playing = false;
    player_seek(&viewer->player, reel_step_at(viewer->source->showing.reel, call + 1));
}

/* Where the next statement will run: at the end, or at the stop that a "what if" begins at. */
static bool is_live_now(const Viewer *viewer, const Block *block) {
    return block->freed_by == NO_CALL || (viewer->playground->scenario && !viewer->left.source);
}

static void click(Viewer *viewer) {
    const Timeline *timeline = NULL;
    const Block *block = pointer_block(viewer, &timeline);
    if (block && viewer->playground && is_live_now(viewer, block))
        play_free_block(viewer, block->call);
    else if (block)
        go_to_call(viewer, block->call);
}

void pointer_release(Viewer *viewer) {
    if (viewer->pointer.drag == DRAG_PRESSED)
        click(viewer);
    viewer->pointer.drag = DRAG_NONE;
    viewer->needs_drawing = true;
}

void pointer_right_click(Viewer *viewer) {
    const Timeline *timeline = NULL;
    const Block *block = pointer_block(viewer, &timeline);
    if (block)
        go_to_call(viewer, block->freed_by);
    viewer->needs_drawing = true;
}

void pointer_wheel(Viewer *viewer, double notches) {
    if (viewer_picture(viewer))
        picture_zoom(viewer_picture(viewer), &viewer->view, viewer->pointer.x, viewer->pointer.y,
                     pow(ZOOM_PER_NOTCH, notches));
    viewer->needs_drawing = true;
}
