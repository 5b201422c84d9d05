#include "scenario/kernel/objects.h"

#include "scenario/kernel/options.h"

enum { TIMER_COMMAND_BYTES = 12, PENDED_CALL_COMMAND_BYTES = 16, PD_PASS = 1 };

static const struct {
    const char *name;
    const char *part, *partner_part; /* Added to the object's name, to label its blocks. */
} kinds[] = {
    [OBJECT_NONE] = {"plain block"},
    [OBJECT_TASK] = {"task", " TCB", " stack"},
    [OBJECT_QUEUE] = {"queue", ""},
    [OBJECT_TIMER] = {"timer", "", " callback"},
    [OBJECT_EVENT_GROUP] = {"event group", ""},
    [OBJECT_STREAM_BUFFER] = {"stream buffer", ""},
    [OBJECT_STATIC_TIMER] = {"timer", " callback"},
};

KernelState *kernel_state_create(void) {
    KernelState *kernel = memory_zeroed(1, sizeof *kernel);
    kernel->timer_queue = NO_CALL;
    return kernel;
}

void kernel_state_destroy(KernelState *kernel) {
    arrfree(kernel->waiting_frees);
    hmfree(kernel->task_of_function);
    free(kernel);
}

static TextId plain_text(Program *program, const char *text) {
    return script_intern(program->script, text, strlen(text));
}

TextId object_name_from(Program *program, Value text) {
    return text_of(program, text) ? plain_text(program, program->scratch) : 0;
}

uint64_t stack_word_bytes(const Program *program) {
    return program->types.basic[BASIC_PORT].bytes[program->target];
}

static void label(Program *program, uint32_t allocation, TextId owner, const char *part) {
    char name[256];
    snprintf(name, sizeof name, "%s%s", script_text(program->script, owner), part);
    program->script->calls[allocation].name = plain_text(program, name);
    program->script->calls[allocation].owner = owner;
}

void object_rename(Program *program, uint32_t handle, TextId name) {
    const Allocation *allocation = allocation_at(program, handle);
    Call *calls = program->script->calls;
    if (!name)
        return;
    label(program, handle, name, kinds[allocation->object].part);
    if (allocation->partner == NO_CALL)
        return;
    label(program, allocation->partner, name, kinds[allocation->object].partner_part);
    calls[handle + 1].name = calls[allocation->partner].name; /* Its roll-back. */
    calls[handle + 1].owner = name;
}

static Call call_after(Program *program, CallKind kind, Role role, uint32_t after) {
    Call call = heap_call(program, kind);
    call.role = role;
    call.after = after;
    call.condition = after == NO_CALL ? WHEN_ALWAYS : WHEN_SUCCEEDED;
    program->uses_freertos = true;
    return call;
}

static const EraSizes *control_sizes(Program *program, ObjectKind kind, uint32_t offset) {
    KernelState *kernel = program->kernel;
    if (kernel->sizes_revision[kind] != program->revision) {
        if (!option_value(program, "configSUPPORT_DYNAMIC_ALLOCATION", offset))
            fail(program, offset, "this needs configSUPPORT_DYNAMIC_ALLOCATION, which is 0");
        kernel->sizes[kind] = control_block_size(program, kind, offset);
        kernel->sizes_revision[kind] = program_runs(program) ? program->revision : 0;
    }
    return &kernel->sizes[kind];
}

static uint64_t size_sum(uint64_t a, uint64_t b) {
    return a + b < a ? UINT64_MAX : a + b;
}

static uint32_t add_control_block(Program *program, Call call, ObjectKind kind,
                                  uint64_t storage_bytes, uint32_t offset) {
    const uint64_t *bytes = control_sizes(program, kind, offset)->bytes;
    call.size_bytes = size_sum(bytes[ERA_COUNT - 1], storage_bytes);
    call.role = storage_bytes ? ROLE_STORAGE : ROLE_CONTROL;
    call.count = (uint32_t)MIN(storage_bytes, UINT32_MAX);
    uint32_t index = heap_add(program, &call);
    for (int era = 0; era < ERA_COUNT - 1 && index != NO_CALL; era++) {
        if (bytes[era] == bytes[era + 1])
            continue;
        OlderSize older = {index, era_ends[era], size_sum(bytes[era], storage_bytes)};
        arrput(program->script->older_sizes, older);
        program->script->calls[index].flags |= CALL_SIZE_VARIES;
    }
    return index;
}

static Value begin_object(Program *program, uint32_t handle, ObjectKind kind, uint32_t partner,
                          TextId name) {
    if (!program_runs(program))
        return value_integer(0);
    Allocation *allocation = allocation_at(program, handle);
    allocation->object = kind;
    allocation->partner = partner;
    allocation->named = name != 0;
    allocation->kept = kind == OBJECT_TASK; /* It runs on, with or without a handle. */
    object_rename(program, handle, name ? name : plain_text(program, kinds[kind].name));
    return allocation_begin(program, handle);
}

/* A first block, then the control block; and the first is given back if that fails. */
static Value create_pair(Program *program, const Call *first, ObjectKind kind, TextId name,
                         uint32_t offset) {
    uint32_t partner = heap_add(program, first);
    Call control = call_after(program, CALL_ALLOCATE, ROLE_CONTROL, partner);
    uint32_t handle = add_control_block(program, control, kind, 0, offset);
    Call rollback = call_after(program, CALL_FREE, ROLE_ROLLBACK, handle);
    rollback.condition = WHEN_FAILED;
    rollback.target = partner;
    heap_add(program, &rollback);
    return begin_object(program, handle, kind, partner, name);
}

static Value create_task_after(Program *program, uint32_t after, TextId name, uint64_t depth_words,
                               uint32_t offset) {
    Call stack = call_after(program, CALL_ALLOCATE, ROLE_STACK, after);
    stack.size_bytes = size_product(depth_words, stack_word_bytes(program));
    stack.count = (uint32_t)MIN(depth_words, UINT32_MAX);
    return create_pair(program, &stack, OBJECT_TASK, name, offset);
}

Value create_task(Program *program, const Invocation *call, TextId name, uint64_t depth_words) {
    Value function = argument(program, call, 0).value;
    Value handle = create_task_after(program, NO_CALL, name, depth_words, call->node->start);
    if (handle.kind != VALUE_BLOCK || function.kind != VALUE_UNKNOWN)
        return handle;
    hmput(program->kernel->task_of_function, function.id, handle.id);
    if (!name)
        object_rename(program, handle.id, intern_symbol(program, function.id));
    return handle;
}

Value create_record(Program *program, const Invocation *call, TextId name, uint64_t storage_bytes) {
    ObjectKind kind = call->builtin->object;
    Call record = call_after(program, CALL_ALLOCATE, ROLE_CONTROL, NO_CALL);
    uint32_t handle = add_control_block(program, record, kind, storage_bytes, call->node->start);
    Value value = begin_object(program, handle, kind, NO_CALL, name);
    const char *function = call->builtin->name;
    if (value.kind == VALUE_BLOCK && !name && kind == OBJECT_QUEUE && !strstr(function, "Queue"))
        object_rename(program, handle,
                      plain_text(program, strstr(function, "Mutex") ? "mutex" : "semaphore"));
    return value;
}

static bool kernel_tasks_are_static(Program *program, uint32_t offset) {
    return option_value(program, "configSUPPORT_STATIC_ALLOCATION", offset);
}

/* Whoever needs it first makes it, so each is a try that a panel skips once it has one. */
static uint32_t try_timer_queue(Program *program, uint32_t after, uint32_t offset) {
    uint64_t slots = option_value(program, "configTIMER_QUEUE_LENGTH", offset);
    uint64_t slot_bytes = option_value(program, "INCLUDE_xTimerPendFunctionCall", offset)
                              ? PENDED_CALL_COMMAND_BYTES
                              : TIMER_COMMAND_BYTES;
    if (program->target != TARGET_CORTEX_M)
        script_note(program->script, "a slot of the timer queue is given its size on cortex-m");
    Call queue = call_after(program, CALL_ALLOCATE, ROLE_STORAGE, after);
    queue.target = program->kernel->timer_queue;
    queue.name = plain_text(program, "timer queue");
    queue.owner = plain_text(program, "Tmr Svc");
    return program->kernel->timer_queue = add_control_block(
               program, queue, OBJECT_QUEUE, size_product(slots, slot_bytes), offset);
}

Value create_timer(Program *program, const Invocation *call, TextId name, uint64_t extra_bytes,
                   bool is_static) {
    uint32_t offset = call->node->start;
    Call extra = call_after(program, CALL_ALLOCATE, ROLE_PLAIN, NO_CALL);
    extra.size_bytes = extra_bytes;
    if (is_static)
        return begin_object(program, heap_add(program, &extra), OBJECT_STATIC_TIMER, NO_CALL, name);
    Value handle = extra_bytes ? create_pair(program, &extra, OBJECT_TIMER, name, offset)
                               : create_record(program, call, name, 0);
    if (!kernel_is_running(program) && !kernel_tasks_are_static(program, offset))
        try_timer_queue(program, handle.id, offset);
    return handle;
}

Value start_scheduler(Program *program, const Invocation *call) {
    KernelState *kernel = program->kernel;
    uint32_t offset = call->node->start;
    if (!need_certainty(program) || kernel->running)
        return value_integer(PD_PASS);
    kernel->running = true;
    if (!kernel_tasks_are_static(program, offset)) {
        uint64_t idle_words = option_value(program, "configMINIMAL_STACK_SIZE", offset);
        Value idle =
            create_task_after(program, NO_CALL, plain_text(program, "IDLE"), idle_words, offset);
        if (option_value(program, "configUSE_TIMERS", offset)) {
            uint32_t queue = try_timer_queue(program, idle.id, offset);
            uint64_t words = option_value(program, "configTIMER_TASK_STACK_DEPTH", offset);
            create_task_after(program, queue, plain_text(program, "Tmr Svc"), words, offset);
        }
    }
    for_each (waiting, kernel->waiting_frees)
        heap_add(program, waiting);
    return value_integer(PD_PASS);
}

static void free_part(Program *program, uint32_t part, uint32_t after, Role role, bool waits) {
    Call call = call_after(program, CALL_FREE, role, after);
    call.target = part;
    call.name = program->script->calls[part].name;
    call.owner = program->script->calls[part].owner;
    if (!waits)
        heap_add(program, &call);
    else if (need_certainty(program))
        arrput(program->kernel->waiting_frees, call);
    allocation_free(program, part);
}

static uint32_t calling_task(Program *program, const Invocation *call) {
    KernelState *kernel = program->kernel;
    const Function *function = program->frame.function;
    ptrdiff_t found = function ? hmgeti(kernel->task_of_function, function->name) : -1;
    if (found >= 0)
        return kernel->task_of_function[found].value;
    fail_at(program, call->node, "this deletes the task that calls it, and that task is not known");
    hint(program, "name its handle, as in: vTaskDelete(sensor)");
    return NO_CALL;
}

Value delete_object(Program *program, const Invocation *call) {
    KernelState *kernel = program->kernel;
    ObjectKind wanted = call->builtin->object;
    Argument given = call->count ? argument(program, call, 0) : (Argument){value_integer(0)};
    bool itself = wanted == OBJECT_TASK && value_is_null(given.value);
    if (given.value.kind == VALUE_STATIC)
        return value_integer(PD_PASS);
    uint32_t handle = itself ? calling_task(program, call) : block_argument(program, given);
    if (handle == NO_CALL)
        return fail_at(program, call->node, "this handle is NULL");
    Allocation object = *allocation_at(program, handle);
    if (strcmp(kinds[object.object].name, kinds[wanted].name) != 0)
        return fail_at(program, call->node, "%s deletes a %s, but this is a %s",
                       call->builtin->name, kinds[wanted].name, kinds[object.object].name);
    bool is_timer = object.object == OBJECT_TIMER;
    kernel->freed_early |= is_timer && !kernel->running && !kernel->starts_later;
    /* Where the pair was never made, its first block has been given back already. */
    uint32_t after = object.partner == NO_CALL ? NO_CALL : handle;
    if (object.partner != NO_CALL)
        free_part(program, object.partner, after, itself ? ROLE_DEFERRED : ROLE_PLAIN, false);
    free_part(program, handle, after, itself || is_timer ? ROLE_DEFERRED : ROLE_PLAIN,
              is_timer && !kernel->running && kernel->starts_later);
    return value_integer(PD_PASS);
}

Value refuse_unmodelled(Program *program, const Invocation *call) {
    fail_at(program, call->node, "%s takes from the heap in a way that is not modelled",
            call->builtin->name);
    hint(program, "write the FreeRTOS or CMSIS-RTOS v2 call that it stands for");
    return value_integer(0);
}
