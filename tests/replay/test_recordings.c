/* What real kernels did: a case for each class of release and each target, and one firmware. */
#include "support/check.h"
#include "support/shell.h"

static void the_models_match_the_real_allocators(void **state) {
    (void)state;
    assert_contains(
        shell_ok("\"$SOURCE/tests/drivers/recordings\" \"$SOURCE/tests/data/recordings\""),
        "recordings match");
}

static void a_real_log_and_its_dump_give_the_truth(void **state) {
    (void)state;
    assert_string_equal(
        shell_ok("\"$SOURCE/tests/drivers/firmware\" \"$SOURCE/tests/data/firmware\""),
        "5 of 5 checks hold\n");
}

static void the_driver_notices_one_wrong_figure(void **state) {
    (void)state;
    Run run =
        shell("cp -r \"$SOURCE/tests/data/recordings\" . && set -- recordings/expected/* && "
              "sed -i '3s/,0x/,0x1/' \"$1\" && \"$SOURCE/tests/drivers/recordings\" recordings");
    assert_int_equal(run.status, 1);
    assert_contains(run.out, "step 2: address is");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_models_match_the_real_allocators),
        scratch_test(a_real_log_and_its_dump_give_the_truth),
        scratch_test(the_driver_notices_one_wrong_figure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
