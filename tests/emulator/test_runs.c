/* `heapreel run`. The toy kernel's heap takes a request and 8, rounded up to 8. Every firmware
 * starts with the stack and the TCB of `work` and of IDLE. */
#include "support/check.h"
#include "support/images.h"
#include "support/shell.h"

#include <stdlib.h>

#define START "512,80,256,80"

static const char *trace_of(const char *flags) {
    image_build("firmwares", flags);
    return shell_ok("heapreel run image.elf >trace && cat trace");
}

static const char *requests(void) {
    return shell_ok(
        "sed -n 's/^heapreel: malloc .* size=\\([0-9]*\\) .*/\\1/p' trace | paste -sd, |"
        "tr -d '\\n'");
}

static void assert_complete(const char *flags, const char *sizes) {
    const char *trace = trace_of(flags);
    if (strstr(trace, "not-seen") || strstr(trace, "repeats"))
        fail_msg("%s:\n%s", flags, trace);
    assert_string_equal(requests(), sizes);
}

static void calls_have_their_offsets_ticks_names_and_tasks(void **state) {
    (void)state;
    static const char *const builds[] = {"-DPLAIN -O0", "-DPLAIN -Os -mcpu=cortex-m0",
                                         "-DPLAIN -O2 -mcpu=cortex-m33"};
    for (size_t i = 0; i < 3; i++) {
        assert_contains(trace_of(builds[i]),
                        "heapreel-trace 1 scheme=heap_4 target=cortex-m heap=16384");
        assert_string_equal(
            shell_ok(
                "base=0x$(arm-none-eabi-nm image.elf | awk '/ucHeap/ { print $1 }');"
                "sed -En 's/ (caller|role|object)=[^ ]*//g; s/^heapreel: (\\w+) addr=/\\1 /p' "
                "trace |"
                "while read -r call address rest; do echo $call $((address - base)) $rest; done"),
            "malloc 8 size=512 time=0 name=\"work stack\" owner=main\n"
            "malloc 528 size=80 time=0 name=\"work TCB\" owner=main\n"
            "malloc 616 size=256 time=0 name=\"IDLE stack\" owner=main\n"
            "malloc 880 size=80 time=0 name=\"IDLE TCB\" owner=main\n"
            "malloc 968 size=100 time=0 name=\"rx_buffer\" owner=work\n"
            "malloc 1080 size=384 time=10 name=\"job stack\" owner=work\n"
            "malloc 1472 size=80 time=10 name=\"job TCB\" owner=work\n"
            "free 1080 time=15 owner=IDLE\n"
            "free 1472 time=15 owner=IDLE\n"
            "free 968 time=20 owner=work\n");
    }
}

static void a_caller_is_the_line_of_the_call(void **state) {
    (void)state;
    trace_of("-DPLAIN");
    assert_contains(
        shell_ok("caller=$(sed -n 's/.*size=100 .*caller=\\(0x[0-9a-f]*\\).*/\\1/p' trace);"
                 "arm-none-eabi-addr2line -e image.elf $(printf %%x $((caller - 2)))"),
        "firmwares.c:28\n");
}

static void polls_delays_error_handlers_and_rom_are_passed(void **state) {
    (void)state;
    assert_complete("-DDRIVERS -O0", START ",100");
    assert_complete("-DDRIVERS -O2", START ",100");
    assert_complete("-DDRIVERS -Os -mcpu=cortex-m0", START ",100");
}

static void a_hang_is_traced_back_to_the_branch_that_caused_it(void **state) {
    (void)state;
    assert_complete("-DERROR_FOUND_LATER -O0", START ",100");
}

static void double_precision_runs_across_a_switch(void **state) {
    (void)state;
    assert_complete("-DFLOATS -mcpu=cortex-m7 -mfloat-abi=hard -mfpu=fpv5-d16", START ",100,200");
}

static void run_for_takes_ticks_or_a_time(void **state) {
    (void)state;
    assert_contains(trace_of("-DLEAKS"), "what=task work can call pvPortMalloc again\n");
    assert_string_equal(shell_ok("heapreel run image.elf --run-for 250 | grep -c 'size=24 '"),
                        "3\n");
    assert_string_equal(shell_ok("heapreel run image.elf --run-for 0.95s | grep -c 'size=24 '"),
                        "10\n");
    assert_contains(shell("heapreel run image.elf --run-for soon").err, "--run-for");
}

static void a_failure_whose_hook_never_returns_is_recorded(void **state) {
    (void)state;
    const char *trace = trace_of("-DRUNS_OUT");
    assert_contains(trace, "heapreel: malloc addr=0x0 size=20000 ");
    assert_contains(trace, "the firmware hangs in halt");
}

static void the_c_librarys_heap_is_kept_apart(void **state) {
    (void)state;
    assert_complete("-DTWO_HEAPS", START ",100");
    assert_string_equal(shell_ok("grep libc- trace | sed -E 's/ (addr|old|time)=.* size/ size/; s/ "
                                 "(addr|old|time)=.*//'"),
                        "heapreel: libc-malloc size=40\nheapreel: libc-malloc size=30\n"
                        "heapreel: libc-realloc size=300\nheapreel: libc-free\n");
}

/* Below a 300 B array lie at least the 32 and 36 B that a switch saves. */
static void a_stacks_depth_is_measured_and_an_overflow_told(void **state) {
    (void)state;
    trace_of("-DDEEP_STACK=300");
    long unused =
        strtol(shell_ok("sed -n 's/.*bytes=512 unused=\\([0-9]*\\) waits.*name=deep/\\1/p' trace"),
               NULL, 10);
    assert_in_range(unused, 512 - 300 - 68 - 48, 512 - 300 - 68);
    assert_contains(trace_of("-DDEEP_STACK=600"), "bytes=512 unused=0 overflow=1 ");
}

static void a_tasks_name_stays_text(void **state) {
    (void)state;
    assert_contains(trace_of("-DODD_NAME"), " name=\"a'?b-%s?[2J stack\" ");
}

static void semihosting_reaches_no_file(void **state) {
    (void)state;
    assert_complete("-DASKS_THE_DEBUGGER", START);
    assert_string_equal(shell_ok("ls | grep -c escaped || true"), "0\n");
}

static void a_firmware_that_runs_wild_is_stopped_and_told_of(void **state) {
    (void)state;
    assert_contains(trace_of("-DTOUCHES_ALL_MEMORY"), "the firmware faults in work");
    assert_contains(trace_of("-DREWRITES_ITS_CODE"), "met the emulator's limits in");
    assert_contains(trace_of("-DRECURSES"), "the firmware faults in down");
    assert_contains(trace_of("-DJUMPS_INTO_DATA"), "the firmware faults in work");
    assert_contains(trace_of("-DRESETS"), "the firmware resets the chip in work");
}

static void assert_refused(const char *preparation, const char *reason) {
    Run run = shell("%s && heapreel run bad.elf", preparation);
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "bad.elf: error: ");
    assert_contains(run.err, reason);
    assert_string_equal(run.out, "");
}

static void an_image_that_cannot_be_run_gets_its_reason(void **state) {
    (void)state;
    image_build("firmwares", "-DPLAIN");
    assert_refused("head -c 5000 image.elf >bad.elf", "cut off or damaged");
    assert_refused("echo text >bad.elf", "not an ELF file");
    assert_refused("cp /bin/sh bad.elf", "not for a little-endian Arm Cortex-M");
    assert_refused("arm-none-eabi-objcopy -N pvPortMalloc image.elf bad.elf",
                   "inlined pvPortMalloc");
    assert_refused("arm-none-eabi-objcopy -N pvPortMalloc -N pxCurrentTCB image.elf bad.elf",
                   "has no FreeRTOS");
    assert_refused("arm-none-eabi-strip image.elf -o bad.elf", "stripped of its symbols");
    assert_contains(shell_ok("heapreel map bad.elf"), "Flash");
    assert_contains(shell_ok("heapreel render bad.elf -o chip.png 2>&1 && test -s chip.png"),
                    "stripped of its symbols");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(calls_have_their_offsets_ticks_names_and_tasks),
        scratch_test(a_caller_is_the_line_of_the_call),
        scratch_test(polls_delays_error_handlers_and_rom_are_passed),
        scratch_test(a_hang_is_traced_back_to_the_branch_that_caused_it),
        scratch_test(double_precision_runs_across_a_switch),
        scratch_test(run_for_takes_ticks_or_a_time),
        scratch_test(a_failure_whose_hook_never_returns_is_recorded),
        scratch_test(the_c_librarys_heap_is_kept_apart),
        scratch_test(a_stacks_depth_is_measured_and_an_overflow_told),
        scratch_test(a_tasks_name_stays_text),
        scratch_test(semihosting_reaches_no_file),
        scratch_test(a_firmware_that_runs_wild_is_stopped_and_told_of),
        scratch_test(an_image_that_cannot_be_run_gets_its_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
