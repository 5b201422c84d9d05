/* Which place in the program answers for a call, and what the report makes of it. */
#include "base/arrays.h"
#include "support/check.h"
#include "support/reports.h"
#include "support/shell.h"

/* Return addresses are 0x11 into each function. */
static const char map[] = "Memory Configuration\n\n"
                          "Name             Origin             Length             Attributes\n"
                          "FLASH            0x00000000         0x00010000         xr\n"
                          "RAM              0x20000000         0x00020000         xrw\n\n"
                          "Linker script and memory map\n\n"
                          ".text           0x00000100      0x400\n"
                          " .text.my_malloc\n                0x00000100      0x100 app.o\n"
                          " .text.parse_frame\n                0x00000200      0x100 app.o\n"
                          " .text.send_reply\n                0x00000300      0x100 app.o\n"
                          " .text.radio_task\n                0x00000400      0x100 app.o\n\n"
                          ".bss            0x20000000    0x10000\n"
                          " .bss.ucHeap    0x20000000    0x10000 heap_4.o\n"
                          "OUTPUT(app.elf elf32-littlearm)\n";

/* One frame in ten is lost. The others are freed by another task, and so are all replies. */
static void write_log(const char *frame_caller, const char *reply_caller, unsigned reply_bytes) {
    FILE *log = fopen("a.log", "w");
    for (unsigned i = 0, top = 0x20000008; i < 100; i++) {
        fprintf(log, "heapreel: malloc addr=0x%x size=56 time=%u caller=%s owner=radio\n", top,
                10 * i, frame_caller);
        fprintf(log, "heapreel: malloc addr=0x%x size=%u time=%u caller=%s owner=radio\n", top + 64,
                reply_bytes, 10 * i, reply_caller);
        fprintf(log, "heapreel: free addr=0x%x time=%u caller=0x311 owner=radio\n", top + 64,
                10 * i);
        if (i % 10 == 4)
            top += 64;
        else
            fprintf(log, "heapreel: free addr=0x%x time=%u caller=0x411 owner=sender\n", top,
                    10 * i + 1);
    }
    fclose(log);
    write_file("a.map", map);
}

static const char *site_of_leak(const char *flags) {
    return report_of(format_phrase("a.log %s", flags).text,
                     "[.leaks[] | .site.address, .site.function, .leaked_blocks]");
}

static void a_leak_has_its_site_and_who_usually_frees_there(void **state) {
    (void)state;
    write_log("0x211", "0x311", 56);
    assert_string_equal(site_of_leak(""), "[\"0x211\",null,10]");
    assert_string_equal(site_of_leak("--map a.map"), "[\"0x211\",\"parse_frame\",10]");
    const char *text = shell_ok("heapreel report a.log --map a.map");
    assert_contains(text, "==\n\n10 blocks of 56 B leak from parse_frame (radio).\n");
    assert_contains(text, "usually freed by sender at radio_task");
    assert_string_equal(
        report_of("a.log --map a.map", "[.leaks[].owner, .held_by[].owner, .held_by_site[].site]"),
        "[\"radio\",\"radio\",\"parse_frame\"]");
}

static void a_wrapper_is_known_by_its_name(void **state) {
    (void)state;
    write_log("0x111,0x211", "0x311", 56);
    assert_string_equal(site_of_leak("--map a.map"), "[\"0x211\",\"parse_frame\",10]");
    assert_string_equal(site_of_leak(""), "[\"0x111\",null,10]");
}

static void a_wrapper_is_known_by_serving_everybody(void **state) {
    (void)state;
    write_log("0x111,0x211", "0x111,0x311", 56);
    assert_string_equal(site_of_leak(""), "[\"0x211\",null,10]");
}

static void a_wrapper_is_known_by_letting_its_callers_choose_the_size(void **state) {
    (void)state;
    write_log("0x111,0x211", "0x111,0x311", 200);
    shell_ok("sed -i '100,$s/0x111,0x311/0x411/' a.log");
    assert_string_equal(site_of_leak(""), "[\"0x211\",null,10]");
    shell_ok("sed -i s/size=200/size=56/ a.log");
    assert_string_equal(site_of_leak(""), "[\"0x111\",null,10]");
}

static void a_wrapper_without_a_stack_gives_way_to_the_owner(void **state) {
    (void)state;
    write_log("0x111", "0x111", 200);
    assert_string_equal(report_of("a.log --map a.map", "[.held_by_site[].site]"),
                        "[\"my_malloc (radio)\"]");
}

static void a_scenarios_leak_has_its_line(void **state) {
    (void)state;
    write_file("a.heap", "keep = malloc(8);\np = malloc(8);\np = NULL;\n");
    assert_string_equal(report_of("a.heap", ".leaks[0] | [.site.file, .site.line, .leaked_blocks]"),
                        "[\"a.heap\",2,1]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_leak_has_its_site_and_who_usually_frees_there),
        scratch_test(a_wrapper_is_known_by_its_name),
        scratch_test(a_wrapper_is_known_by_serving_everybody),
        scratch_test(a_wrapper_is_known_by_letting_its_callers_choose_the_size),
        scratch_test(a_wrapper_without_a_stack_gives_way_to_the_owner),
        scratch_test(a_scenarios_leak_has_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
