/* The commands on an image, end to end. A block is its request and 8, rounded up to 8, and the heap
 * has an end marker of 8. `work` and IDLE take 520 + 88 + 264 + 88 = 960 B. */
#include "support/check.h"
#include "support/images.h"
#include "support/shell.h"

static const char *json_of(const char *command, const char *filter) {
    return shell_ok("heapreel %s image.elf --json >json && jq -jc '.heaps[0] | %s' json", command,
                    filter);
}

static void report_agrees_with_the_firmware_and_names_tasks_and_lines(void **state) {
    (void)state;
    image_build("firmwares", "-DPLAIN");
    const char *text = shell_ok("heapreel report image.elf --check");
    assert_contains(text, "image.elf: heap_4, 16,384 B");
    assert_contains(text, "No request failed");
    assert_contains(text, "The model agrees with the firmware on all 7 addresses.");
    assert_string_equal(
        json_of("report", "[.complete, .not_seen, [.tasks[] | [.name, .stack_bytes]]]"),
        "[true,[],[[\"work\",512],[\"IDLE\",256],[\"job\",384]]]");
    assert_contains(shell_ok("heapreel log image.elf | grep 'malloc *rx_buffer'"),
                    "work, firmwares.c:28\n");
    assert_contains(shell_ok("heapreel log - --csv <image.elf | grep rx_buffer"),
                    ",\"work, firmwares.c:28\"\n");
}

static void fit_is_exact_when_every_call_was_seen(void **state) {
    (void)state;
    image_build("firmwares", "-DPLAIN");
    assert_string_equal(json_of("fit", "[.complete, .smallest, .safe_from]"), "[true,1560,1560]");
    /* 960 + 112 + 392 + 88 + 8; the firmware's own allocator confirms it. */
    image_build("firmwares", "-DPLAIN -DHEAP_BYTES=1560");
    assert_int_equal(shell("heapreel report image.elf --check").status, 0);
    image_build("firmwares", "-DPLAIN -DHEAP_BYTES=1552");
    assert_int_equal(shell("heapreel report image.elf --check").status, 3);
}

static void fit_runs_on_past_a_failure(void **state) {
    (void)state;
    image_build("firmwares", "-DRUNS_OUT");
    assert_contains(shell_ok("heapreel report image.elf"), "(20,000 B) at work, firmwares.c:");
    assert_string_equal(json_of("report", ".complete"), "false");
    /* 960 + 20,008 + 1,008 + 8 */
    assert_string_equal(json_of("fit", "[.complete, .smallest]"), "[true,21984]");
    assert_contains(shell_ok("heapreel fit image.elf"), "own heap of 16,384 B runs out");
}

static void a_firmware_that_fills_any_heap_gets_no_figure(void **state) {
    (void)state;
    image_build("firmwares", "-DFILLS_THE_HEAP");
    assert_string_equal(json_of("fit", "[.smallest, .safe_from]"), "[null,null]");
}

static void an_unseen_call_makes_the_figure_at_least(void **state) {
    (void)state;
    image_build("deceivers", "-DWAITS_FOR_AN_INTERRUPT");
    assert_string_equal(json_of("fit", "[.complete, .smallest, .safe_from]"), "[false,968,null]");
    assert_contains(shell_ok("heapreel fit image.elf"), "at least 968 B");
    const char *text = shell_ok("heapreel report image.elf");
    assert_contains(text, "not every call was seen");
    assert_contains(text, "in work, deceivers.c:");
}

static void a_leak_is_led_to_its_line(void **state) {
    (void)state;
    image_build("firmwares", "-DLEAKS");
    assert_string_equal(json_of("report", "[.complete, [.leaks[].site | .function, .file]]"),
                        "[true,[\"work\",\"firmwares.c\"]]");
    const char *text = shell_ok("heapreel fit image.elf");
    assert_contains(text, "covers this run only");
    assert_null(strstr(text, "#define"));
}

static void an_overflow_is_a_fault_of_its_task(void **state) {
    (void)state;
    image_build("firmwares", "-DDEEP_STACK=600");
    assert_string_equal(json_of("report", "[.faults[] | .kind, .task]"),
                        "[\"stack_overflow\",\"deep\"]");
}

static void the_c_librarys_heap_is_reported_beside(void **state) {
    (void)state;
    image_build("firmwares", "-DTWO_HEAPS");
    assert_contains(shell_ok("heapreel report image.elf"), "the C library's heap");
}

static void a_changed_allocator_is_shown_as_recorded(void **state) {
    (void)state;
    image_build("firmwares", "-DPLAIN -DGUARD_BYTES=16");
    const char *text = shell_ok("heapreel report image.elf --check");
    assert_contains(text, "image.elf: recorded, 16,384 B");
    assert_string_equal(json_of("report", ".complete"), "true");
    assert_string_equal(json_of("fit", ".safe_from"), "null");
}

static void a_saved_trace_gives_the_same_report(void **state) {
    (void)state;
    image_build("firmwares", "-DLEAKS");
    shell_ok("heapreel run image.elf >trace && heapreel report image.elf | sed '1d; "
             "/^Settings/,$d' >direct &&"
             "heapreel report trace --map image.elf | sed '1d; /^Settings/,$d' | diff direct -");
}

static void pictures_show_the_heap_or_the_chip(void **state) {
    (void)state;
    image_build("firmwares", "-DPLAIN");
    shell_ok("heapreel render image.elf -o heap.svg && heapreel render image.elf --view chip -o "
             "chip.svg &&"
             "heapreel render image.elf --scheme heap_2,heap_4 -o both.png && ! cmp -s heap.svg "
             "chip.svg");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(report_agrees_with_the_firmware_and_names_tasks_and_lines),
        scratch_test(fit_is_exact_when_every_call_was_seen),
        scratch_test(fit_runs_on_past_a_failure),
        scratch_test(a_firmware_that_fills_any_heap_gets_no_figure),
        scratch_test(an_unseen_call_makes_the_figure_at_least),
        scratch_test(a_leak_is_led_to_its_line),
        scratch_test(an_overflow_is_a_fault_of_its_task),
        scratch_test(the_c_librarys_heap_is_reported_beside),
        scratch_test(a_changed_allocator_is_shown_as_recorded),
        scratch_test(a_saved_trace_gives_the_same_report),
        scratch_test(pictures_show_the_heap_or_the_chip),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
