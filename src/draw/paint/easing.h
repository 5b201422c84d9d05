/* easing.h: the arithmetic of motion. A share runs from 0 to 1. */
#pragma once

#include "draw/paint/rect.h"

/* Starts and ends gently. */
static inline float ease(float share) {
    return share <= 0 ? 0 : share >= 1 ? 1 : share * share * (3 - 2 * share);
}

/* The eased share of a motion that takes only part of the time. */
static inline float ease_between(float share, float from, float to) {
    return ease((share - from) / (to - from));
}

static inline float mix(float from, float to, float share) {
    return from + (to - from) * share;
}

static inline int mix_pixels(int from, int to, float share) {
    return from + (int)((float)(to - from) * share + (to > from ? 0.5F : -0.5F));
}

static inline Rect mix_rects(Rect from, Rect to, float share) {
    return (Rect){mix_pixels(from.x, to.x, share), mix_pixels(from.y, to.y, share),
                  mix_pixels(from.width, to.width, share),
                  mix_pixels(from.height, to.height, share)};
}
