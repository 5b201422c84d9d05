#include "draw/rows/charts/lifetimes.h"

#include "base/arrays.h"
#include "draw/rows/panel.h"

/* The vertical axis: the touched part of each region, one on top of the other. */
typedef struct {
    uint64_t starts[MAX_REGIONS]; /* Where each region begins on it. */
    uint64_t size_bytes;
} Axis;

static Axis make_axis(const Scene *scene, size_t panel) {
    Axis axis = {.size_bytes = 1};
    for (size_t i = 0; i < scene->reel->panel_count; i++) {
        uint64_t total_bytes = 0;
        for (size_t region = 0; region < scene->reel->panels[i]->config.region_count; region++) {
            if (i == panel)
                axis.starts[region] = total_bytes;
            total_bytes += scene->story->touched[i][region].to;
        }
        axis.size_bytes = MAX(axis.size_bytes, total_bytes);
    }
    if (scene->story->live)
        axis.size_bytes = doubled_until(1, axis.size_bytes);
    return axis;
}

/* The least of 1, 2, 5, 10, 20 … times `unit` that is at least `least`. */
static uint64_t round_step(uint64_t least, uint64_t unit) {
    for (;; unit *= 10)
        for (uint64_t factor = 1; factor <= 5; factor += factor == 2 ? 3 : 1)
            if (unit * factor >= least)
                return unit * factor;
}

static void plot_blocks(Canvas *plot, const Scene *scene, size_t panel, const Axis *axis,
                        bool long_lived) {
    const Timeline *timeline = scene->reel->panels[panel];
    const HeapConfig *config = &timeline->config;
    /* Calls stand in for steps; the few that are no step do not move a pixel. */
    double x_scale = plot->width * (double)reel_step_count(scene->reel) /
                     ((double)chart_slot_count(scene->story) * timeline_end(timeline));
    double y_scale = plot->height / (double)axis->size_bytes;
    for_each (block, timeline->blocks) {
        int left = (int)((block->call + 1) * x_scale);
        int right = (int)((MIN(block->freed_by, timeline_end(timeline)) + 1.0) * x_scale + 0.5);
        if ((right - left > 2) != long_lived || left >= plot->width)
            continue;
        size_t region = heap_region_of(config, block->place.address);
        double low =
            (double)(axis->starts[region] + block->place.address - config->regions[region].address);
        int bottom = MIN((int)(low * y_scale + 0.5), plot->height - 1);
        int top =
            CLAMP((int)((low + block->place.size_bytes) * y_scale + 0.5), bottom + 1, plot->height);
        Colour colour = colours_of_block(&scene->story->colours, timeline,
                                         (uint32_t)(block - timeline->blocks));
        size_t width = (size_t)CLAMP(right - left, 1, plot->width - left);
        for (int y = plot->height - top; y < plot->height - bottom; y++)
            memset(plot->pixels + (ptrdiff_t)y * plot->width + left, colour, width);
    }
}

static void make_plot(Lifetimes *lifetimes, const Scene *scene, size_t panel, const Axis *axis,
                      Rect rect) {
    canvas_destroy(&lifetimes->plot);
    lifetimes->plot = canvas_create(rect.width, rect.height);
    lifetimes->call_count = scene->reel->calls_done;
    lifetimes->slot_count = chart_slot_count(scene->story);
    lifetimes->axis_bytes = axis->size_bytes;
    memset(lifetimes->plot.pixels, COLOUR_CARD, (size_t)rect.width * (size_t)rect.height);
    /* What lasts goes on top, or the churn would hide a leak. */
    plot_blocks(&lifetimes->plot, scene, panel, axis, false);
    plot_blocks(&lifetimes->plot, scene, panel, axis, true);
}

static void label_addresses(const Scene *scene, const Axis *axis, Rect gutter) {
    Painter *painter = scene->painter;
    TextStyle style = {FACE_CODE, 12, COLOUR_QUIET, ALIGN_RIGHT};
    int line = text_line_height(painter, style);
    uint64_t least = axis->size_bytes * (uint64_t)(2 * line) / (uint64_t)gutter.height + 1;
    uint64_t step = doubled_until(16, least);
    for (uint64_t offset = 0; offset <= axis->size_bytes; offset += step) {
        int y = rect_bottom(gutter) - (int)(offset * (uint64_t)gutter.height / axis->size_bytes);
        y = CLAMP(y - line / 2, gutter.y, rect_bottom(gutter) - line);
        text_draw(painter, style, (Rect){gutter.x, y, gutter.width - px(painter, 8), line},
                  format_brief(offset).text);
    }
}

static void label_steps(const Scene *scene, Rect row) {
    Painter *painter = scene->painter;
    uint64_t slots = chart_slot_count(scene->story);
    int width = text_width(painter, (TextStyle){FACE_CODE, 12}, format_count(slots * 10).text);
    uint64_t step =
        round_step(slots * (uint64_t)(width + px(painter, 24)) / (uint64_t)row.width + 1, 1);
    for (uint64_t at = step; at < slots; at += step) {
        Rect box = {row.x + (int)(at * (uint64_t)row.width / slots) - width / 2, row.y, width,
                    row.height};
        if (rect_right(box) <= rect_right(row) + px(painter, 10))
            text_draw(painter, (TextStyle){FACE_CODE, 12, COLOUR_QUIET, ALIGN_CENTRE}, box,
                      format_count(at).text);
    }
    text_draw(painter, (TextStyle){FACE_PROSE, 12, COLOUR_QUIET},
              rect_cut_left(&row, width / 2 + px(painter, 22)), scene_words(scene, "step"));
}

void lifetimes_draw(Lifetimes *lifetimes, const Scene *scene, size_t panel, Rect area) {
    Painter *painter = scene->painter;
    const Motion *motion = &scene->panels[panel].motion;
    Rect gutter = rect_cut_left(&area, px(painter, 56));
    Rect steps = rect_cut_bottom(&area, area.height >= px(painter, 80) ? px(painter, 20) : 0);
    rect_cut_right(&area, px(painter, 2));
    if (!scene->reel->calls_done || area.width < px(painter, 40) || area.height < px(painter, 20))
        return;
    Axis axis = make_axis(scene, panel);
    const Canvas *plot = &lifetimes->plot;
    /* A growing run is plotted again only once it has grown by about a pixel. */
    uint32_t slack = scene->script->ended ? 0 : lifetimes->call_count / 1024;
    if (scene->reel->calls_done > lifetimes->call_count + slack ||
        lifetimes->axis_bytes != axis.size_bytes ||
        lifetimes->slot_count != chart_slot_count(scene->story) || plot->width != area.width ||
        plot->height != area.height)
        make_plot(lifetimes, scene, panel, &axis, area);

    Rect shown = {area.x, area.y, chart_cursor_x(scene, motion, area) - area.x, area.height};
    paint_shape(painter, &(Shape){SHAPE_IMAGE, .rect = shown, plot->width, .data = plot->pixels});
    paint_fill(painter, (Rect){area.x, rect_bottom(area), area.width, px(painter, 1)}, COLOUR_LINE);
    chart_paint_cursor(scene, motion, area);
    gutter.height = area.height;
    label_addresses(scene, &axis, gutter);
    label_steps(scene, steps);
}

void lifetimes_destroy(Lifetimes *lifetimes) {
    canvas_destroy(&lifetimes->plot);
}
