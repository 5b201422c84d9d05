/* How cues become shots. */
#include "base/arrays.h"
#include "support/check.h"
#include "support/stage.h"

/* Each shot as step, then ? before the result or ! for a question, then its caption. */
static void assert_shots(const char *scenario, const char *expected) {
    Stage stage = stage_open(scenario, "");
    Shot *shots = NULL;
    for (uint32_t step = 0; step <= reel_step_count(stage.reel); step++)
        story_shots(stage.story, step, &shots);
    char told[256] = "";
    for_each (shot, shots)
        format_append(told, sizeof told, "%s%u%s%s", *told ? " " : "", shot->moment.step,
                      shot->moment.asks           ? "!"
                      : shot->moment.progress < 1 ? "?"
                                                  : "",
                      script_text(stage.reel->script, shot->moment.caption));
    assert_string_equal(told, expected);
    arrfree(shots);
    stage_close(&stage);
}

static void a_caption_is_read_first_and_stays_until_the_next(void **state) {
    (void)state;
    assert_shots("say \"A\"\na = malloc(1)\nb = malloc(1)\nsay \"B\"\nfree(a)\n",
                 "0A 1?A 1A 2A 3?B 3B");
}

static void no_caption_is_lost_between_steps_or_at_the_end(void **state) {
    (void)state;
    assert_shots("a = malloc(1)\nsay \"A\"\nsay \"B\"\nfree(a)\nsay \"C\"\nsay \"D\"\n",
                 "0 1 1A 2?B 2B 2C 2D");
}

static void a_question_comes_before_its_answer(void **state) {
    (void)state;
    assert_shots("a = malloc(1)\nask \"Q\"\nsay \"A\"\nfree(a)\n", "0 1 2!Q 2A");
    assert_shots("ask \"Q\"\na = malloc(1)\nfree(a)\n", "0 1!Q 1Q 2");
}

static void unseen_steps_have_no_shots_but_their_caption_waits(void **state) {
    (void)state;
    assert_shots("a = malloc(1)\nsay \"A\"\nunseen { b = malloc(1); c = malloc(1); }\nfree(a)\n",
                 "0 1 4?A 4A");
}

static double seconds_of(const char *scenario, uint32_t step) {
    Stage stage = stage_open(scenario, "");
    Shot *shots = NULL;
    story_shots(stage.story, step, &shots);
    double seconds = 0;
    for_each (shot, shots)
        seconds += shot->move_s + shot->hold_s;
    arrfree(shots);
    stage_close(&stage);
    return seconds;
}

static void pause_and_quick_change_the_pace(void **state) {
    (void)state;
    double plain = seconds_of("a = malloc(1)\nfree(a)\n", 1);
    assert_float_equal(seconds_of("a = malloc(1)\npause 4\nfree(a)\n", 1), plain + 4, 1e-6);
    assert_true(seconds_of("quick { a = malloc(1); }\nfree(a)\n", 1) < plain / 5);
}

static void a_long_caption_stays_long_enough_even_on_a_quick_step(void **state) {
    (void)state;
    /* Twenty words take six seconds at 200 words a minute. */
    assert_true(
        seconds_of(
            "say \"These twenty words have to stay on the screen until even a rather slow "
            "reader has come through them all\"\nquick { a = malloc(1); }\nsay \"B\"\nfree(a)\n",
            1) >= 6);
}

static void the_last_still_carries_the_closing_caption(void **state) {
    (void)state;
    Stage stage = stage_open("say \"Opening\"\na = malloc(1)\nsay \"Closing\"\n", "");
    stage_draw_last(&stage);
    assert_true(stage_shows(&stage, "Closing"));
    stage_close(&stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_caption_is_read_first_and_stays_until_the_next),
        cmocka_unit_test(no_caption_is_lost_between_steps_or_at_the_end),
        cmocka_unit_test(a_question_comes_before_its_answer),
        cmocka_unit_test(unseen_steps_have_no_shots_but_their_caption_waits),
        cmocka_unit_test(pause_and_quick_change_the_pace),
        cmocka_unit_test(a_long_caption_stays_long_enough_even_on_a_quick_step),
        cmocka_unit_test(the_last_still_carries_the_closing_caption),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
