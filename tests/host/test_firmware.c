/* heapreel/trace.h, in a mock kernel on this 64-bit PC: a header takes 16 bytes. */
#include "support/check.h"
#include "support/shell.h"

#define COMPILE COMPILER " -I\"$SOURCE/schemes/host/heapreel\" -I\"$SOURCE/tests/data/host\" "
#define MOCK "\"$SOURCE/tests/data/host/mock_kernel.c\""

/* The array is aligned to 0x1000, so an address's last three digits are an offset into it. */
static const char *trace_with(const char *flags) {
    return shell_ok(COMPILE "%s " MOCK " -o firmware && ./firmware >trace && "
                            "sed -E 's/0x[0-9a-f]+([0-9a-f]{3})/heap+\\1/' trace",
                    flags);
}

static void calls_carry_tick_task_and_the_size_that_failed(void **state) {
    (void)state;
    assert_string_equal(trace_with("-DHEAPREEL_SCHEME=4 -std=c99 -pedantic -Wconversion"),
                        "heapreel-trace 1 scheme=heap_4 kernel=11.2.0 target=host64 align=8 "
                        "heap=1024 base=heap+000 sizes=block\n"
                        "heapreel: malloc addr=heap+010 size=120 time=0 owner=main\n"
                        "heapreel: malloc addr=heap+088 size=40 time=4000000000 owner=net mgr\n"
                        "heapreel: malloc addr=0x0 size=920 time=4000000000 owner=net mgr\n"
                        "heapreel: free addr=heap+010 size=120 time=4000000000 owner=IDLE\n");
}

static void heapreel_reads_the_trace_with_no_flags(void **state) {
    (void)state;
    trace_with("-DHEAPREEL_SCHEME=4");
    assert_string_equal(
        shell_ok("heapreel report trace --json | jq -jc '.heaps[0] | [.size, .free, "
                 "(.first_failure | .needed, .free, .owner, .cause)]'"),
        "[1024,968,920,848,\"net mgr\",\"exhausted\"]");
}

static void the_first_line_says_only_what_is_known(void **state) {
    (void)state;
    assert_contains(trace_with("-std=gnu89"),
                    "heapreel-trace 1 kernel=11.2.0 target=host64 align=8\n");
    assert_contains(trace_with("-DUSE_FreeRTOS_HEAP_3"),
                    "scheme=heap_3 kernel=11.2.0 target=host64 align=8 sizes=requested\n");
    assert_contains(trace_with("-DHEAPREEL_SCHEME=5 '-DHEAPREEL_SETTINGS=\"region=4096:64\"'"),
                    " align=8 sizes=block region=4096:64\n");
}

static void other_files_that_include_it_gain_nothing(void **state) {
    (void)state;
    write_file("user", "#include \"FreeRTOSConfig.h\"\n");
    static const char *const languages[] = {"assembler-with-cpp", "c", "c++"};
    for (int i = 0; i < 3; i++)
        assert_string_equal(
            shell_ok(COMPILE "-fno-sanitize=all -x %s -c user -o user.o && nm user.o 2>/dev/null",
                     languages[i]),
            "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(calls_carry_tick_task_and_the_size_that_failed),
        scratch_test(heapreel_reads_the_trace_with_no_flags),
        scratch_test(the_first_line_says_only_what_is_known),
        scratch_test(other_files_that_include_it_gain_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
