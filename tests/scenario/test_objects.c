/* Kernel objects, CMSIS-RTOS v2 and FreeRTOSConfig.h. */
#include "support/shell.h"
#include "support/transcript.h"

#include <stdlib.h>

static const char minimal_config[] =
    "#define configTOTAL_HEAP_SIZE 8000\n"
    "#define configMINIMAL_STACK_SIZE ((unsigned short)128)\n"
    "#define configUSE_TIMERS 1\n"
    "#define configTIMER_QUEUE_LENGTH 10\n"
    "#define configTIMER_TASK_STACK_DEPTH (configMINIMAL_STACK_SIZE * 2)\n";

/* The sizes that a scenario requests in each step that is made, as "512 76 - 1024". */
static const char *steps(const char *scenario, const char *flags) {
    write_file("minimal.h", minimal_config);
    write_file("s.heap", scenario);
    return shell_ok("heapreel log s.heap --csv %s | awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) "
                    "if ($i == \"size\") at = i; next } { printf \"%%s%%s\", (NR > 2 ? \" \" : "
                    "\"\"), ($at == \"\" ? \"-\" : $at) }'",
                    flags);
}

static uint64_t heap_size_from(const char *config, const char *flags) {
    char settings[128];
    write_file("c.h", config);
    snprintf(settings, sizeof settings, "config=c.h %s", flags);
    Input *input = transcript_load("a = malloc(1)", settings);
    uint64_t size_bytes = settings_value(&input_script(input)->settings, SETTING_HEAP);
    input_destroy(input);
    return size_bytes;
}

static const char *config_error(const char *config) {
    write_file("c.h", config);
    return transcript_error("a = malloc(1)", "config=c.h");
}

static void objects_take_what_the_real_kernel_took(void **state) {
    (void)state;
    shell_ok("heapreel log $SOURCE/tests/data/scenario/objects.heap --heap 15360 --base 0x20000104 "
             "--csv | awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i } { print $1 \",\" "
             "$at[\"address\"] \",\" $at[\"size\"] \",\" $at[\"free\"] }' | cmp - "
             "$SOURCE/tests/data/scenario/objects.csv");
}

static void blocks_are_labelled_by_object(void **state) {
    (void)state;
    assert_does("if (xTaskCreate(f, \"sensor\", 128, NULL, 1, &h) != pdPASS) abort();\n"
                "q[1] = xQueueCreate(2, 4); vTaskDelete(h)",
                "sensor stack=512 sensor TCB=92 q[1]=88 -sensor stack -sensor TCB");
    assert_does("h = xTaskCreateStatic(f, \"s\", 128, NULL, 1, stack, &tcb); vTaskDelete(h)", "");
    assert_refused("q = xQueueCreate(1, 1); vTaskDelete(q)", "deletes a task, but this is a queue");
}

static void a_creation_that_fails_halfway_gives_back_its_stack(void **state) {
    (void)state;
    assert_string_equal(
        steps("xTaskCreate(f, \"t\", 128, NULL, 1, &t); vTaskDelete(t)", "--heap 600"), "512 92 -");
    assert_string_equal(
        steps("xTaskCreate(f, \"t\", 128, NULL, 1, &t); vTaskDelete(t)", "--heap 400"), "512");
}

static void the_scheduler_makes_its_own_tasks_unless_they_are_static(void **state) {
    (void)state;
    assert_string_equal(steps("vTaskStartScheduler();", "--config minimal.h"),
                        "512 76 192 1024 76");
    assert_string_equal(steps("a = xTimerCreate(\"a\", 1, 0, 0, f); b = xTimerCreate(\"b\", 1, 0, "
                              "0, f); vTaskStartScheduler();",
                              "--config minimal.h"),
                        "40 192 40 512 76 1024 76");
    assert_string_equal(steps("a = xTimerCreate(\"a\", 1, 0, 0, f); vTaskStartScheduler();",
                              "--config minimal.h --heap 500"),
                        "40 192 512");
    assert_string_equal(
        steps("vTaskStartScheduler();", "--config minimal.h -D INCLUDE_xTimerPendFunctionCall=1"),
        "512 76 232 1024 76");
    assert_does("vTaskStartScheduler();", "");
}

static void a_timer_is_freed_when_the_timer_task_runs(void **state) {
    (void)state;
    assert_does("t = xTimerCreate(\"t\", 1, 0, 0, f); xTimerDelete(t, 0); p = pvPortMalloc(1)\n"
                "vTaskStartScheduler()\n",
                "t=44 p=1 -t");
    assert_does("t = xTimerCreate(\"t\", 1, 0, 0, f); xTimerDelete(t, 0); p = pvPortMalloc(1)",
                "t=44 -t p=1");
}

static void options_and_releases_change_the_sizes(void **state) {
    (void)state;
    assert_string_equal(
        steps("xStreamBufferCreate(10, 1); xEventGroupCreate(); xSemaphoreCreateBinary()",
              "--config minimal.h"),
        "47 24 72");
    assert_string_equal(steps("xMessageBufferCreate(10)", "--kernel 10.3.1"), "47");
    assert_string_equal(steps("xMessageBufferCreate(10)", "-D configUSE_SB_COMPLETED_CALLBACK=1"),
                        "59");
    assert_string_equal(
        steps("xMessageBufferCreate(10)", "-D configUSE_SB_COMPLETED_CALLBACK=1 --kernel 10.3.1"),
        "47");
    assert_string_equal(steps("xTaskCreate(f, \"t\", 1, 0, 1, 0)",
                              "--config minimal.h -D configMAX_TASK_NAME_LEN=10"),
                        "4 72");
    assert_string_equal(steps("xTaskCreate(f, \"t\", 1, 0, 1, 0)",
                              "--config minimal.h -D configUSE_TASK_NOTIFICATIONS=0"),
                        "4 68");
    assert_string_equal(steps("xTaskCreate(f, \"t\", 1, 0, 1, 0)",
                              "--config minimal.h -D configTASK_NOTIFICATION_ARRAY_ENTRIES=3"),
                        "4 84");
    assert_string_equal(
        steps("xTaskCreate(f, \"t\", 1, 0, 1, 0)",
              "--config minimal.h -D configTASK_NOTIFICATION_ARRAY_ENTRIES=3 --kernel 10.3.1"),
        "4 76");
    assert_string_equal(steps("xTaskCreate(f, \"t\", 1, 0, 1, 0)",
                              "--config minimal.h -D configNUM_THREAD_LOCAL_STORAGE_POINTERS=3"),
                        "4 88");
    assert_string_equal(steps("xTaskCreate(f, \"t\", 1, 0, 1, 0)",
                              "--config minimal.h -D configUSE_NEWLIB_REENTRANT"),
                        "4 172");
    assert_string_equal(steps("xTaskCreate(f, \"t\", 1, 0, 1, 0)",
                              "--config minimal.h -D configSUPPORT_STATIC_ALLOCATION"),
                        "4 76");
}

static void a_size_that_is_given_beats_the_layout(void **state) {
    (void)state;
    assert_string_equal(transcript("tcb-size 40\nxTaskCreate(f, \"t\", 85, 0, 1, 0)", "target=avr"),
                        "t stack=85 t TCB=40");
}

static void cmsis_counts_a_stack_in_bytes(void **state) {
    (void)state;
    assert_does("const osThreadAttr_t a = {.name = \"a\", .stack_size = 130};\n"
                "osThreadNew(f, NULL, &a); b = osThreadNew(f, NULL, NULL); osThreadTerminate(b)",
                "a stack=128 a TCB=92 b stack=512 b TCB=92 -b stack -b TCB");
    assert_does("t = osTimerNew(f, osTimerOnce, NULL, NULL); osTimerDelete(t)\n"
                "s = osTimerNew(f, 0, NULL, &(osTimerAttr_t){.cb_mem = &block})",
                "t callback=8 t=44 -t callback -t s callback=8");
    assert_refused("osMutexNew(&unseen)", "\"unseen\"");
}

static void a_cubemx_project_runs_unedited(void **state) {
    (void)state;
    shell_ok("cp $SOURCE/tests/data/scenario/cubemx/* .");
    /* A mutex, a queue of 16 x 12 B, the timer and two threads; the third thread is static. */
    char *both = strdup(shell_ok("cat main.c freertos.c")), *tasks = read_file("freertos.c", NULL);
    assert_string_equal(steps(both, "--config FreeRTOSConfig.h --heap 8K"),
                        "80 8 44 272 512 92 2048 92");
    assert_string_equal(steps(tasks, "--config FreeRTOSConfig.h"), "80 8 44 272 512 92 2048");
    assert_contains(shell_ok("heapreel report freertos.c --config FreeRTOSConfig.h"), "network");
    free(both);
    free(tasks);
}

static void the_heap_size_is_read_however_it_is_spelt(void **state) {
    (void)state;
    assert_int_equal(
        heap_size_from("#define configTOTAL_HEAP_SIZE ( ( size_t ) ( 12U * 1024UL ) ) /* x */", ""),
        12288);
    assert_int_equal(heap_size_from("﻿#  define configTOTAL_HEAP_SIZE \\\r\n"
                                    " ((size_t)N * 4) // y\r\n"
                                    "#define N ((unsigned short)0x100)\r\n",
                                    ""),
                     1024);
    assert_int_equal(heap_size_from("#ifndef APP_H\n"
                                    "#define APP_H\n"
                                    "//#define configTOTAL_HEAP_SIZE 1\n"
                                    "#ifndef configTOTAL_HEAP_SIZE\n"
                                    "#define configTOTAL_HEAP_SIZE 2000\n"
                                    "#endif\n"
                                    "#undef configTOTAL_HEAP_SIZE\n"
                                    "#define configTOTAL_HEAP_SIZE 3000\n"
                                    "#endif\n",
                                    ""),
                     3000);
    assert_int_equal(heap_size_from("#if defined(__GNUC__) && __has_include(<x.h>)\n"
                                    "extern int x;\n"
                                    "#error no\n"
                                    "#endif\n"
                                    "#define B 2\n"
                                    "#if B == 1\n"
                                    "#define configTOTAL_HEAP_SIZE 100\n"
                                    "#elif B == 2 || UNSEEN\n"
                                    "#define configTOTAL_HEAP_SIZE 200\n"
                                    "#endif\n",
                                    ""),
                     200);
}

static void a_heap_size_that_cannot_be_seen_is_never_guessed(void **state) {
    (void)state;
    assert_contains(config_error("#define configTOTAL_HEAP_SIZE board_heap"),
                    "1:9: configTOTAL_HEAP_SIZE depends on \"board_heap\"");
    assert_contains(
        config_error("#define configTOTAL_HEAP_SIZE ((size_t)(&_end) - (size_t)(&_start))"),
        "_end");
    assert_contains(config_error("#define configUSE_TIMERS 1"), "is not defined");
    const char *either = "#ifdef BIG\n#define configTOTAL_HEAP_SIZE 900\n#else\n#define "
                         "configTOTAL_HEAP_SIZE 500\n#endif\n";
    assert_contains(config_error(either), "#if that tests BIG");
    assert_int_equal(heap_size_from(either, "define=BIG"), 900);
    assert_int_equal(heap_size_from(either, "undefine=BIG"), 500);
    assert_int_equal(heap_size_from(either, "heap=700"), 700);
}

static void files_that_disagree_get_a_note(void **state) {
    (void)state;
    shell_ok("mkdir d");
    write_file("d/c.h", "#define configTOTAL_HEAP_SIZE 2048\n");
    write_file("d/s.heap", "heap 1K\nconfig \"c.h\"\na = malloc(configTOTAL_HEAP_SIZE / 2)\n");
    assert_contains(shell("heapreel log d/s.heap").err, "2,048 B, which overrides the 1,024 B");
    write_file("t.log", "heapreel-trace 1 heap=4096\nheapreel: malloc addr=0x20000008 size=8\n");
    assert_contains(shell("heapreel log t.log --config d/c.h").err, "overrides the 4,096 B");
    assert_contains(transcript_notes("heap 1K", "config=d/c.h"), "overrides");
}

static void the_kernels_state_may_guard_its_start(void **state) {
    (void)state;
    assert_does("if (osKernelGetState() == osKernelInactive) osKernelInitialize();\n"
                "if (osKernelGetState() == osKernelReady) osKernelStart();\n"
                "if (osKernelGetState() == osKernelRunning) p = pvPortMalloc(1);",
                "p=1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_kernels_state_may_guard_its_start),
        scratch_test(objects_take_what_the_real_kernel_took),
        scratch_test(blocks_are_labelled_by_object),
        scratch_test(a_creation_that_fails_halfway_gives_back_its_stack),
        scratch_test(the_scheduler_makes_its_own_tasks_unless_they_are_static),
        scratch_test(a_timer_is_freed_when_the_timer_task_runs),
        scratch_test(options_and_releases_change_the_sizes),
        scratch_test(a_size_that_is_given_beats_the_layout),
        scratch_test(cmsis_counts_a_stack_in_bytes),
        scratch_test(a_cubemx_project_runs_unedited),
        scratch_test(the_heap_size_is_read_however_it_is_spelt),
        scratch_test(a_heap_size_that_cannot_be_seen_is_never_guessed),
        scratch_test(files_that_disagree_get_a_note),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
