/* heapreel/trace.h, in a mock kernel on this 64-bit PC: a header takes 16 bytes. */
#include "base/arrays.h"
#include "base/text/lines.h"
#include "log/read/compact_records.h"
#include "support/check.h"
#include "support/shell.h"

#define COMPILE COMPILER " -I. -I\"$SOURCE/schemes/host/heapreel\" -I\"$SOURCE/tests/data/host\" "
#define HEAP_4 "-DHEAPREEL_SCHEME=4 "
#define WRAP "-DHEAPREEL_WRAP=1 -Wl,--wrap=pvPortMalloc,--wrap=vPortFree,--wrap=xTaskCreate "
#define COMPACT "-DHEAPREEL_COMPACT=1 "

static void build(const char *flags) {
    shell_ok("touch task.h queue.h timers.h event_groups.h && " COMPILE
             "-g -no-pie %s \"$SOURCE\"/tests/data/host/mock_*.c -o firmware",
             flags);
}

/* The array is aligned to 0x1000, so an address's last three digits are an offset into it. */
static const char *readable_trace(void) {
    return shell_ok("sed -E 's/ caller=[^ ]*//; s/0x[0-9a-f]+([0-9a-f]{3})/heap+\\1/' trace");
}

static const char *trace_with(const char *flags, const char *argument) {
    build(flags);
    shell_ok("./firmware %s >trace", argument);
    return readable_trace();
}

/* The functions that a line of the trace names as callers. */
static const char *callers_on(int line) {
    return shell_ok("for at in $(sed -n '%ds/.*caller=\\([^ ]*\\).*/\\1/p' trace | tr , ' '); do "
                    "addr2line -fe firmware $(printf %%x $((at - 1))) | head -1; done",
                    line);
}

/* Runs the command, and writes what its records stand for to the file `trace`. */
static void expand(const char *command) {
    shell_ok("%s >records", command);
    size_t length;
    char *bytes = read_file("records", &length), *text = NULL;
    CompactRecords *records = compact_records_create();
    for (Slice rest = {bytes, length}, line; lines_next(&rest, &line);)
        compact_records_expand(records, line, &text);
    compact_records_finish(records, &text);
    arrput(text, '\0');
    write_file("trace", text);
    compact_records_destroy(records);
    arrfree(text);
    free(bytes);
}

static long number_from(const char *command) {
    return strtol(shell_ok("%s", command), NULL, 10);
}

static void calls_carry_tick_caller_task_and_the_size_that_failed(void **state) {
    (void)state;
    assert_string_equal(trace_with(HEAP_4 "-std=c99 -pedantic -Wconversion", ""),
                        "heapreel-trace 1 scheme=heap_4 kernel=11.2.0 target=host64 align=8 "
                        "heap=1024 base=heap+000 sizes=block\n"
                        "heapreel: malloc addr=heap+010 size=120 time=0 owner=main\n"
                        "heapreel: malloc addr=heap+088 size=40 time=4000000000 owner=net mgr\n"
                        "heapreel: malloc addr=0x0 size=920 time=4000000000 owner=net mgr\n"
                        "heapreel: totals free=848 min=848 time=4000000000\n"
                        "heapreel: free addr=heap+010 size=120 time=4000000000 owner=IDLE\n");
    assert_string_equal(callers_on(2), "fail_once\n");
    assert_string_equal(
        shell_ok("heapreel report trace --json | jq -jc '.heaps[0] | [.size, .free, "
                 "(.first_failure | .needed, .free, .owner, .cause)]'"),
        "[1024,968,920,848,\"net mgr\",\"exhausted\"]");
}

static void the_first_line_says_only_what_is_known(void **state) {
    (void)state;
    assert_contains(trace_with("-std=gnu89", ""),
                    "heapreel-trace 1 kernel=11.2.0 target=host64 align=8\n");
    assert_contains(trace_with("-DUSE_FreeRTOS_HEAP_3", ""),
                    "scheme=heap_3 kernel=11.2.0 target=host64 align=8 sizes=requested\n");
    assert_contains(trace_with("-DHEAPREEL_SCHEME=5 '-DHEAPREEL_SETTINGS=\"region=4096:64\"'", ""),
                    " align=8 sizes=block region=4096:64\n");
}

static void wrapping_gives_requests_names_and_the_free_that_asserts(void **state) {
    (void)state;
    assert_contains(trace_with(HEAP_4 WRAP "-DHEAPREEL_BUFFER=400", "twice"),
                    " sizes=requested\n"
                    "heapreel: malloc addr=heap+010 size=256 time=0 owner=main\n"
                    "heapreel: malloc addr=heap+120 size=16 time=0 owner=main\n"
                    "heapreel: name addr=heap+010 kind=stack name=blink\n"
                    "heapreel: name addr=heap+120 kind=tcb name=blink\n"
                    "idle\n"
                    "heapreel: malloc addr=heap+140 size=5 time=0 owner=blink\n"
                    "busy\n"
                    "heapreel: free addr=heap+140 time=0 owner=blink\n"
                    "heapreel: free addr=heap+140 time=0 owner=blink\n"
                    "assert\n");
    assert_string_equal(callers_on(2), "xTaskCreate\nfree_twice\n");
    assert_string_equal(callers_on(10), "free_twice\n");
}

static void a_linker_that_does_not_wrap_is_told_of(void **state) {
    (void)state;
    const char *trace = trace_with(HEAP_4 "-DHEAPREEL_WRAP=1", "");
    assert_contains(trace, "heapreel: not-seen what=true requests");
    assert_contains(trace, "malloc addr=heap+010 size=104 ");
}

static void compact_records_say_the_same_in_a_third_of_the_bytes(void **state) {
    (void)state;
    static const char *const runs[] = {"", "churn", "twice"};
    for (int i = 0; i < 3; i++) {
        trace_with(HEAP_4 WRAP "-DHEAPREEL_BUFFER=200", runs[i]);
        write_file("lines", readable_trace());
        build(HEAP_4 WRAP COMPACT "-DHEAPREEL_BUFFER=50 -Wconversion");
        expand(i == 0 ? "./firmware" : i == 1 ? "./firmware churn" : "./firmware twice");
        write_file("expanded", readable_trace());
        shell_ok("grep heapreel lines | cmp - expanded && ! LC_ALL=C grep '[^ -~]' records");
        /* Even where the lines have no callers, as in release 1.0.0. */
        if (i == 1)
            assert_true(3 * number_from("wc -c <records") < number_from("wc -c <lines"));
    }
    assert_string_equal(callers_on(2), "xTaskCreate\nfree_twice\n");
}

static void a_loss_costs_only_the_calls_that_it_hid(void **state) {
    (void)state;
    build(HEAP_4 COMPACT);
    expand("./firmware churn");
    shell_ok("mv trace whole; mv records sent");
    static const char *const mishaps[] = {
        "awk 'NR % 97'",                   /* One line in a hundred. */
        "sed 1d",                          /* The settings. */
        "sed 1,3333d",                     /* A late start. */
        "sed '1000,1200d; 3000,8000d'",    /* Gaps, one longer than a record's number can tell. */
        "sed '500~61s/./#/6'",             /* Noise. */
        "sed '300~50p'",                   /* Lines that come twice. */
        "sed '200~40{N;s/\\n//}'",         /* Ends of lines that are lost. */
        "sed 's/^/[12:00 ~] /; s/$/\\r/'", /* A terminal's own additions. */
    };
    for (size_t i = 0; i < COUNT_OF(mishaps); i++) {
        char command[200];
        snprintf(command, sizeof command, "%s <sent", mishaps[i]);
        expand(command);
        long arrived =
            number_from("grep -o '~[mxf][-_[:alnum:]]*\\(~\\|\r\\|$\\)' records | uniq | wc -l");
        long told = number_from("grep -c 'malloc\\|free addr' trace");
        long lost =
            number_from("sed -n 's/.*lost count=//p' trace | awk '{n += $1} END {print n}'");
        assert_int_equal(told + lost, 10000);
        assert_true(told >= arrived);
        assert_int_equal(number_from("grep 'malloc\\|free addr' trace | grep -vxFf whole | wc -l"),
                         0);
    }
}

static void a_reset_begins_a_run_even_if_its_first_line_is_lost(void **state) {
    (void)state;
    build(HEAP_4 COMPACT);
    expand("{ ./firmware churn | head -777; ./firmware churn | sed 1,5d | head -400; }");
    assert_int_equal(number_from("grep -c '^heapreel-trace 1 ' trace"), 2);
    /* The five were the settings, an owner, two calls and another owner. */
    assert_string_equal(shell_ok("grep lost trace"), "heapreel: lost count=2\n");
    expand("./firmware churn | sed -n 10,60p");
    assert_contains(readable_trace(), "compact records, which cannot be read without the settings");
}

static void other_files_that_include_it_gain_nothing(void **state) {
    (void)state;
    write_file("user", "#include \"FreeRTOSConfig.h\"\n");
    static const char *const languages[] = {"assembler-with-cpp", "c", "c++"};
    for (int i = 0; i < 6; i++)
        assert_string_equal(shell_ok(COMPILE "%s -fno-sanitize=all -x %s -c user -o user.o && "
                                             "nm user.o 2>/dev/null",
                                     i < 3 ? "" : COMPACT "-DHEAPREEL_WRAP=1", languages[i % 3]),
                            "");
}

/* As heap_3.c, and as TrustZone's secure_heap.c, which includes no other header of the kernel. */
static void hooks_compile_after_free_and_without_a_kernel(void **state) {
    (void)state;
    static const char *const includes[] = {"FreeRTOS.h", "FreeRTOSConfig.h -D__SECURE_HEAP_H__="};
    write_file("heap.c", "#include <stdlib.h>\n"
                         "void release(void *pv) { free(pv); traceFREE(pv, 0); }\n"
                         "void *take(size_t xWantedSize) { void *p = malloc(xWantedSize);\n"
                         "    traceMALLOC(p, xWantedSize); return p; }\n");
    for (int i = 0; i < 2; i++)
        shell_ok(COMPILE "-O2 -DHEAPREEL_SCHEME=3 -include %s -c heap.c", includes[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(calls_carry_tick_caller_task_and_the_size_that_failed),
        scratch_test(the_first_line_says_only_what_is_known),
        scratch_test(wrapping_gives_requests_names_and_the_free_that_asserts),
        scratch_test(a_linker_that_does_not_wrap_is_told_of),
        scratch_test(compact_records_say_the_same_in_a_third_of_the_bytes),
        scratch_test(a_loss_costs_only_the_calls_that_it_hid),
        scratch_test(a_reset_begins_a_run_even_if_its_first_line_is_lost),
        scratch_test(other_files_that_include_it_gain_nothing),
        scratch_test(hooks_compile_after_free_and_without_a_kernel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
