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
