/* Drawing only what differs gives the pixels of drawing everything. */
#include "base/arrays.h"
#include "draw/paint/redraw.h"
#include "draw/picture.h"
#include "input/input.h"
#include "input/lessons.h"
#include "support/check.h"

static void check_lesson(const char *name, const char *view_name, uint32_t *seed) {
    Error error;
    Settings settings;
    settings_init(&settings);
    if (view_name)
        assert_ok(settings_parse(&settings, SETTING_VIEW, view_name, ORIGIN_FLAG, &error), error);
    Input *input = input_load(name, &settings, &error);
    Reel *reel = input ? reel_create(input_script(input), &error) : NULL;
    assert_ok(reel, error);
    Story *story = story_create(reel, false);
    Picture *picture = picture_create(story, &error);
    assert_ok(picture, error);
    int width = 600 + (int)random_below(seed, 700), height = 400 + (int)random_below(seed, 330);
    Canvas whole = canvas_create(width, height), patched = canvas_create(width, height);
    Redraw redraw = {0};
    View view = view_from_settings(&settings);
    for (int jump = 0; jump < 3; jump++) {
        Moment moment = story_still(story, random_below(seed, reel_step_count(reel) + 1));
        for (int frame = 0; frame <= 6; frame++) {
            moment.progress = moment.step ? (float)frame / 6 : 1;
            picture_draw(picture, &view, moment, canvas_surface(&whole));
            picture_draw(picture, &view, moment, redraw_begin(&redraw, &patched));
            redraw_finish(&redraw, picture_painter(picture));
            if (memcmp(whole.pixels, patched.pixels, (size_t)width * height) != 0)
                fail_msg("%s differs at step %u, frame %d", name, moment.step, frame);
        }
        picture_draw(picture, &view, moment, redraw_begin(&redraw, &patched));
        redraw_finish(&redraw, picture_painter(picture));
        assert_int_equal(arrlen(redraw.painted), 0);
    }
    redraw_destroy(&redraw);
    canvas_destroy(&whole);
    canvas_destroy(&patched);
    picture_destroy(picture);
    story_destroy(story);
    reel_destroy(reel);
    input_destroy(input);
    settings_destroy(&settings);
}

static void every_lesson_is_redrawn_exactly(void **state) {
    (void)state;
    uint32_t seed = 7;
    for (const EmbeddedFile *lesson = embedded_lessons; lesson->name; lesson++)
        check_lesson(lesson->name, NULL, &seed);
    check_lesson("leak", "rows", &seed);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_lesson_is_redrawn_exactly)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
