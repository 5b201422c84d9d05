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

static void patch_row(const Colour *old, const Colour *now, int width, Colour *out, bool *used) {
    if (old && memcmp(old, now, width) == 0) {
        memset(out, COLOUR_TRANSPARENT, width);
        return;
    }
    for (int x = 0; x < width; x++) {
        out[x] = old && old[x] == now[x] ? COLOUR_TRANSPARENT : now[x];
        used[out[x]] = true;
    }
}

Patch patch_make(const Canvas *previous, const Canvas *canvas) {
    Rect whole = {0, 0, canvas->width, canvas->height};
    Rect rect = previous ? changed_rect(previous, canvas) : whole;
    Patch patch = {rect, memory_resize(NULL, (size_t)rect.width * rect.height)};
    patch.used[COLOUR_TRANSPARENT] = true;
    for (int y = 0; y < rect.height; y++) {
        size_t offset = (size_t)(rect.y + y) * canvas->width + rect.x;
        patch_row(previous ? previous->pixels + offset : NULL, canvas->pixels + offset, rect.width,
                  patch.pixels + (size_t)y * rect.width, patch.used);
    }
    return patch;
}
