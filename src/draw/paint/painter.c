#include "draw/paint/painter.h"

#include "base/arrays.h"
#include "draw/paint/fonts.h"

#include <math.h>

/* Filled in as pairs of colours meet. Rows of inks are allocated on first use. */
struct Blends {
    struct Ramp {
        bool known;
        Colour shades[BLEND_STEPS + 1];
    } * by_ink[256];
};

Painter *painter_create(bool dark, Language language, Error *error) {
    Fonts *fonts = fonts_create(error);
    if (!fonts)
        return NULL;
    Painter *painter = memory_resize(NULL, sizeof *painter);
    *painter = (Painter){.theme = theme_make(dark),
                         .language = language,
                         .scale = 1,
                         .fonts = fonts,
                         .blends = memory_zeroed(1, sizeof(struct Blends))};
    return painter;
}

void painter_destroy(Painter *painter) {
    if (!painter)
        return;
    for (size_t ink = 0; ink < COUNT_OF(painter->blends->by_ink); ink++)
        free(painter->blends->by_ink[ink]);
    free(painter->blends);
    fonts_destroy(painter->fonts);
    arrfree(painter->drawn);
    free(painter);
}

int px(const Painter *painter, float units) {
    int pixels = (int)(units * painter->scale + 0.5F);
    return units > 0 ? MAX(pixels, 1) : 0;
}

const Colour *painter_blend(Painter *painter, Colour background, Colour ink) {
    struct Ramp **row = &painter->blends->by_ink[ink];
    if (!*row)
        *row = memory_zeroed(256, sizeof **row);
    struct Ramp *ramp = &(*row)[background];
    for (int level = 0; !ramp->known && level <= BLEND_STEPS; level++)
        ramp->shades[level] =
            theme_mix(&painter->theme, background, ink, (float)level / BLEND_STEPS);
    ramp->known = true;
    return ramp->shades;
}

static Rect on_canvas(const Painter *painter, Rect rect) {
    return rect_intersect(rect, (Rect){0, 0, painter->canvas->width, painter->canvas->height});
}

static Colour *pixel_at(const Painter *painter, int x, int y) {
    return painter->canvas->pixels + (size_t)y * (size_t)painter->canvas->width + x;
}

void paint_fill(Painter *painter, Rect rect, Colour colour) {
    rect = on_canvas(painter, rect);
    for (int y = rect.y; rect.width && y < rect_bottom(rect); y++)
        memset(pixel_at(painter, rect.x, y), colour, (size_t)rect.width);
}

static bool pattern_inks(Pattern pattern, int x, int y, int period, int thickness) {
    int falling = (x + (period - 1) * y) % period;
    switch (pattern) {
    case PATTERN_RISING:
        return (x + y) % period < thickness;
    case PATTERN_FALLING:
        return falling < thickness;
    case PATTERN_CROSSED:
        return (x + y) % period < (thickness + 1) / 2 || falling < (thickness + 1) / 2;
    case PATTERN_DOTS:
        return x % period < thickness && y % period < thickness;
    }
    return false;
}

void paint_pattern(Painter *painter, Rect rect, Pattern pattern, Colour ink, Colour background) {
    int period = px(painter, pattern == PATTERN_CROSSED ? 8 : 5), thickness = px(painter, 2);
    rect = on_canvas(painter, rect);
    for (int y = rect.y; rect.width && y < rect_bottom(rect); y++) {
        Colour *row = pixel_at(painter, rect.x, y);
        int done = MIN(period, rect.width);
        for (int i = 0; i < done; i++)
            row[i] = pattern_inks(pattern, rect.x + i, y, period, thickness) ? ink : background;
        for (; done < rect.width; done *= 2)
            memcpy(row + done, row, (size_t)MIN(done, rect.width - done));
    }
}

void paint_outline(Painter *painter, Rect rect, int thickness, Colour colour) {
    paint_fill(painter, rect_cut_top(&rect, thickness), colour);
    paint_fill(painter, rect_cut_bottom(&rect, thickness), colour);
    paint_fill(painter, rect_cut_left(&rect, thickness), colour);
    paint_fill(painter, rect_cut_right(&rect, thickness), colour);
}

/* `inside` is how far the pixel's centre lies within a shape's edge. */
static void cover(Painter *painter, int x, int y, float inside, Colour colour) {
    int level = (int)((inside + 0.5F) * BLEND_STEPS + 0.5F);
    if (level <= 0 || x < 0 || y < 0 || x >= painter->canvas->width || y >= painter->canvas->height)
        return;
    Colour *pixel = pixel_at(painter, x, y);
    *pixel = level >= BLEND_STEPS ? colour : painter_blend(painter, *pixel, colour)[level];
}

void paint_rounded(Painter *painter, Rect rect, int radius, Colour fill, Colour border) {
    radius = MIN(radius, MIN(rect.width, rect.height) / 2);
    int edge = fill == border ? 0 : MIN(px(painter, 1), MAX(radius, 1));
    for (int down = 0; down < radius; down++) {
        for (int across = 0; across < radius; across++) {
            float dx = (float)(radius - across) - 0.5F, dy = (float)(radius - down) - 0.5F;
            float inside = (float)radius - sqrtf(dx * dx + dy * dy);
            for (int corner = 0; corner < 4; corner++) {
                int x = corner & 1 ? rect_right(rect) - 1 - across : rect.x + across;
                int y = corner & 2 ? rect_bottom(rect) - 1 - down : rect.y + down;
                cover(painter, x, y, inside, border);
                if (edge)
                    cover(painter, x, y, inside - (float)edge, fill);
            }
        }
    }
    Rect middle = rect_inset(rect, 0, radius), ends = rect_inset(rect, radius, 0);
    paint_fill(painter, rect_cut_left(&middle, edge), border);
    paint_fill(painter, rect_cut_right(&middle, edge), border);
    paint_fill(painter, middle, fill);
    paint_fill(painter, rect_cut_top(&ends, edge), border);
    paint_fill(painter, rect_cut_bottom(&ends, edge), border);
    paint_fill(painter, rect_cut_top(&ends, radius - edge), fill);
    paint_fill(painter, rect_cut_bottom(&ends, radius - edge), fill);
}

static Rect bounds(const Painter *painter, const float *x, const float *y, int count,
                   float margin) {
    float left = x[0], right = x[0], top = y[0], bottom = y[0];
    for (int i = 1; i < count; i++) {
        left = fminf(left, x[i]), right = fmaxf(right, x[i]);
        top = fminf(top, y[i]), bottom = fmaxf(bottom, y[i]);
    }
    return on_canvas(painter, (Rect){(int)(left - margin) - 1, (int)(top - margin) - 1,
                                     (int)(right - left + 2 * margin) + 3,
                                     (int)(bottom - top + 2 * margin) + 3});
}

void paint_line(Painter *painter, float x0, float y0, float x1, float y1, float thickness,
                Colour colour) {
    Rect area = bounds(painter, (float[]){x0, x1}, (float[]){y0, y1}, 2, thickness / 2);
    float dx = x1 - x0, dy = y1 - y0, length_squared = fmaxf(dx * dx + dy * dy, 1e-6F);
    for (int y = area.y; y < rect_bottom(area); y++) {
        for (int x = area.x; x < rect_right(area); x++) {
            float from_x = (float)x + 0.5F - x0, from_y = (float)y + 0.5F - y0;
            float along = (from_x * dx + from_y * dy) / length_squared;
            along = CLAMP(along, 0.0F, 1.0F);
            float off_x = from_x - along * dx, off_y = from_y - along * dy;
            cover(painter, x, y, thickness / 2 - sqrtf(off_x * off_x + off_y * off_y), colour);
        }
    }
}

void paint_triangle(Painter *painter, const float x[3], const float y[3], Colour colour) {
    Rect area = bounds(painter, x, y, 3, 0);
    float turn = (x[1] - x[0]) * (y[2] - y[0]) > (y[1] - y[0]) * (x[2] - x[0]) ? 1 : -1;
    for (int row = area.y; row < rect_bottom(area); row++) {
        for (int column = area.x; column < rect_right(area); column++) {
            float inside = 1;
            for (int i = 0; i < 3; i++) {
                float dx = x[(i + 1) % 3] - x[i], dy = y[(i + 1) % 3] - y[i];
                float side = dx * ((float)row + 0.5F - y[i]) - dy * ((float)column + 0.5F - x[i]);
                inside = fminf(inside, turn * side / sqrtf(dx * dx + dy * dy + 1e-6F));
            }
            cover(painter, column, row, inside, colour);
        }
    }
}
