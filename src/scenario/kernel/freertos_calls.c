/* The kernel's own functions for making and deleting objects. */
#include "scenario/kernel/objects.h"

static Value task(Program *program, const Invocation *call) {
    uint64_t depth_words = size_argument(program, argument(program, call, 2));
    TextId name = object_name_from(program, argument(program, call, 1).value);
    allocation_keep(program, argument(program, call, 3).value);
    Value handle = create_task(program, call, name, depth_words);
    Argument out = argument(program, call, 5);
    CellId cell = cell_pointed_at(program, out.value);
    if (cell)
        place_store(program, (Place){cell}, handle,
                    out.node->kind == NODE_ADDRESS ? out.node->first : NULL);
    return value_integer(1);
}

static Value queue(Program *program, const Invocation *call) {
    uint64_t length = size_argument(program, argument(program, call, 0));
    uint64_t item_bytes = call->count > 1 ? size_argument(program, argument(program, call, 1))
                                          : targets[program->target].word_bytes;
    return create_record(program, call, 0, size_product(length, item_bytes));
}

static Value record(Program *program, const Invocation *call) {
    return create_record(program, call, 0, 0);
}

static Value timer(Program *program, const Invocation *call) {
    allocation_keep(program, argument(program, call, 3).value);
    return create_timer(program, call, object_name_from(program, argument(program, call, 0).value),
                        0, false);
}

/* One byte more than it holds tells a full buffer from an empty one. */
static Value buffer(Program *program, const Invocation *call) {
    uint64_t size_bytes = size_argument(program, argument(program, call, 0));
    return create_record(program, call, 0, size_bytes + (size_bytes < UINT64_MAX));
}

static Value made_static(Program *program, const Invocation *call) {
    for (size_t i = 0; i < call->count; i++)
        allocation_keep(program, argument(program, call, i).value);
    return static_handle();
}

#define OBJECT(name, run, argument_count, kind)                                                    \
    { name, run, argument_count, BUILTIN_ACTS, OBJECT_##kind }
#define STATIC(name)                                                                               \
    { name "Static", made_static, ANY_COUNT }

const Builtin object_builtins[] = {
    OBJECT("xTaskCreate", task, 6, TASK),
    OBJECT("vTaskDelete", delete_object, 1, TASK),
    OBJECT("vTaskStartScheduler", start_scheduler, 0, NONE),
    OBJECT("xQueueCreate", queue, 2, QUEUE),
    OBJECT("xQueueCreateSet", queue, 1, QUEUE),
    OBJECT("vQueueDelete", delete_object, 1, QUEUE),
    OBJECT("xSemaphoreCreateBinary", record, 0, QUEUE),
    OBJECT("xSemaphoreCreateCounting", record, 2, QUEUE),
    OBJECT("xSemaphoreCreateMutex", record, 0, QUEUE),
    OBJECT("xSemaphoreCreateRecursiveMutex", record, 0, QUEUE),
    OBJECT("vSemaphoreDelete", delete_object, 1, QUEUE),
    OBJECT("xTimerCreate", timer, 5, TIMER),
    OBJECT("xTimerDelete", delete_object, 2, TIMER),
    OBJECT("xEventGroupCreate", record, 0, EVENT_GROUP),
    OBJECT("vEventGroupDelete", delete_object, 1, EVENT_GROUP),
    OBJECT("xStreamBufferCreate", buffer, 2, STREAM_BUFFER),
    OBJECT("xStreamBufferCreateWithCallback", buffer, 4, STREAM_BUFFER),
    OBJECT("xStreamBatchingBufferCreate", buffer, 2, STREAM_BUFFER),
    OBJECT("vStreamBufferDelete", delete_object, 1, STREAM_BUFFER),
    OBJECT("xMessageBufferCreate", buffer, 1, STREAM_BUFFER),
    OBJECT("xMessageBufferCreateWithCallback", buffer, 3, STREAM_BUFFER),
    OBJECT("vMessageBufferDelete", delete_object, 1, STREAM_BUFFER),
    STATIC("xTaskCreate"),
    STATIC("xQueueCreate"),
    STATIC("xSemaphoreCreateBinary"),
    STATIC("xSemaphoreCreateCounting"),
    STATIC("xSemaphoreCreateMutex"),
    STATIC("xSemaphoreCreateRecursiveMutex"),
    STATIC("xTimerCreate"),
    STATIC("xEventGroupCreate"),
    STATIC("xStreamBufferCreate"),
    STATIC("xMessageBufferCreate"),
    {"vSemaphoreCreateBinary", refuse_unmodelled, ANY_COUNT},
    {"xTaskCreatePinnedToCore", refuse_unmodelled, ANY_COUNT},
    {"xTaskCreateRestricted", refuse_unmodelled, ANY_COUNT},
    {NULL},
};
