/* `heapreel fit`. On the default Cortex-M a block is its request and 8, rounded up to 8, and heap_4
 * needs 8 more for its end marker. */
#include "support/check.h"
#include "support/shell.h"

/* "[[smallest,safe_from],...]" */
static const char *figures(const char *input, const char *flags) {
    write_file("input", input);
    return shell_ok("heapreel fit input --json %s >json && "
                    "jq -jc '[.heaps[] | [.smallest, .safe_from]]' json",
                    flags);
}

static void the_real_allocators_agree(void **state) {
    (void)state;
    assert_string_equal(
        shell_ok("\"$SOURCE/tests/drivers/fit\" \"$SOURCE/tests/data/fit\" heapreel"),
        "3 right, 0 wrong\n");
}

static void the_line_to_paste_has_the_safe_size(void **state) {
    (void)state;
    const char *text =
        shell_ok("heapreel fit \"$SOURCE/tests/data/fit/workloads/fit_03.heap\" --scheme heap_2");
    assert_contains(text, "896 B, but some larger ones fail");
    assert_contains(text, "#define configTOTAL_HEAP_SIZE ((size_t)968)\n");
}

static void the_heaps_given_size_is_ignored(void **state) {
    (void)state;
    assert_string_equal(figures("a = malloc(5000)\n", "--heap 1,64"), "[[5016,5016]]");
    assert_string_equal(figures("heap 8, 16\na = malloc(5000)\n", ""), "[[5016,5016]]");
}

static void a_rest_too_small_to_split_costs_more_than_the_peak(void **state) {
    (void)state;
    /* 112 and 16 would fit into 128, but then the first block keeps all of it. */
    assert_string_equal(figures("a = malloc(100)\nb = malloc(8)\n", ""), "[[144,144]]");
}

static void of_several_regions_the_last_is_varied(void **state) {
    (void)state;
    assert_string_equal(figures("a = malloc(200)\nb = malloc(200)\n",
                                "--scheme heap_5,heap_4 --region 0x1000:256 --region 0x2000:1M"),
                        "[[472,472],[424,424]]");
    assert_contains(shell_ok("heapreel fit input --scheme heap_5 --region 0x1000:256 "
                             "--region 0x2000:1M"),
                    "{ (uint8_t *)0x2000, 216 }");
}

static void a_pool_holds_the_most_blocks_that_live_at_once(void **state) {
    (void)state;
    assert_string_equal(figures("a = malloc(30)\nb = malloc(1)\nfree(a)\nc = malloc(9)\n",
                                "--scheme pool --base 0x1001"),
                        "[[71,71]]");
}

static void a_request_that_no_size_grants_gives_no_figure(void **state) {
    (void)state;
    assert_string_equal(figures("a = malloc(8)\nb = malloc(0)\n", "--scheme heap_4,heap_3"),
                        "[[null,null],[28,28]]");
    assert_contains(shell_ok("heapreel fit input"), "line 2 asks for 0 B");
    assert_string_equal(figures("a = malloc(65)\n", "--scheme pool --block 64"), "[[null,null]]");
    assert_string_equal(figures("a = malloc(0x100000000)\n", "--scheme pool,heap_2"),
                        "[[null,null],[null,null]]");
    assert_string_equal(
        figures("a = malloc(20000)\nb = malloc(20000)\n", "--target avr --scheme heap_2,heap_4"),
        "[[null,null],[null,null]]");
}

static void settings_that_cannot_apply_are_errors(void **state) {
    (void)state;
    write_file("input", "a = malloc(8)\n");
    Run run = shell("heapreel fit input --scheme heap_3 --target avr");
    assert_int_equal(run.status, 2);
    assert_contains(run.err, "cortex-m");
    assert_int_equal(shell("heapreel fit input --scheme recorded").status, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_real_allocators_agree),
        scratch_test(the_line_to_paste_has_the_safe_size),
        scratch_test(the_heaps_given_size_is_ignored),
        scratch_test(a_rest_too_small_to_split_costs_more_than_the_peak),
        scratch_test(of_several_regions_the_last_is_varied),
        scratch_test(a_pool_holds_the_most_blocks_that_live_at_once),
        scratch_test(a_request_that_no_size_grants_gives_no_figure),
        scratch_test(settings_that_cannot_apply_are_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
