#include "export/frame_maker.h"

#include "base/arrays.h"

FrameMaker frame_maker_create(const Film *film, const Encoder *encoder, const View *view,
                              Picture *picture) {
    return (FrameMaker){film,
                        encoder,
                        view,
                        picture,
                        canvas_create(film->width, film->height),
                        canvas_create(film->width, film->height)};
}

void frame_maker_destroy(FrameMaker *maker) {
    canvas_destroy(&maker->canvas);
    canvas_destroy(&maker->previous);
    redraw_destroy(&maker->redraw);
}

static void draw(FrameMaker *maker, size_t frame) {
    picture_draw(maker->picture, maker->view, maker->film->frames[frame].moment,
                 redraw_begin(&maker->redraw, &maker->canvas));
    redraw_finish(&maker->redraw, picture_painter(maker->picture));
}

static size_t offset_of(const FrameMaker *maker, int x, int y) {
    return (size_t)y * maker->film->width + x;
}

/* Other shapes may still give the same pixels. */
static bool has_changed(const FrameMaker *maker) {
    for_each (area, maker->redraw.painted)
        for (int y = area->y; y < rect_bottom(*area); y++)
            if (memcmp(maker->canvas.pixels + offset_of(maker, area->x, y),
                       maker->previous.pixels + offset_of(maker, area->x, y), area->width) != 0)
                return true;
    return false;
}

static void keep_as_previous(FrameMaker *maker) {
    for_each (area, maker->redraw.painted)
        for (int y = area->y; y < rect_bottom(*area); y++)
            memcpy(maker->previous.pixels + offset_of(maker, area->x, y),
                   maker->canvas.pixels + offset_of(maker, area->x, y), area->width);
}

void frame_maker_encode(FrameMaker *maker, size_t frame, Encoded *out) {
    if (frame && frame != maker->next_frame) {
        draw(maker, frame - 1);
        keep_as_previous(maker);
    }
    draw(maker, frame);
    arrclear(out->bytes);
    if (!frame || has_changed(maker))
        maker->encoder->encode(maker->film, frame ? &maker->previous : NULL, &maker->canvas, out);
    keep_as_previous(maker);
    maker->next_frame = frame + 1;
}
