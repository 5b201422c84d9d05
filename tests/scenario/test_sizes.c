/* Control blocks and CMSIS's requests, against what compilers and the real wrappers gave. */
#include "base/arrays.h"
#include "support/shell.h"
#include "support/transcript.h"

enum { MAX_COLUMNS = 12 };

typedef void RowCheck(char *const *columns);

static void check_rows(const char *table, RowCheck *check, unsigned expected_rows) {
    char *text = read_file(format_phrase(SOURCE_DIR "/tests/data/kernel/%s", table).text, NULL);
    char *rest = strchr(text, '\n') + 1;
    unsigned rows = 0;
    for (char *line; (line = strsep(&rest, "\n")) && *line; rows++) {
        char *columns[MAX_COLUMNS];
        for (size_t i = 0; i < MAX_COLUMNS; i++)
            columns[i] = line ? strsep(&line, "\t") : "";
        check(columns);
    }
    free(text);
    assert_int_equal(rows, expected_rows);
}

/* As "+512 +92 !9000 -512". */
static const char *requests(const char *scenario, const char *settings) {
    static char text[256];
    Input *input = transcript_load(scenario, settings);
    const Script *script = input_script(input);
    *text = '\0';
    for_each (call, script->calls) {
        bool frees = call->kind == CALL_FREE;
        uint64_t size_bytes = (frees ? &script->calls[call->target] : call)->size_bytes;
        format_append(text, sizeof text, " %s%u",
                      frees               ? "-"
                      : size_bytes > 8192 ? "!"
                                          : "+",
                      (unsigned)size_bytes);
    }
    input_destroy(input);
    return *text ? text + 1 : "none";
}

static const char kernel_defaults[] = "#define configSUPPORT_STATIC_ALLOCATION 0\n"
                                      "#define configUSE_MUTEXES 0\n"
                                      "#define configUSE_TRACE_FACILITY 0\n"
                                      "#define INCLUDE_xTimerPendFunctionCall 0\n";

/* `sizes` are those of a TCB, queue, timer, event group, stream buffer and timer command. */
static void check_sizes(const char *port, const char *options, const char *release,
                        char *const *sizes) {
    char scenario[1024] = "", name[64] = "", value[16] = "";
    bool is_cube_mx = strcmp(options, "cubemx") == 0;
    format_append(scenario, sizeof scenario, "%s",
                  is_cube_mx ? "#define configSUPPORT_STATIC_ALLOCATION 1\n" : kernel_defaults);
    if (sscanf(strchr(options, ',') ? strchr(options, ',') + 2 : options, "%63[^=]=%15s", name,
               value) == 2)
        format_append(scenario, sizeof scenario, "#define %s %s\n", name, value);
    format_append(scenario, sizeof scenario, "%s%s",
                  strchr(options, ',') ? "#define configGENERATE_RUN_TIME_STATS 1\n" : "",
                  strstr(port, "MPU") ? "#define portUSING_MPU_WRAPPERS 1\n" : "");
    format_append(
        scenario, sizeof scenario,
        "xTaskCreate(f, \"t\", 1, 0, 1, 0); q = xQueueCreate(1, 0); e = xEventGroupCreate()\n"
        "s = xStreamBufferCreate(1, 1); t = xTimerCreate(\"t\", 1, 0, 0, f)\n");
    const char *target = strcmp(port, "AVR") == 0     ? "avr"
                         : strcmp(port, "POSIX") == 0 ? "host64"
                                                      : "cortex-m";
    Input *input =
        transcript_load(scenario, format_phrase("kernel=%s target=%s", release, target).text);
    const Call *calls = input_script(input)->calls;
    bool has_timer_queue = arrlen(calls) > 6;
    const uint64_t found[] = {
        calls[1].size_bytes,
        calls[2].size_bytes,
        calls[5].size_bytes,
        calls[3].size_bytes,
        calls[4].size_bytes - 2,
        has_timer_queue ? (calls[6].size_bytes - calls[2].size_bytes) / 10 : 0};
    for (size_t i = 0; i < COUNT_OF(found) - !has_timer_queue; i++)
        if (*sizes[i] != '-' && found[i] != strtoull(sizes[i], NULL, 10))
            fail_msg("%s, %s, %s: size %zu is %u, not %s", port, options, release, i,
                     (unsigned)found[i], sizes[i]);
    input_destroy(input);
}

static void check_cortex_m_row(char *const *columns) {
    check_sizes("CM3", columns[0], columns[1], columns + 3);
    check_sizes("CM3", columns[0], columns[2], columns + 3);
}

/* Full newlib is not assumed, and the answer then says so. */
static void check_port_row(char *const *columns) {
    char *rest = columns[2];
    for (char *release; !strstr(columns[1], "full newlib") && (release = strsep(&rest, " "));)
        if (strcmp(release, "to") != 0)
            check_sizes(columns[0], columns[1], release, columns + 3);
}

static void sizes_are_those_of_every_release_and_port(void **state) {
    (void)state;
    check_rows("sizes-cortex-m.tsv", check_cortex_m_row, 76);
    check_rows("sizes-other-ports.tsv", check_port_row, 85);
}

static void a_second_core_adds_to_the_tcb(void **state) {
    (void)state;
    const char *task = "xTaskCreate(f, \"t\", 1, 0, 1, 0)";
    assert_string_equal(requests(task, "define=configNUMBER_OF_CORES=2"), "+4 +100");
    assert_string_equal(requests(task, "define=configNUM_CORES=2 define=configUSE_CORE_AFFINITY"),
                        "+4 +104");
}

/* The programs behind the measured table, by the start of its description of each. */
static const char *const cmsis_programs[][2] = {
    {"osThreadDef(n", "osThreadDef(n, f, 0, 0, 128); osThreadCreate(osThread(n), 0);"},
    {"osThreadDef with", "osThreadDef(n, f, 0, 3, 100); osThreadCreate(osThread(n), 0);"},
    {"osThreadStaticDef",
     "osThreadStaticDef(n, f, 0, 0, 128, room, room); osThreadCreate(osThread(n), 0);"},
    {"osMessageQDef(n,16,u",
     "osMessageQDef(n, 16, uint16_t); osMessageDelete(osMessageCreate(osMessageQ(n), 0));"},
    {"osMessageQDef(n,16,T", "osMessageQDef(n, 16, T); osMessageCreate(osMessageQ(n), 0);"},
    {"osMutexCreate", "osMutexDef(n); osMutexDelete(osMutexCreate(osMutex(n)));"},
    {"osRecursive", "osMutexDef(n); osRecursiveMutexCreate(osMutex(n));"},
    {"osSemaphoreCreate(count 1",
     "osSemaphoreDef(n); osSemaphoreDelete(osSemaphoreCreate(osSemaphore(n), 1));"},
    {"osSemaphoreCreate(count 5", "osSemaphoreDef(n); osSemaphoreCreate(osSemaphore(n), 5);"},
    {"osTimerCreate",
     "osTimerDef(n, f); osTimerDelete(osTimerCreate(osTimer(n), 0, 0)); osKernelStart();"},
    {"osPoolDef",
     "osPoolDef(n, 7, T); p = osPoolCreate(osPool(n)); osPoolFree(p, osPoolAlloc(p));"},
    {"osPoolCreate", "osPoolDef(n, 9, char[1000]); osPoolCreate(osPool(n));"},
    {"osMailQDef",
     "osMailQDef(n, 7, T); m = osMailCreate(osMailQ(n), 0); osMailFree(m, osMailAlloc(m, 0));"},
    {"osMailCreate", "osMailQDef(n, 9, char[1000]); osMailCreate(osMailQ(n), 0);"},
    {"osKernelStart", "osKernelStart();"},
    {"osThreadNew, no", "osThreadNew(f, 0, 0);"},
    {"osThreadNew, stack_size", "osThreadNew(f, 0, &(osThreadAttr_t){.stack_size = 514});"},
    {"osThreadNew, stack_mem",
     "osThreadNew(f, 0, &(osThreadAttr_t){.stack_mem = room, .stack_size = 512});"},
    {"osThreadNew whose",
     "void g(void *a) { osThreadExit(); } osThreadNew(g, 0, 0); osKernelStart();"},
    {"osMessageQueueNew(", "osMessageQueueDelete(osMessageQueueNew(16, 2, 0));"},
    {"osMessageQueueNew,",
     "osMessageQueueNew(16, 2, &(osMessageQueueAttr_t){.mq_mem = room, .mq_size = 32});"},
    {"osMutexNew",
     "osMutexNew(0); osSemaphoreNew(1, 1, 0); osSemaphoreNew(5, 0, 0); osEventFlagsNew(0);"},
    {"osTimerNew, osTimerDelete", "osTimerDelete(osTimerNew(f, 0, 0, 0)); osKernelStart();"},
    {"osTimerNew, cb_size 44",
     "osTimerNew(f, 0, 0, &(osTimerAttr_t){.cb_mem = room, .cb_size = 44});"},
    {"osTimerNew, cb_size 52",
     "osTimerNew(f, 0, 0, &(osTimerAttr_t){.cb_mem = room, .cb_size = 52});"},
    {"osMemoryPoolNew(7", "p = osMemoryPoolNew(7, 10, 0); osMemoryPoolFree(p, osMemoryPoolAlloc(p, "
                          "0)); osMemoryPoolDelete(p);"},
    {"osMemoryPoolNew(9", "osMemoryPoolNew(9, 1000, 0);"},
};

static void check_cmsis_row(char *const *columns) {
    if (strcmp(columns[4], "n/a") == 0)
        return;
    size_t row = 0;
    while (strncmp(columns[3], cmsis_programs[row][0], strlen(cmsis_programs[row][0])) != 0)
        assert_true(++row < COUNT_OF(cmsis_programs));
    char expected[256] = "", *rest = columns[4];
    for (char *word; (word = strsep(&rest, " "));)
        if (strchr("+-!n", *word))
            format_append(expected, sizeof expected, "%s%.*s", *expected ? " " : "",
                          (int)strcspn(word, "("), word);
    Phrase scenario = format_phrase("typedef char T[10]; char room[512]; void f(void *a) {}\n%s",
                                    cmsis_programs[row][1]);
    Phrase settings = format_phrase("heap=8K kernel=%s define=configSUPPORT_STATIC_ALLOCATION=%s",
                                    columns[1], columns[2]);
    const char *found = requests(scenario.text, settings.text);
    if (strcmp(found, expected) != 0)
        fail_msg("%s, %s: %s, not %s", columns[3], settings.text, found, expected);
}

static void cmsis_asks_for_what_its_wrappers_did(void **state) {
    (void)state;
    check_rows("cmsis-measured.tsv", check_cmsis_row, 120);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_are_those_of_every_release_and_port),
        cmocka_unit_test(a_second_core_adds_to_the_tcb),
        cmocka_unit_test(cmsis_asks_for_what_its_wrappers_did),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
