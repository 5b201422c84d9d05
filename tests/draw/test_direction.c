/* How cues become shots. */
#include "base/arrays.h"
#include "export/schedule.h"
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

/* The same for the stops, with + for a statement that is no heap call. */
static void assert_stops(const char *scenario, const char *settings, const char *expected) {
    Stage stage = stage_open(scenario, settings);
    Frame *stops = NULL;
    assert_true(schedule_stops(stage.story, &stops, &(Error){0}));
    char told[256] = "";
    for_each (stop, stops)
        format_append(told, sizeof told, "%s%u%s%s%s", *told ? " " : "", stop->moment.step,
                      stop->moment.beat ? "+" : "", stop->moment.asks ? "!" : "",
                      script_text(stage.reel->script, stop->moment.caption));
    assert_string_equal(told, expected);
    arrfree(stops);
    stage_close(&stage);
}

static void every_caption_and_question_has_a_stop(void **state) {
    (void)state;
    static const char *const views[] = {"view=strip", "view=rows"};
    for (size_t i = 0; i < COUNT_OF(views); i++)
        assert_stops("say \"A\"\nsay \"B\"\na = malloc(1)\nsay \"C\"\nask \"Q\"\npause\nsay \"D\"\n"
                     "free(a)\npause\nsay \"E\"\nsay \"F\"\n",
                     views[i], "0A 1B 1C 2!Q 2D 2E 2F");
}

static void a_quick_stretch_has_one_stop_and_unseen_calls_none(void **state) {
    (void)state;
    assert_stops("quick { a = malloc(1); b = malloc(1); c = malloc(1); }\n"
                 "unseen { free(a); free(b); }\nfree(c)\n",
                 "", "0 3 6");
    assert_stops("quick {\na = malloc(1)\nb = malloc(9999)\nc = malloc(1)\nd = malloc(1)\n"
                 "say \"A\"\ne = malloc(1)\nf = malloc(1)\n}\n",
                 "", "0 2 4 6A");
}

static void a_moved_pointer_and_a_fault_are_stops(void **state) {
    (void)state;
    static const char scenario[] = "char *p = malloc(4);\nint n = 7;\nchar *q = p;\n"
                                   "ask \"Q\"\nsay \"A\"\nq[n] = 1;\nfree(p);\n";
    assert_stops(scenario, "", "0 1 1+ 1+!Q 1+A 2A");
    assert_stops(scenario, "view=rows", "0 1 1+!Q 1+A 2A"); /* The rows draw no pointers. */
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
        cmocka_unit_test(every_caption_and_question_has_a_stop),
        cmocka_unit_test(a_quick_stretch_has_one_stop_and_unseen_calls_none),
        cmocka_unit_test(a_moved_pointer_and_a_fault_are_stops),
        cmocka_unit_test(pause_and_quick_change_the_pace),
        cmocka_unit_test(a_long_caption_stays_long_enough_even_on_a_quick_step),
        cmocka_unit_test(the_last_still_carries_the_closing_caption),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
