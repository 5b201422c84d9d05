/* axis.h: where each byte lies along the strip, for all panels and the whole run.
 *
 * Bytes are counted through a heap's regions as if they touched (see offsets.h). All are drawn to
 * one scale, except that a long stretch which no block ever touches is folded short. */
#pragma once

#include "draw/story/story.h"

typedef struct {
    uint64_t from, to; /* Offsets. */
    double left, width;
    bool is_idle; /* No block ever lies here. */
    bool is_folded;
} AxisPart;

/* Start from {0}. Lengths are in pixels from the strip's left end. */
typedef struct {
    AxisPart *parts; /* stb_ds, from left to right; never empty once laid out. */
    double per_byte;
} StripAxis;

/* `scale` is in pixels per layout unit. */
void axis_fit_run(StripAxis *axis, const Story *story, double width, double scale);
/* The same for one heap alone, along a short length. */
void axis_fit_heap(StripAxis *axis, const Story *story, size_t panel, double width, double scale);
/* Shows only these offsets, with no fold. */
void axis_fit_range(StripAxis *axis, uint64_t from, uint64_t to, double width);

/* Both run on to scale past either end. */
double axis_place(const StripAxis *axis, double offset);
double axis_offset(const StripAxis *axis, double place);
