#include "export/patch.h"

#include "base/arrays.h"

static Rect changed_rect(const Canvas *previous, const Canvas *canvas) {
    int left = canvas->width, right = 0, top = canvas->height, bottom = 0;
    for (int y = 0; y < canvas->height; y++) {
        size_t offset = (size_t)y * canvas->width;
        const Colour *old = previous->pixels + offset, *now = canvas->pixels + offset;
        if (memcmp(old, now, canvas->width) == 0)
            continue;
        top = MIN(top, y);
        bottom = y + 1;
        if (memcmp(old, now, left) != 0)
            for (left = 0; old[left] == now[left];)
                left++;
        if (memcmp(old + right, now + right, canvas->width - right) != 0)
            for (right = canvas->width; old[right - 1] == now[right - 1];)
                right--;
    }
    return (Rect){left, top, right - left, bottom - top};
}

/* The first place from x on where the rows differ; `width` if there is none. */
static int next_change(const Colour *old, const Colour *now, int x, int width) {
    enum { STRIDE = 16 };
    while (x + STRIDE <= width && memcmp(old + x, now + x, STRIDE) == 0)
        x += STRIDE;
    while (x < width && old[x] == now[x])
        x++;
    return x;
}

/* Between two changes, a few unchanged pixels compress better as themselves: transparent ones would
 * break up a letter's shape, or a run of one colour. */
static bool is_worth_repeating(const Colour *gap, int length) {
    enum { SHORT_GAP_PX = 8, PLAIN_GAP_PX = 40 };
    return length <= SHORT_GAP_PX ||
           (length <= PLAIN_GAP_PX && memcmp(gap, gap + 1, length - 1) == 0);
}

/* `out` starts transparent. */
static void patch_row(const Colour *old, const Colour *now, int width, Colour *out) {
    for (int x = next_change(old, now, 0, width); x < width;) {
        int start = x, end = 0;
        do {
            while (x < width && old[x] != now[x])
                x++;
            end = x;
            x = next_change(old, now, x, width);
        } while (x < width && is_worth_repeating(now + end, x - end));
        memcpy(out + start, now + start, end - start);
    }
}

Patch patch_make(const Canvas *previous, const Canvas *canvas) {
    Rect whole = {0, 0, canvas->width, canvas->height};
    Rect rect = previous ? changed_rect(previous, canvas) : whole;
    size_t area = (size_t)rect.width * rect.height;
    Patch patch = {rect, memory_resize(NULL, area)};
    if (!previous) {
        memcpy(patch.pixels, canvas->pixels, area);
        return patch;
    }
    memset(patch.pixels, COLOUR_TRANSPARENT, area);
    for (int y = 0; y < rect.height; y++) {
        size_t offset = (size_t)(rect.y + y) * canvas->width + rect.x;
        patch_row(previous->pixels + offset, canvas->pixels + offset, rect.width,
                  patch.pixels + (size_t)y * rect.width);
    }
    return patch;
}
