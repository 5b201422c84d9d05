#include "draw/story/axis.h"

#include "base/arrays.h"

#include <math.h>

enum { FOLD_UNITS = 220, MOST_UNITS_PER_BYTE = 14, LEAST_LIVE_BYTES = 256, MOST_SLOTS = 48 };
static const double MOST_FOLD_SHARE = 0.4; /* Of the strip, for all folds together. */
static const double LEAST_GAIN = 1.35;     /* A fold must magnify the rest this much. */

static void add_busy(AxisPart **busy, uint64_t from, uint64_t to) {
    arrput(*busy, ((AxisPart){from, to}));
}

/* What blocks touch, and the headers and markers at the ends of each region. */
static void list_busy(const Story *story, size_t panel, AxisPart **busy) {
    const Timeline *timeline = story->reel->panels[panel];
    const HeapConfig *config = &timeline->config;
    uint64_t start = 0, margin = timeline->heap->header_bytes + config->align_bytes;
    bool has_few_slots = timeline->heap->scheme->order == ORDER_NEWEST_FIRST &&
                         timeline_figures(timeline, 0).hole_count <= MOST_SLOTS;
    for (size_t i = 0; i < config->region_count; i++) {
        uint64_t size_bytes = config->regions[i].size_bytes;
        Touched touched = story->touched[panel][i];
        if (story->live && (touched.to || i == 0))
            touched = (Touched){0, doubled_until(LEAST_LIVE_BYTES, touched.to)};
        else if (has_few_slots || !arrlen(timeline->blocks))
            touched = (Touched){0, size_bytes};
        add_busy(busy, start, start + MIN(margin, size_bytes));
        add_busy(busy, start + touched.from, start + MIN(touched.to + margin, size_bytes));
        start += size_bytes;
        add_busy(busy, start - MIN(margin, size_bytes), start);
    }
}

static int earlier_first(const void *a, const void *b) {
    return COMPARE(((const AxisPart *)a)->from, ((const AxisPart *)b)->from);
}

/* Returns how many of the parts are idle. */
static int cut_parts(StripAxis *axis, const Story *story, size_t first_panel, size_t end_panel) {
    AxisPart *busy = NULL;
    for (size_t panel = first_panel; panel < end_panel; panel++)
        list_busy(story, panel, &busy);
    arrsort(busy, earlier_first);
    arrclear(axis->parts);
    arrput(axis->parts, ((AxisPart){0, 1}));
    int idle_count = 0;
    for_each (part, busy) {
        uint64_t end = arrlast(axis->parts).to;
        if (part->from > end) {
            arrput(axis->parts, ((AxisPart){end, part->from, .is_idle = true}));
            arrput(axis->parts, *part);
            idle_count++;
        } else {
            arrlast(axis->parts).to = MAX(end, part->to);
        }
    }
    arrfree(busy);
    return idle_count;
}

/* Returns the width of all parts. */
static double spread(StripAxis *axis, double per_byte, double fold_width) {
    double left = 0;
    axis->per_byte = per_byte;
    for_each (part, axis->parts) {
        double to_scale = per_byte * (double)(part->to - part->from);
        part->is_folded = part->is_idle && to_scale > fold_width;
        part->left = left;
        part->width = part->is_folded ? fold_width : to_scale;
        left += part->width;
    }
    return left;
}

static void fit_parts(StripAxis *axis, int idle_count, double width, double scale) {
    enum { HALVINGS = 40 };
    double unfolded = width / (double)arrlast(axis->parts).to;
    double fold_width = fmin(FOLD_UNITS * scale, width * MOST_FOLD_SHARE / MAX(idle_count, 1));
    double low = unfolded, high = fmax(MOST_UNITS_PER_BYTE * scale, unfolded);
    for (int i = 0; i < HALVINGS; i++) {
        double middle = sqrt(low * high);
        *(spread(axis, middle, fold_width) > width ? &high : &low) = middle;
    }
    if (low < unfolded * LEAST_GAIN) {
        spread(axis, unfolded, INFINITY);
        return;
    }
    /* Where bytes are as wide as they may be, the folds take up what is left. */
    double widest = width;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (fold_width + widest) / 2;
        *(spread(axis, low, middle) > width ? &widest : &fold_width) = middle;
    }
    spread(axis, low, fold_width);
}

void axis_fit_run(StripAxis *axis, const Story *story, double width, double scale) {
    fit_parts(axis, cut_parts(axis, story, 0, story->reel->panel_count), width, scale);
}

void axis_fit_heap(StripAxis *axis, const Story *story, size_t panel, double width, double scale) {
    fit_parts(axis, cut_parts(axis, story, panel, panel + 1), width, scale);
}

void axis_fit_range(StripAxis *axis, uint64_t from, uint64_t to, double width) {
    assert(from < to && "a range holds a byte");
    arrclear(axis->parts);
    arrput(axis->parts, ((AxisPart){from, to}));
    spread(axis, width / (double)(to - from), INFINITY);
}

static double part_per_byte(const AxisPart *part) {
    return part->width / (double)(part->to - part->from);
}

double axis_place(const StripAxis *axis, double offset) {
    const AxisPart *part = axis->parts;
    while (part < &arrlast(axis->parts) && offset > (double)part->to)
        part++;
    return part->left + (offset - (double)part->from) * part_per_byte(part);
}

double axis_offset(const StripAxis *axis, double place) {
    const AxisPart *part = axis->parts;
    while (part < &arrlast(axis->parts) && place > part->left + part->width)
        part++;
    return (double)part->from + (place - part->left) / part_per_byte(part);
}
