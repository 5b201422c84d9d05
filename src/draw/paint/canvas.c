#include "draw/paint/canvas.h"

#include "base/arrays.h"
#include "draw/paint/fonts.h"

#include <math.h>

Canvas canvas_create(int width, int height) {
    return (Canvas){width, height, memory_zeroed((size_t)width, (size_t)height)};
}

void canvas_destroy(Canvas *canvas) {
    free(canvas->pixels);
    *canvas = (Canvas){0};
}

/* The part of a canvas that is being drawn on. */
typedef struct {
    Canvas whole;
    Rect clip;
} Clipped;

static Rect on_canvas(const Clipped *canvas, Rect rect) {
    return rect_intersect(rect, canvas->clip);
}

static Colour *pixel_at(const Clipped *canvas, int x, int y) {
    return canvas->whole.pixels + (size_t)y * (size_t)canvas->whole.width + x;
}

static void fill(const Clipped *canvas, Rect rect, Colour colour) {
    rect = on_canvas(canvas, rect);
    for (int y = rect.y; rect.width && y < rect_bottom(rect); y++)
        memset(pixel_at(canvas, rect.x, y), colour, (size_t)rect.width);
}

static bool pattern_inks(const Shape *shape, int x, int y) {
    int period = shape->size, thickness = (int)shape->thickness;
    int falling = (x + (period - 1) * y) % period;
    switch (shape->pattern) {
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

static void draw_pattern(const Clipped *canvas, const Shape *shape) {
    Rect rect = on_canvas(canvas, shape->rect);
    for (int y = rect.y; rect.width && y < rect_bottom(rect); y++) {
        Colour *row = pixel_at(canvas, rect.x, y);
        int done = MIN(shape->size, rect.width);
        for (int i = 0; i < done; i++)
            row[i] = pattern_inks(shape, rect.x + i, y) ? shape->colour : shape->second;
        for (; done < rect.width; done *= 2)
            memcpy(row + done, row, (size_t)MIN(done, rect.width - done));
    }
}

/* `inside` is how far the pixel's centre lies within a shape's edge. */
static void cover(const Clipped *canvas, Painter *painter, int x, int y, float inside,
                  Colour colour) {
    int level = (int)((inside + 0.5F) * BLEND_STEPS + 0.5F);
    if (level <= 0 || !rect_contains(canvas->clip, x, y))
        return;
    Colour *pixel = pixel_at(canvas, x, y);
    *pixel = level >= BLEND_STEPS ? colour : painter_blend(painter, *pixel, colour)[level];
}

static void draw_rounded(const Clipped *canvas, Painter *painter, const Shape *shape) {
    Rect rect = shape->rect;
    int radius = shape->size, edge = (int)shape->thickness;
    for (int down = 0; down < radius; down++) {
        for (int across = 0; across < radius; across++) {
            float dx = (float)(radius - across) - 0.5F, dy = (float)(radius - down) - 0.5F;
            float inside = (float)radius - sqrtf(dx * dx + dy * dy);
            for (int corner = 0; corner < 4; corner++) {
                int x = corner & 1 ? rect_right(rect) - 1 - across : rect.x + across;
                int y = corner & 2 ? rect_bottom(rect) - 1 - down : rect.y + down;
                cover(canvas, painter, x, y, inside, shape->second);
                if (edge)
                    cover(canvas, painter, x, y, inside - (float)edge, shape->colour);
            }
        }
    }
    Rect middle = rect_inset(rect, 0, radius), ends = rect_inset(rect, radius, 0);
    fill(canvas, rect_cut_left(&middle, edge), shape->second);
    fill(canvas, rect_cut_right(&middle, edge), shape->second);
    fill(canvas, middle, shape->colour);
    fill(canvas, rect_cut_top(&ends, edge), shape->second);
    fill(canvas, rect_cut_bottom(&ends, edge), shape->second);
    fill(canvas, rect_cut_top(&ends, radius - edge), shape->colour);
    fill(canvas, rect_cut_bottom(&ends, radius - edge), shape->colour);
}

static Rect bounds(const Clipped *canvas, const float *x, const float *y, int count, float margin) {
    float left = x[0], right = x[0], top = y[0], bottom = y[0];
    for (int i = 1; i < count; i++) {
        left = fminf(left, x[i]), right = fmaxf(right, x[i]);
        top = fminf(top, y[i]), bottom = fmaxf(bottom, y[i]);
    }
    return on_canvas(canvas, (Rect){(int)(left - margin) - 1, (int)(top - margin) - 1,
                                    (int)(right - left + 2 * margin) + 3,
                                    (int)(bottom - top + 2 * margin) + 3});
}

static void draw_line(const Clipped *canvas, Painter *painter, const Shape *shape) {
    float x0 = shape->x[0], y0 = shape->y[0], dx = shape->x[1] - x0, dy = shape->y[1] - y0;
    Rect area = bounds(canvas, shape->x, shape->y, 2, shape->thickness / 2);
    float length_squared = fmaxf(dx * dx + dy * dy, 1e-6F);
    for (int y = area.y; y < rect_bottom(area); y++) {
        for (int x = area.x; x < rect_right(area); x++) {
            float from_x = (float)x + 0.5F - x0, from_y = (float)y + 0.5F - y0;
            float along = (from_x * dx + from_y * dy) / length_squared;
            along = CLAMP(along, 0.0F, 1.0F);
            float off_x = from_x - along * dx, off_y = from_y - along * dy;
            cover(canvas, painter, x, y,
                  shape->thickness / 2 - sqrtf(off_x * off_x + off_y * off_y), shape->colour);
        }
    }
}

static Point direction_between(Point from, Point to) {
    float length =
        fmaxf(sqrtf((to.x - from.x) * (to.x - from.x) + (to.y - from.y) * (to.y - from.y)), 1e-6F);
    return (Point){(to.x - from.x) / length, (to.y - from.y) / length};
}

/* Each segment takes the pixels between its two joints' mitres, so that none is blended twice. */
static void draw_path(const Clipped *canvas, Painter *painter, const Shape *shape) {
    const Point *points = shape->data;
    float radius = shape->thickness / 2;
    Point ahead = direction_between(points[0], points[1]), mitre = ahead;
    for (int i = 1; i < shape->length; i++) {
        Point from = points[i - 1], to = points[i], along = ahead, behind = mitre;
        ahead = i + 1 < shape->length ? direction_between(to, points[i + 1]) : along;
        mitre = (Point){along.x + ahead.x, along.y + ahead.y};
        Rect area = bounds(canvas, (float[]){from.x, to.x}, (float[]){from.y, to.y}, 2, radius);
        for (int y = area.y; y < rect_bottom(area); y++) {
            for (int x = area.x; x < rect_right(area); x++) {
                Point at = {(float)x + 0.5F, (float)y + 0.5F};
                float inside =
                    radius - fabsf((at.x - from.x) * along.y - (at.y - from.y) * along.x);
                if (inside > -0.5F &&
                    (at.x - from.x) * behind.x + (at.y - from.y) * behind.y >= 0 &&
                    (at.x - to.x) * mitre.x + (at.y - to.y) * mitre.y < 0)
                    cover(canvas, painter, x, y, inside, shape->colour);
            }
        }
    }
}

static void draw_triangle(const Clipped *canvas, Painter *painter, const float x[3],
                          const float y[3], Colour colour) {
    Rect area = bounds(canvas, x, y, 3, 0);
    float turn = (x[1] - x[0]) * (y[2] - y[0]) > (y[1] - y[0]) * (x[2] - x[0]) ? 1 : -1;
    for (int row = area.y; row < rect_bottom(area); row++) {
        for (int column = area.x; column < rect_right(area); column++) {
            float inside = 1;
            for (int i = 0; i < 3; i++) {
                float dx = x[(i + 1) % 3] - x[i], dy = y[(i + 1) % 3] - y[i];
                float side = dx * ((float)row + 0.5F - y[i]) - dy * ((float)column + 0.5F - x[i]);
                inside = fminf(inside, turn * side / sqrtf(dx * dx + dy * dy + 1e-6F));
            }
            cover(canvas, painter, column, row, inside, colour);
        }
    }
}

static void stamp(const Clipped *canvas, Painter *painter, const Sprite *sprite, Rect ink,
                  Colour colour) {
    Rect shown = on_canvas(canvas, ink);
    Colour background = colour;
    const Colour *shades = painter_blend(painter, background, colour);
    for (int y = shown.y; y < rect_bottom(shown); y++) {
        const uint8_t *levels =
            sprite->levels + (ptrdiff_t)(y - ink.y) * ink.width + (shown.x - ink.x);
        Colour *pixels = pixel_at(canvas, shown.x, y);
        for (int x = 0; x < shown.width; x++) {
            if (pixels[x] != background) {
                background = pixels[x];
                shades = painter_blend(painter, background, colour);
            }
            pixels[x] = shades[levels[x]];
        }
    }
}

/* Returns the ink's extent. Without a canvas it only measures. */
static Rect draw_text(const Clipped *canvas, Painter *painter, const Shape *shape) {
    Font *font = fonts_get(painter->fonts, shape->face, shape->size);
    Rect inked = {0};
    int pen_x = shape->rect.x;
    for (const char *at = shape->data, *end = at + shape->length; at < end;) {
        const Sprite *sprite = font_next_sprite(font, &at, end);
        Rect ink = {pen_x + sprite->ink.x, shape->rect.y + sprite->ink.y, sprite->ink.width,
                    sprite->ink.height};
        if (canvas)
            stamp(canvas, painter, sprite, ink, shape->colour);
        inked = rect_union(inked, ink);
        pen_x += sprite->advance;
    }
    return inked;
}

static void draw_image(const Clipped *canvas, const Shape *shape) {
    Rect shown = on_canvas(canvas, shape->rect);
    const Colour *column = (const Colour *)shape->data + (shown.x - shape->rect.x);
    for (int y = shown.y; shown.width && y < rect_bottom(shown); y++)
        memcpy(pixel_at(canvas, shown.x, y), column + (ptrdiff_t)(y - shape->rect.y) * shape->size,
               (size_t)shown.width);
}

void canvas_draw(Canvas *canvas, Painter *painter, const Shape *shape, Rect clip) {
    const Clipped *part = &(Clipped){*canvas, clip};
    switch (shape->kind) {
    case SHAPE_FILL:
        return fill(part, shape->rect, shape->colour);
    case SHAPE_PATTERN:
        return draw_pattern(part, shape);
    case SHAPE_ROUNDED:
        return draw_rounded(part, painter, shape);
    case SHAPE_LINE:
        return draw_line(part, painter, shape);
    case SHAPE_PATH:
        return draw_path(part, painter, shape);
    case SHAPE_TRIANGLE:
        return draw_triangle(part, painter, shape->x, shape->y, shape->colour);
    case SHAPE_TEXT:
        painter->inked = rect_union(painter->inked, draw_text(part, painter, shape));
        return;
    case SHAPE_IMAGE:
        return draw_image(part, shape);
    }
}

static Rect all_of(const Canvas *canvas) {
    return (Rect){0, 0, canvas->width, canvas->height};
}

Rect canvas_reach(const Canvas *canvas, Painter *painter, const Shape *shape) {
    const Clipped *whole = &(Clipped){*canvas, all_of(canvas)};
    if (shape->kind == SHAPE_LINE || shape->kind == SHAPE_TRIANGLE)
        return bounds(whole, shape->x, shape->y, shape->kind == SHAPE_LINE ? 2 : 3,
                      shape->thickness / 2);
    if (shape->kind != SHAPE_PATH)
        return on_canvas(whole,
                         shape->kind == SHAPE_TEXT ? draw_text(NULL, painter, shape) : shape->rect);
    const Point *points = shape->data;
    Point low = points[0], high = low;
    for (const Point *at = points; at < points + shape->length; at++) {
        low = (Point){MIN(low.x, at->x), MIN(low.y, at->y)};
        high = (Point){MAX(high.x, at->x), MAX(high.y, at->y)};
    }
    return bounds(whole, (float[]){low.x, high.x}, (float[]){low.y, high.y}, 2,
                  shape->thickness / 2 + 1);
}

static void draw_shape(void *canvas, Painter *painter, const Shape *shape) {
    canvas_draw(canvas, painter, shape, all_of(canvas));
}

Surface canvas_surface(Canvas *canvas) {
    return (Surface){canvas->width, canvas->height, draw_shape, canvas};
}
