#include "export/schedule.h"

#include "base/arrays.h"
#include "support/check.h"
#include "support/stage.h"

enum { FPS = 25 };

typedef struct {
    Frame *frames;
    uint32_t step_count;
} Plan;

/* Steps alternate between an allocation and its free; the one numbered `failure` cannot fit. */
static Plan plan_run(const char *head, uint32_t step_count, uint32_t failure,
                     const char *settings) {
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    fprintf(stream, "%s\n", head);
    for (uint32_t step = 1, made = 0; step <= step_count; step++)
        fputs(step == failure ? "big = malloc(90000)\n"
              : made++ % 2    ? "free(a)\n"
                              : "a = malloc(20)\n",
              stream);
    fclose(stream);
    Stage stage = stage_open(text, settings);
    free(text);
    Plan plan = {NULL, reel_step_count(stage.reel)};
    Error error;
    assert_ok(schedule_animation(stage.story, FPS, &plan.frames, &error), error);
    stage_close(&stage);
    return plan;
}

static uint32_t ticks_between(Plan plan, uint32_t first, uint32_t last) {
    uint32_t ticks = 0;
    for_each (frame, plan.frames)
        ticks += frame->moment.step >= first && frame->moment.step <= last ? frame->ticks : 0;
    return ticks;
}

static uint32_t total_ticks(Plan plan) {
    uint32_t ticks = ticks_between(plan, 0, UINT32_MAX);
    arrfree(plan.frames);
    return ticks;
}

static bool shows_settled(Plan plan, uint32_t step) {
    for_each (frame, plan.frames)
        if (frame->moment.step == step && frame->moment.progress == 1)
            return true;
    return false;
}

static bool moves(Plan plan, uint32_t step) {
    for_each (frame, plan.frames)
        if (frame->moment.step == step && frame->moment.progress > 0 && frame->moment.progress < 1)
            return true;
    return false;
}

static void short_run_moves_and_holds_at_every_step(void **state) {
    (void)state;
    Plan plan = plan_run("", 6, 0, "");
    assert_int_equal(plan.frames[0].moment.step, 0);
    for (uint32_t step = 1; step <= 6; step++)
        assert_true(moves(plan, step) && shows_settled(plan, step));
    assert_true(arrlast(plan.frames).ticks >= 2 * FPS);
    arrfree(plan.frames);
}

static void long_run_takes_a_minute(void **state) {
    (void)state;
    assert_int_equal(total_ticks(plan_run("", 60, 0, "")), 60 * FPS);
    assert_int_equal(total_ticks(plan_run("say \"Churn\"", 5000, 0, "")), 60 * FPS);
}

static void captioned_lesson_keeps_its_length(void **state) {
    (void)state;
    assert_true(total_ticks(plan_run("say \"Churn\"", 150, 0, "")) > 100 * FPS);
}

static void speed_divides_the_length(void **state) {
    (void)state;
    for (uint32_t steps = 10; steps <= 1000; steps *= 100) {
        uint32_t normal = total_ticks(plan_run("", steps, 0, ""));
        assert_in_range(total_ticks(plan_run("", steps, 0, "speed=2")), normal / 2 - 1,
                        normal / 2 + 1);
    }
}

static void motion_goes_before_steps_do(void **state) {
    (void)state;
    Plan plan = plan_run("", 100, 0, "duration=20");
    for (uint32_t step = 1; step < 100; step++)
        assert_true(!moves(plan, step) && shows_settled(plan, step));
    arrfree(plan.frames);
}

static void run_that_skips_steps_shows_about_four_pictures_a_second(void **state) {
    (void)state;
    Plan plan = plan_run("", 5000, 0, "");
    assert_in_range(arrlen(plan.frames), 60 * 3, 60 * 5);
    arrfree(plan.frames);
}

static void fitted_run_slows_down_at_the_first_failure(void **state) {
    (void)state;
    Plan plan = plan_run("", 20000, 7777, "duration=30");
    assert_true(arrlen(plan.frames) < 30 * FPS);
    assert_true(ticks_between(plan, 7777, 7777) >= 2 * FPS);
    assert_true(shows_settled(plan, 7776));
    assert_true(ticks_between(plan, 100, 200) < FPS);
    arrfree(plan.frames);
}

static void steps_setting_bounds_the_frames(void **state) {
    (void)state;
    Plan plan = plan_run("", 10, 0, "steps=3..5");
    assert_int_equal(plan.frames[0].moment.step, 3);
    assert_int_equal(arrlast(plan.frames).moment.step, 5);
    arrfree(plan.frames);
}

static void any_run_fits_any_duration_with_its_failure_and_its_end(void **state) {
    (void)state;
    uint32_t seed = 7;
    for (int round = 0; round < 60; round++) {
        uint32_t steps = 1 + random_below(&seed, round % 2 ? 12 : 3000);
        uint32_t failure = 1 + random_below(&seed, steps);
        uint32_t fifths = 1 + random_below(&seed, round % 3 ? 10 : 500);
        Plan plan = plan_run("", steps, failure, format_phrase("duration=%g", fifths / 5.0).text);
        assert_true(shows_settled(plan, failure));
        assert_int_equal(arrlast(plan.frames).moment.step, steps);
        assert_true(arrlast(plan.frames).moment.progress == 1);
        for (ptrdiff_t i = 0; i < arrlen(plan.frames); i++)
            assert_true(plan.frames[i].ticks >= 1 &&
                        (!i || plan.frames[i].moment.step >= plan.frames[i - 1].moment.step));
        assert_int_equal(total_ticks(plan), fifths * FPS / 5);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_run_moves_and_holds_at_every_step),
        cmocka_unit_test(long_run_takes_a_minute),
        cmocka_unit_test(captioned_lesson_keeps_its_length),
        cmocka_unit_test(speed_divides_the_length),
        cmocka_unit_test(motion_goes_before_steps_do),
        cmocka_unit_test(run_that_skips_steps_shows_about_four_pictures_a_second),
        cmocka_unit_test(fitted_run_slows_down_at_the_first_failure),
        cmocka_unit_test(steps_setting_bounds_the_frames),
        cmocka_unit_test(any_run_fits_any_duration_with_its_failure_and_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
