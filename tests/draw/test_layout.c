/* No text overlaps other text, leaves its box or the picture, or is too small. */
#include "base/arrays.h"
#include "base/embedded.h"
#include "support/check.h"
#include "support/stage.h"

#include <unistd.h>

static const int sizes[][2] = {{640, 360},   {800, 600},   {1280, 720}, {1080, 1080},
                               {1080, 1920}, {1920, 1080}, {3840, 2160}};

static void check_frame(Stage *stage, const char *name, Moment moment) {
    stage_draw(stage, moment);
    stage_check_texts(stage, name, moment);
}

/* About `step_count` steps at each size, and always the last. */
static void check_sizes(Stage *stage, const char *name, uint32_t step_count) {
    uint32_t last = reel_step_count(stage->reel);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        stage_resize(stage, sizes[i][0], sizes[i][1]);
        for (uint32_t step = last; step <= last; step -= last / step_count + 1)
            check_frame(stage, name, story_still(stage->story, step));
        Moment moving = story_before(stage->story, last);
        moving.progress = 0.8F;
        check_frame(stage, name, moving);
        assert_true(arrlen(stage->texts) > 5);
    }
}

static void check_odd_sizes(Stage *stage, const char *name, uint32_t *seed) {
    for (int round = 0; round < 12; round++) {
        int width = 180 + (int)random_below(seed, 1400);
        stage_resize(stage, width, 180 + (int)random_below(seed, 900));
        check_frame(stage, name,
                    story_still(stage->story, random_below(seed, reel_step_count(stage->reel))));
    }
}

static void lessons_are_composed_at_every_size(void **state) {
    (void)state;
    for (const EmbeddedFile *lesson = embedded_lessons; lesson->name; lesson++) {
        Stage stage = stage_open(lesson->name, "");
        check_sizes(&stage, lesson->name, 12);
        stage_close(&stage);
    }
}

static void lessons_are_composed_for_every_panel_count(void **state) {
    (void)state;
    static const char *const others[] = {"",
                                         ",heap_2",
                                         ",heap_2,heap_4",
                                         ",heap_1,heap_2,heap_4",
                                         ",heap_1,heap_2,heap_3,heap_4",
                                         ",heap_1,heap_2,heap_3,heap_4,heap_5"};
    for (const EmbeddedFile *lesson = embedded_lessons; lesson->name; lesson++) {
        Stage own = stage_open(lesson->name, "");
        const Script *script = own.reel->script;
        const char *first = settings_given(&script->settings, SETTING_BLOCK) ? "pool" : "heap_5";
        for (size_t i = 0; !script->chip && i < COUNT_OF(others); i++) {
            Stage stage =
                stage_open(lesson->name, format_phrase("scheme=%s%s kernel=11.2.0 align=8 theme=%s",
                                                       first, others[i], i % 2 ? "dark" : "light")
                                             .text);
            assert_int_equal(stage.reel->panel_count, i + 1);
            check_sizes(&stage, lesson->name, 1);
            stage_close(&stage);
        }
        stage_close(&own);
    }
}

static void lessons_lose_no_words_on_a_slide(void **state) {
    (void)state;
    for (const EmbeddedFile *lesson = embedded_lessons; lesson->name; lesson++) {
        Stage stage = stage_open(lesson->name, "");
        for (uint32_t step = 0; step <= MIN(reel_step_count(stage.reel), 60); step++) {
            stage_draw(&stage, story_still(stage.story, step));
            for_each (text, stage.texts)
                if (strstr(text->text, "…"))
                    fail_msg("%s, step %u: \"%s\" is cut", lesson->name, step, text->text);
        }
        stage_close(&stage);
    }
}

static const char wordy[] =
    "title \"A title that goes on and on, far past the right-hand edge of any picture, because "
    "its author could not decide what to leave out of it\"\n"
    "say \"A caption with an Unbreakablewordthatiswiderthanthewholebarofasmallpictureandthensome"
    "andthensomemore, and then 一些没有空格的中文文字需要在任何地方换行才能放得下 to finish it.\"\n"
    "for (int i = 0; i < COUNT; i++) {\n"
    "    a_name_of_a_buffer_that_is_much_too_long_for_any_block[i] = malloc(rand(1, SIZE));\n"
    "    if (i % 3 == 2) free(a_name_of_a_buffer_that_is_much_too_long_for_any_block[i - 1]);\n"
    "}\n";

static void long_words_and_odd_heaps_fit_any_picture(void **state) {
    (void)state;
    static const char *const variants[] = {
        "define=COUNT=9 define=SIZE=9 heap=40",
        "define=COUNT=30 define=SIZE=40000000 heap=1024M scheme=heap_2,heap_4",
        "define=COUNT=900 define=SIZE=90 heap=32K",
        "define=COUNT=900 define=SIZE=90 heap=32K,24K scheme=heap_1,heap_3,pool lang=zh",
        ("define=COUNT=30 define=SIZE=90 scheme=heap_5 target=host64 region=0x7e0000001000:300 "
         "region=0x7e0000002000:300 region=0x7e0000003000:300 region=0x7f0000000000:1M"),
    };
    uint32_t seed = 7;
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        Stage stage = stage_open(wordy, variants[i]);
        check_sizes(&stage, variants[i], 2);
        check_odd_sizes(&stage, variants[i], &seed);
        stage_close(&stage);
    }
}

static void maps_and_crowded_chips_fit_any_picture(void **state) {
    (void)state;
    static const char *const inputs[][2] = {
        {"tests/data/maps/gnu.map", "theme=dark"},
        {"tests/data/maps/keil_6.map", "lang=zh"},
        {"tests/data/maps/iar.map", ""},
        {"heap_2_vs_heap_4", "map=tests/data/maps/gnu.map"},
        {"memory ROM 0 1M\nmemory RAM 0x20000000 8K\nmemory CCM 0x10000000 1K\nheap 2K\n"
         "void f(int n) { char a[90]; p[n] = malloc(40); q[n] = pvPortMalloc(9); if (n) f(n - 1); "
         "}\n"
         "char *s = \"a string that is far too long for its column\"; static int x = 1; f(60);\n",
         ""},
    };
    uint32_t seed = 3;
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        Stage stage = stage_open(inputs[i][0], inputs[i][1]);
        check_sizes(&stage, inputs[i][0], 5);
        check_odd_sizes(&stage, inputs[i][0], &seed);
        stage_close(&stage);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lessons_are_composed_at_every_size),
        cmocka_unit_test(lessons_are_composed_for_every_panel_count),
        cmocka_unit_test(lessons_lose_no_words_on_a_slide),
        cmocka_unit_test(long_words_and_odd_heaps_fit_any_picture),
        cmocka_unit_test(maps_and_crowded_chips_fit_any_picture),
    };
    return chdir(SOURCE_DIR) || cmocka_run_group_tests(tests, NULL, NULL);
}
