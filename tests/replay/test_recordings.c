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

/* heap_1 rounds each request up to 8, and has 10240 - 8 bytes to give. */
static void a_listing_and_its_printed_log_agree(void **state) {
    (void)state;
    shell_ok(
        "echo 'a = alloc_x(3); b = alloc_x(20); free_x(a); c = alloc_x(8);' >listing.c && "
        "printf 'Alloc : addr=0x%%08X, size:0x%%02X, remain:0x%%04X\\n' "
        "0x407080 3 10224 0x407088 20 10200 >heap_1.log && \"$SOURCE/tests/drivers/article\" .");
}

static void a_heap_size_is_read_in_any_spelling(void **state) {
    (void)state;
    assert_contains(shell_ok("printf '3072\\t( ( size_t ) ( 3U * 1024 ) ) // 3K\\n"
                             "640\\t(SLOTS << 4)\\tSLOTS=(40)\\n?\\t(&end - &start)\\n' >list && "
                             "\"$SOURCE/tests/drivers/config-spellings\" list"),
                    "3 of 3");
}

/* Each sample has a malloc, a second allocation, a realloc that moves, and one free. */
static void the_logs_of_other_tools_have_their_counts(void **state) {
    (void)state;
    assert_contains(shell_ok("cp \"$SOURCE\"/tests/data/fuzz/log-* . && echo head >truth.tsv && "
                             "printf 'log-%%s\\t3\\t2\\t0\\t1\\n' ltrace mbed mtrace valgrind "
                             ">>truth.tsv && HEAPREEL=heapreel \"$SOURCE/tests/drivers/logs\" ."),
                    "4 of 4");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_models_match_the_real_allocators),
        scratch_test(a_real_log_and_its_dump_give_the_truth),
        scratch_test(the_driver_notices_one_wrong_figure),
        scratch_test(a_listing_and_its_printed_log_agree),
        scratch_test(a_heap_size_is_read_in_any_spelling),
        scratch_test(the_logs_of_other_tools_have_their_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
