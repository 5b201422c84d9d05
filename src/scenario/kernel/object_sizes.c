#include "scenario/kernel/object_sizes.h"

#include "scenario/kernel/options.h"

const Kernel era_ends[ERA_COUNT - 1] = {KERNEL(10, 4, 0), KERNEL(10, 5, 0), KERNEL(11, 1, 0)};
enum { ERA_NOTIFICATION_ARRAYS = 1, ERA_CALLBACKS = 2, ERA_NOTIFICATION_INDEX = 3 };
enum { WORD_BYTES = 4, NEWLIB_NANO_BYTES = 96, FULL_NEWLIB_BYTES = 1068 };

/* With every option off. A TCB's name and notifications come on top. */
static const struct {
    SettingId setting;
    const char *what;
    uint64_t bare_bytes;
} kinds[] = {
    [OBJECT_TASK] = {SETTING_TCB_SIZE, "a task's control block", 52},
    [OBJECT_QUEUE] = {SETTING_QUEUE_SIZE, "a queue's control block", 72},
    [OBJECT_TIMER] = {SETTING_TIMER_SIZE, "a timer", 40},
    [OBJECT_EVENT_GROUP] = {SETTING_EVENT_GROUP_SIZE, "an event group", 24},
    [OBJECT_STREAM_BUFFER] = {SETTING_STREAM_BUFFER_SIZE, "a stream buffer's control block", 32},
};

static const struct {
    ObjectKind kind;
    const char *option; /* NULL: always. */
    uint64_t bytes;
    int first_era;
} additions[] = {
    {OBJECT_TASK, "configUSE_MUTEXES", 8},
    {OBJECT_TASK, "configUSE_TRACE_FACILITY", 8},
    {OBJECT_TASK, "configUSE_NEWLIB_REENTRANT", NEWLIB_NANO_BYTES},
    {OBJECT_TASK, "configGENERATE_RUN_TIME_STATS", 4},
    {OBJECT_TASK, "configRECORD_STACK_HIGH_ADDRESS", 4},
    {OBJECT_TASK, "configUSE_APPLICATION_TASK_TAG", 4},
    {OBJECT_TASK, "configUSE_POSIX_ERRNO", 4},
    {OBJECT_QUEUE, "configUSE_TRACE_FACILITY", 8},
    {OBJECT_QUEUE, "configUSE_QUEUE_SETS", 4},
    {OBJECT_TIMER, "configUSE_TRACE_FACILITY", 4},
    {OBJECT_EVENT_GROUP, "configUSE_TRACE_FACILITY", 4},
    {OBJECT_EVENT_GROUP, "configSUPPORT_STATIC_ALLOCATION", 4},
    {OBJECT_STREAM_BUFFER, "configUSE_TRACE_FACILITY", 4},
    {OBJECT_STREAM_BUFFER, "configUSE_SB_COMPLETED_CALLBACK", 8, ERA_CALLBACKS},
    {OBJECT_STREAM_BUFFER, NULL, 4, ERA_NOTIFICATION_INDEX},
};

static uint64_t whole_words(uint64_t bytes) {
    return (bytes + WORD_BYTES - 1) / WORD_BYTES * WORD_BYTES;
}

static uint64_t small_option(Program *program, const char *name, uint32_t offset) {
    uint64_t value = option_value(program, name, offset);
    return value <= UINT16_MAX ? value : fail(program, offset, "%s is too large", name);
}

/* A notification is a word and a byte; the bytes share their last word with two flags. */
static uint64_t task_extra_bytes(Program *program, int era, uint32_t offset) {
    uint64_t notifications = option_value(program, "configUSE_TASK_NOTIFICATIONS", offset) != 0;
    if (notifications && era >= ERA_NOTIFICATION_ARRAYS)
        notifications = small_option(program, "configTASK_NOTIFICATION_ARRAY_ENTRIES", offset);
    uint64_t flags = (option_value(program, "configSUPPORT_STATIC_ALLOCATION", offset) != 0) +
                     (option_value(program, "INCLUDE_xTaskAbortDelay", offset) != 0);
    uint64_t pointers = small_option(program, "configNUM_THREAD_LOCAL_STORAGE_POINTERS", offset);
    return whole_words(small_option(program, "configMAX_TASK_NAME_LEN", offset)) +
           WORD_BYTES * (pointers + notifications) + whole_words(notifications + flags);
}

static uint64_t measured_bytes(Program *program, ObjectKind kind, int era, uint32_t offset) {
    uint64_t bytes = kinds[kind].bare_bytes;
    for (size_t i = 0; i < COUNT_OF(additions); i++)
        if (additions[i].kind == kind && era >= additions[i].first_era &&
            (!additions[i].option || option_value(program, additions[i].option, offset)))
            bytes += additions[i].bytes;
    return bytes + (kind == OBJECT_TASK ? task_extra_bytes(program, era, offset) : 0);
}

EraSizes control_block_size(Program *program, ObjectKind kind, uint32_t offset) {
    const Settings *settings = &program->script->settings;
    bool given = settings_given(settings, kinds[kind].setting);
    const char *setting = setting_info(kinds[kind].setting)->name;
    EraSizes sizes = {0};
    program->target_mattered = true;
    if (!given && program->target != TARGET_CORTEX_M) {
        fail(program, offset, "the size of %s on %s is not known: it was measured on cortex-m only",
             kinds[kind].what, targets[program->target].name);
        hint(program, "give it with --%s BYTES, or a line above this: %s BYTES", setting, setting);
    }
    for (int era = 0; era < ERA_COUNT; era++)
        sizes.bytes[era] = given ? settings_value(settings, kinds[kind].setting)
                                 : measured_bytes(program, kind, era, offset);
    if (!given && kind == OBJECT_TASK &&
        option_value(program, "configUSE_NEWLIB_REENTRANT", offset))
        script_note(program->script,
                    "configUSE_NEWLIB_REENTRANT adds %d bytes to a TCB with newlib-nano, which is "
                    "assumed; with full newlib give --tcb-size %llu",
                    NEWLIB_NANO_BYTES,
                    (unsigned long long)sizes.bytes[ERA_COUNT - 1] - NEWLIB_NANO_BYTES +
                        FULL_NEWLIB_BYTES);
    return sizes;
}
