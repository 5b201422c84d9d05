/* The host libraries, through programs that link them. */
#include "support/check.h"
#include "support/shell.h"

#define SETTINGS "heapreel-trace 1 scheme=heap_4 kernel=11.2.0 target=cortex-m align=8 "

/* Makes ./program from `above`, which follows the includes, and the body of main. */
static void build_with(const char *flags, const char *scheme, const char *above, const char *body) {
    FILE *file = fopen("program.c", "w");
    fprintf(file,
            "#undef NDEBUG\n#include <heapreel/heap.h>\n#include <assert.h>\n#include <pthread.h>\n"
            "#include <stdio.h>\n#include <string.h>\n#include <unistd.h>\n"
            "%s\nint main(void) {\n%s\nreturn 0;\n}\n",
            above, body);
    fclose(file);
    shell_ok(COMPILER " -I\"$SOURCE/schemes/host\" %s program.c -L'" BUILD_DIR "/schemes/host' "
                      "-lheapreel-%s -pthread -o program",
             flags, scheme);
}

static void build(const char *scheme, const char *body) {
    build_with("", scheme, "", body);
}

static void each_call_is_a_line_in_order_with_the_programs_output(void **state) {
    (void)state;
    build("heap_4", "char *a = pvPortMalloc(24); puts(\"hello\");"
                    "heapreel_set_owner(\"net\\nmgr\"); heapreel_set_time(1200);"
                    "assert(!pvPortMalloc(5000)); vPortFree(a);"
                    "heapreel_set_owner(NULL); vPortFree(NULL);"
                    "_exit(0); /* Loses whatever is still buffered. */");
    assert_string_equal(shell_ok("./program | sed 's/ caller=0x[0-9a-f]*//'"),
                        SETTINGS "heap=4096 base=0x20000000 sizes=requested\n"
                                 "heapreel: malloc addr=0x20000008 size=24\n"
                                 "hello\n"
                                 "heapreel: malloc addr=0x0 size=5000 time=1200 owner=net mgr\n"
                                 "heapreel: free addr=0x20000008 time=1200 owner=net mgr\n"
                                 "heapreel: free addr=0x0 time=1200\n");
    assert_string_equal(shell_ok("HEAPREEL_TRACE=trace ./program >/dev/null; wc -l <trace"), "5\n");
    assert_contains(shell("HEAPREEL_TRACE=/dev/full ./program").err, "the trace ends here");
}

static void the_environment_beats_the_program(void **state) {
    (void)state;
    build_with("'-DconfigTOTAL_HEAP_SIZE=((size_t)(3 * 1024))'", "heap_4", "",
               "heapreel_set(\"base\", \"0x1004\"); pvPortMalloc(1);"
               "heapreel_set_heap_size(64);");
    Run run = shell("./program");
    assert_contains(run.out, SETTINGS "heap=3072 base=0x1004 ");
    assert_contains(run.out, "addr=0x1010 ");
    assert_contains(run.err, "too late");
    static const char *const spellings[] = {"10240", "0x2800", "10k", " 10 * 1024 "};
    for (int i = 0; i < 4; i++)
        assert_contains(shell_ok("HEAPREEL_HEAP='%s' ./program", spellings[i]), " heap=10240 ");
    assert_contains(shell_ok("HEAPREEL_TARGET=AVR HEAPREEL_KERNEL=V10.3.1 ./program"),
                    "kernel=10.3.1 target=avr align=1 heap=3072 base=0x1004 sizes=requested\n"
                    "heapreel: malloc addr=0x1008 ");
}

static void a_bad_setting_ends_the_program_and_is_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"HEAP=lots", "HEAPREEL_HEAP: \"lots\" is not a size"},
        {"HEAP=-1", "is not a size"},
        {"HEAP=4096x", "is not a size"},
        {"HEAP=0x100000000*0x100000001", "is not a size"},
        {"HEAP=8", "too small for heap_4"},
        {"ALIGN=3", "1, 2, 4, 8, 16 or 32"},
        {"KERNEL=8.2.3", "FreeRTOS release"},
        {"REGION=0x1000", "is not a list"},
        {"TRACE=no/such/folder", "cannot write the trace to no/such/folder"},
    };
    build("heap_4", "pvPortMalloc(1);");
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        Run run = shell("env 'HEAPREEL_%s' ./program", cases[i][0]);
        assert_int_equal(run.status, 1);
        assert_contains(run.err, cases[i][1]);
    }
}

static void memory_is_real_and_lies_as_on_the_chip(void **state) {
    (void)state;
    build("heap_4", "char *a = pvPortMalloc(100), *b = pvPortMalloc(100);"
                    "assert((uintptr_t)a % 32 == 0 && b - a == 160);"
                    "memset(a, 0xAA, 100); memset(b, 0xAA, 100);"
                    "vPortFree(b); vPortFree(a);"
                    "char *c = pvPortCalloc(50, 4); assert(c == a);"
                    "for (int i = 0; i < 200; i++) assert(c[i] == 0);"
                    "assert(!pvPortCalloc(SIZE_MAX / 2 + 2, 2) && !pvPortCalloc(0, 4));"
                    "assert(!pvPortMalloc(0x100000008));");
    assert_string_equal(shell("HEAPREEL_ALIGN=32 HEAPREEL_BASE=0x20000003 ./program").err, "");
}

static void a_caller_is_an_address_in_the_programs_own_file(void **state) {
    (void)state;
    static const char *const links[] = {"-g -fPIE -pie", "-g -no-pie"};
    for (int i = 0; i < 2; i++) {
        build_with(links[i], "heap_4", "",
                   "#line 100\nvoid *a = pvPortMalloc(8);\npvPortCalloc(2, 4);\nvPortFree(a);");
        assert_string_equal(shell_ok("for at in $(./program | sed -n 's/.*caller=//p'); do "
                                     "addr2line -se program $(printf %%x $((at - 1))); done"),
                            "program.c:100\nprogram.c:101\nprogram.c:102\n");
    }
}

static void under_asan_only_the_data_of_live_blocks_may_be_touched(void **state) {
    (void)state;
    build_with("-fsanitize=address", "heap_4", "#include <stdlib.h>",
               "volatile char *a = pvPortMalloc(21), *b = pvPortMalloc(21);"
               "vPortFree((void *)b); a[atoi(getenv(\"AT\"))] = 1;");
    shell_ok("AT=0 ./program && AT=20 ./program");
    static const int strays[] = {-1, 21, 24, 32}; /* Header, gap, next header, freed block. */
    for (int i = 0; i < 4; i++)
        shell_ok("AT=%d ./program 2>&1 | grep -q use-after-poison", strays[i]);
}

static void counters_are_the_kernels_own(void **state) {
    (void)state;
    build("heap_4",
          "heapreel_set_heap_size(1024); HeapStats_t s;"
          "assert(xPortGetFreeHeapSize() == 0 && xPortGetMinimumEverFreeHeapSize() == 0);"
          "assert(!pvPortMalloc(0) && xPortGetFreeHeapSize() == 1016);"
          "void *a = pvPortMalloc(100); pvPortMalloc(8); vPortFree(a); vPortGetHeapStats(&s);"
          "assert(s.xAvailableHeapSpaceInBytes == 1000 && s.xNumberOfFreeBlocks == 2);"
          "assert(s.xSizeOfLargestFreeBlockInBytes == 888);"
          "assert(s.xSizeOfSmallestFreeBlockInBytes == 112);"
          "assert(s.xMinimumEverFreeBytesRemaining == 888);"
          "assert(s.xNumberOfSuccessfulAllocations == 2 && s.xNumberOfSuccessfulFrees == 1);"
          "pvPortMalloc(100); pvPortMalloc(880); vPortGetHeapStats(&s);"
          "assert(!s.xNumberOfFreeBlocks && s.xSizeOfSmallestFreeBlockInBytes == UINT32_MAX);");
    shell_ok("./program");
    build("heap_2", "assert(xPortGetFreeHeapSize() == 4088);");
    shell_ok("./program");
}

static void misuse_is_reported_and_harmless(void **state) {
    (void)state;
    build("heap_2", "int local = 0; vPortFree(&local);"
                    "char *a = pvPortMalloc(40), *b = pvPortMalloc(40);"
                    "vPortFree(a); vPortFree(a); vPortFree(b + 8); vPortFree(&local);"
                    "assert(xPortGetFreeHeapSize() == 4088 - 48);"
                    "assert(pvPortMalloc(40) == a && pvPortMalloc(40) == b + 48);");
    shell_ok("./program 2>err");
    assert_string_equal(shell_ok("grep -c 'not the start of a block' err"), "3\n");
    assert_contains(shell_ok("cat err"), "0x20000008 a second time");

    build("heap_1", "vPortFree(pvPortMalloc(8)); vPortFree(pvPortMalloc(8));"
                    "assert(xPortGetFreeHeapSize() == 4088 - 16);");
    assert_string_equal(shell_ok("./program 2>err >/dev/null && grep -c 'cannot give' err"), "1\n");
}

static void heap_5_uses_the_programs_own_arrays(void **state) {
    (void)state;
    static const char *const linkings[] = {"", "-no-pie"};
    for (int i = 0; i < 2; i++) {
        build_with(linkings[i], "heap_5", "_Alignas(8) uint8_t small[260], large[1024];",
                   "assert(xPortGetFreeHeapSize() == 0); HeapStats_t s;"
                   "HeapRegion_t regions[] = {{small + 4, 256}, {large, 1024}, {NULL, 0}};"
                   "vPortDefineHeapRegions(regions); vPortGetHeapStats(&s);"
                   "assert(s.xAvailableHeapSpaceInBytes == 240 + 1016);"
                   "assert(s.xNumberOfFreeBlocks == 3); /* With the first region's marker. */"
                   "assert(pvPortMalloc(8) == small + 16 && pvPortMalloc(500) == large + 8);"
                   "vPortFree(large + 8); vPortDefineHeapRegions(regions);");
        Run run = shell("./program");
        assert_int_equal(run.status, 0);
        assert_contains(run.out, " region=0x20000004:256 region=0x20010000:1024 ");
        assert_contains(run.out, "free addr=0x20010008 ");
        assert_contains(run.err, "vPortDefineHeapRegions comes too late");
    }
}

static void heap_5_backs_addresses_on_the_chip(void **state) {
    (void)state;
    build("heap_5", "HeapRegion_t regions[] = {{(uint8_t *)0x80000000, 0x10000},"
                    "                          {(uint8_t *)0x90000000, 0xa0000}, {NULL, 0}};"
                    "vPortDefineHeapRegions(regions); memset(pvPortMalloc(0x20000), 1, 0x20000);");
    assert_contains(shell_ok("./program"), "malloc addr=0x90000008 size=131072 ");
    assert_contains(shell_ok("HEAPREEL_REGION=0x1000:1K,0x8000:1M ./program"), "addr=0x8008 ");
}

static void threads_get_blocks_of_their_own(void **state) {
    (void)state;
    build_with("", "heap_4",
               "static void *work(void *name) {"
               "    heapreel_set_owner(name);"
               "    for (int i = 0; i < 2000; i++) {"
               "        char *block = pvPortMalloc(8 + i % 90);"
               "        strcpy(block, name); puts(\"chatter\"); assert(!strcmp(block, name));"
               "        vPortFree(block);"
               "    }"
               "    return NULL;"
               "}",
               "pthread_t threads[3]; char *names[] = {\"a\", \"b\", \"c\"};"
               "for (int i = 0; i < 3; i++) pthread_create(&threads[i], NULL, work, names[i]);"
               "for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);"
               "assert(xPortGetFreeHeapSize() == 4088);");
    assert_string_equal(
        shell_ok("./program >trace && grep -cE "
                 "'^heapreel: (malloc|free) addr=0x[0-9a-f]+( size=[0-9]+)? caller=0x[0-9a-f]+ "
                 "owner=[abc]$' trace"),
        "12000\n");
}

static void the_models_names_stay_inside(void **state) {
    (void)state;
    build_with("", "pool", "int targets, schemes; int heap_create(void) { return 7; }",
               "assert(pvPortMalloc(64) && !pvPortMalloc(65) && heap_create() == 7);");
    assert_contains(shell_ok("./program"), " block=64 ");
    assert_string_equal(shell("nm -g --defined-only '" BUILD_DIR "'/schemes/host/*.a | "
                              "grep -E '^[0-9a-f]+ ' | grep -vE ' ((pv|v|x)Port|heapreel_|__)'")
                            .out,
                        "");
}

static void cplusplus_constructors_get_the_configured_size(void **state) {
    (void)state;
    build_with("-x c++ -fno-exceptions -DconfigTOTAL_HEAP_SIZE=512", "heap_4",
               "static void *early = pvPortMalloc(8);",
               "assert(early && xPortGetFreeHeapSize() == 512 - 8 - 16);");
    shell_ok("./program");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(each_call_is_a_line_in_order_with_the_programs_output),
        scratch_test(the_environment_beats_the_program),
        scratch_test(a_bad_setting_ends_the_program_and_is_named),
        scratch_test(memory_is_real_and_lies_as_on_the_chip),
        scratch_test(a_caller_is_an_address_in_the_programs_own_file),
        scratch_test(under_asan_only_the_data_of_live_blocks_may_be_touched),
        scratch_test(counters_are_the_kernels_own),
        scratch_test(misuse_is_reported_and_harmless),
        scratch_test(heap_5_uses_the_programs_own_arrays),
        scratch_test(heap_5_backs_addresses_on_the_chip),
        scratch_test(threads_get_blocks_of_their_own),
        scratch_test(the_models_names_stay_inside),
        scratch_test(cplusplus_constructors_get_the_configured_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
