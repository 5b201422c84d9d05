/* CMSIS-RTOS v2, as STM32CubeMX lays it over FreeRTOS. Attributes are the last argument. */
#include "scenario/kernel/objects.h"
#include "scenario/kernel/options.h"

enum { NAME_POSITION = 0, MEMORY_POSITION = 2, STACK_SIZE_POSITION = 5 };

typedef struct {
    TextId name;
    bool is_static;
    Value stack_bytes;
} Attributes;

/* The struct's type is not seen, so a field goes by its name or else its position; one that was
 * never given is 0. */
static Value field(Program *program, CellId attributes, const char *name, int64_t position) {
    CellId cell = cell_find(program, attributes, intern_name(program, name), 0);
    cell = cell ? cell : cell_find(program, attributes, S_NONE, position);
    return cell ? cell_at(program, cell)->value : value_integer(0);
}

static Attributes read_attributes(Program *program, const Invocation *call) {
    Argument given = argument(program, call, call->count - 1);
    if (value_is_null(given.value))
        return (Attributes){.stack_bytes = value_integer(0)};
    CellId id = cell_pointed_at(program, given.value);
    const Cell *cell = cell_at(program, id);
    if (!id || (cell->value.kind == VALUE_UNKNOWN && !cell->first_child))
        need_integer(program, id ? cell->value : given.value, given.node, "what this takes");
    return (Attributes){object_name_from(program, field(program, id, "name", NAME_POSITION)),
                        !value_is_null(field(program, id, "cb_mem", MEMORY_POSITION)),
                        field(program, id, "stack_size", STACK_SIZE_POSITION)};
}

static Value thread(Program *program, const Invocation *call) {
    Attributes attributes = read_attributes(program, call);
    allocation_keep(program, argument(program, call, 1).value);
    if (attributes.is_static)
        return static_handle();
    uint64_t stack_bytes =
        size_argument(program, (Argument){attributes.stack_bytes, argument(program, call, 2).node});
    uint64_t depth_words =
        stack_bytes ? stack_bytes / stack_word_bytes(program)
                    : option_value(program, "configMINIMAL_STACK_SIZE", call->node->start);
    return create_task(program, call, attributes.name, depth_words);
}

static Value record(Program *program, const Invocation *call) {
    Attributes attributes = read_attributes(program, call);
    return attributes.is_static ? static_handle()
                                : create_record(program, call, attributes.name, 0);
}

static Value message_queue(Program *program, const Invocation *call) {
    Attributes attributes = read_attributes(program, call);
    if (attributes.is_static)
        return static_handle();
    uint64_t count = size_argument(program, argument(program, call, 0));
    uint64_t item_bytes = size_argument(program, argument(program, call, 1));
    return create_record(program, call, attributes.name, size_product(count, item_bytes));
}

/* The callback and its argument get a block of their own. */
static Value timer(Program *program, const Invocation *call) {
    Attributes attributes = read_attributes(program, call);
    allocation_keep(program, argument(program, call, 2).value);
    return create_timer(program, call, attributes.name, 2 * targets[program->target].word_bytes,
                        attributes.is_static);
}

/* These return osOK, which is 0. */
static Value destroy(Program *program, const Invocation *call) {
    delete_object(program, call);
    return value_integer(0);
}

static Value start(Program *program, const Invocation *call) {
    start_scheduler(program, call);
    return value_integer(0);
}

static Value initialise_kernel(Program *program, const Invocation *call) {
    (void)call;
    program->kernel->initialised = true;
    return value_integer(0);
}

/* osKernelInactive, osKernelReady or osKernelRunning. */
static Value kernel_state(Program *program, const Invocation *call) {
    (void)call;
    return value_integer(kernel_is_running(program) ? 2 : program->kernel->initialised);
}

const Builtin cmsis_builtins[] = {
    {"osKernelInitialize", initialise_kernel, 0, BUILTIN_QUIET},
    {"osKernelGetState", kernel_state, 0, BUILTIN_QUIET},
    {"osKernelStart", start, 0},
    {"osThreadNew", thread, 3, BUILTIN_ACTS, OBJECT_TASK},
    {"osThreadTerminate", destroy, 1, BUILTIN_ACTS, OBJECT_TASK},
    {"osThreadExit", destroy, 0, BUILTIN_ACTS, OBJECT_TASK},
    {"osMessageQueueNew", message_queue, 3, BUILTIN_ACTS, OBJECT_QUEUE},
    {"osMessageQueueDelete", destroy, 1, BUILTIN_ACTS, OBJECT_QUEUE},
    {"osMutexNew", record, 1, BUILTIN_ACTS, OBJECT_QUEUE},
    {"osMutexDelete", destroy, 1, BUILTIN_ACTS, OBJECT_QUEUE},
    {"osSemaphoreNew", record, 3, BUILTIN_ACTS, OBJECT_QUEUE},
    {"osSemaphoreDelete", destroy, 1, BUILTIN_ACTS, OBJECT_QUEUE},
    {"osTimerNew", timer, 4, BUILTIN_ACTS, OBJECT_TIMER},
    {"osTimerDelete", destroy, 1, BUILTIN_ACTS, OBJECT_TIMER},
    {"osEventFlagsNew", record, 1, BUILTIN_ACTS, OBJECT_EVENT_GROUP},
    {"osEventFlagsDelete", destroy, 1, BUILTIN_ACTS, OBJECT_EVENT_GROUP},
    {"osMemoryPoolNew", refuse_unmodelled, ANY_COUNT},
    /* Version 1. */
    {"osThreadCreate", refuse_unmodelled, ANY_COUNT},
    {"osMessageCreate", refuse_unmodelled, ANY_COUNT},
    {"osMailCreate", refuse_unmodelled, ANY_COUNT},
    {"osPoolCreate", refuse_unmodelled, ANY_COUNT},
    {"osMutexCreate", refuse_unmodelled, ANY_COUNT},
    {"osSemaphoreCreate", refuse_unmodelled, ANY_COUNT},
    {"osTimerCreate", refuse_unmodelled, ANY_COUNT},
    {NULL},
};
