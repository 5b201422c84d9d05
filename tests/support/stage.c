#include "support/stage.h"

#include "base/arrays.h"
#include "support/check.h"
#include "support/transcript.h"

Stage stage_open(const char *source, const char *settings) {
    Settings given;
    transcript_settings(&given, settings);
    Error error;
    Stage stage = {strchr(source, '\n') ? input_load_text("test", source, &given, &error)
                                        : input_load(source, &given, &error)};
    settings_destroy(&given);
    assert_ok(stage.input, error);
    Script *script = input_script(stage.input);
    assert_ok(stage.reel = reel_create(script, &error), error);
    stage.story = story_create(stage.reel, false);
    assert_ok(stage.picture = picture_create(stage.story, &error), error);
    picture_painter(stage.picture)->records_text = true;
    stage.view = view_from_settings(&script->settings);
    const uint64_t *size = script->settings.of[SETTING_SIZE].values;
    stage_resize(&stage, (int)size[0], (int)size[1]);
    return stage;
}

void stage_close(Stage *stage) {
    canvas_destroy(&stage->canvas);
    picture_destroy(stage->picture);
    story_destroy(stage->story);
    reel_destroy(stage->reel);
    input_destroy(stage->input);
}

void stage_resize(Stage *stage, int width, int height) {
    canvas_destroy(&stage->canvas);
    stage->canvas = canvas_create(width, height);
}

void stage_draw(Stage *stage, Moment moment) {
    Painter *painter = picture_painter(stage->picture);
    arrclear(painter->drawn);
    picture_draw(stage->picture, &stage->view, moment, canvas_surface(&stage->canvas));
    stage->texts = painter->drawn;
}

void stage_draw_last(Stage *stage) {
    stage_draw(stage, story_still(stage->story, reel_step_count(stage->reel)));
}

bool stage_shows(const Stage *stage, const char *text) {
    for_each (drawn, stage->texts)
        if (strstr(drawn->text, text))
            return true;
    return false;
}

static bool is_inside(Rect inner, Rect outer) {
    Rect common = rect_intersect(inner, outer);
    return common.width == inner.width && common.height == inner.height;
}

void stage_check_texts(const Stage *stage, const char *name, Moment moment) {
    const Canvas *canvas = &stage->canvas;
    Phrase where =
        format_phrase("%.40s, %zu panels, %dx%d, step %u at %.3f", name, stage->reel->panel_count,
                      canvas->width, canvas->height, moment.step, moment.progress);
    for_each (text, stage->texts) {
        /* A glyph may overhang its advance a little. */
        int overhang = text->size_px / 8 + 1;
        if (!is_inside(text->ink, rect_inset(text->box, -overhang, -1)) ||
            !is_inside(text->ink, (Rect){0, 0, canvas->width, canvas->height}))
            fail_msg("%s: \"%s\" leaves its box", where.text, text->text);
        if (text->size_px < (canvas->width >= 640 && canvas->height >= 480 ? 12 : 10))
            fail_msg("%s: \"%s\" is only %d px", where.text, text->text, text->size_px);
        for (const DrawnText *other = stage->texts; other < text; other++) {
            if (rect_overlap(text->ink, other->ink))
                fail_msg("%s: \"%s\" overlaps \"%s\"", where.text, text->text, other->text);
        }
    }
}

void stage_measure(Stage *stage, Moment moment) {
    Painter *painter = picture_painter(stage->picture);
    Canvas nothing = {0};
    Surface surface = canvas_surface(&nothing);
    surface.width = stage->canvas.width;
    surface.height = stage->canvas.height;
    arrclear(painter->drawn);
    picture_draw(stage->picture, &stage->view, moment, surface);
    stage->texts = painter->drawn;
}
