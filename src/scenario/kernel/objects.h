/* objects.h: tasks, queues, timers and the rest, as the heap calls that the kernel makes for them.
 * A handle is a pointer to the control block's allocation. A `name` may be 0: the object is then
 * named after the variable that its handle goes into. */
#pragma once

#include "scenario/kernel/object_sizes.h"
#include "scenario/machine/calls.h"

typedef struct KernelState {
    bool initialised; /* By osKernelInitialize. */
    bool running;
    uint32_t timer_queue; /* The latest try at it, or NO_CALL. */
    /* A timer that is deleted before the scheduler starts is freed only then. But a scenario that
     * never starts it is about a system that already runs. So the free comes at once, and if the
     * scheduler does start later, the scenario must be read again with `starts_later` set. */
    bool freed_early, starts_later;
    Call *waiting_frees; /* stb_ds array. */
    struct {
        Symbol key;
        uint32_t value;
    } * task_of_function; /* stb_ds map. */
    EraSizes sizes[OBJECT_STATIC_TIMER];
    unsigned sizes_revision[OBJECT_STATIC_TIMER]; /* Program.revision when each was worked out. */
} KernelState;

KernelState *kernel_state_create(void);
void kernel_state_destroy(KernelState *kernel);
static inline bool kernel_is_running(const Program *program) {
    return program->kernel->running;
}
static inline bool kernel_needs_rereading(const Program *program) {
    return program->kernel->running && program->kernel->freed_early;
}

void object_rename(Program *program, uint32_t handle, TextId name);
/* The text that a value points at; 0 if that is not known. */
TextId object_name_from(Program *program, Value text);
uint64_t stack_word_bytes(const Program *program);
static inline Value static_handle(void) {
    return (Value){.kind = VALUE_STATIC};
}

/* The first argument of `call` is the task's function. */
Value create_task(Program *program, const Invocation *call, TextId name, uint64_t depth_words);
/* A control block of call->builtin's kind and, in the same block, room for what it holds. */
Value create_record(Program *program, const Invocation *call, TextId name, uint64_t storage_bytes);
/* With `extra_bytes`, CMSIS's own block comes first; and for a static timer, alone. */
Value create_timer(Program *program, const Invocation *call, TextId name, uint64_t extra_bytes,
                   bool is_static);

/* Builtins that CMSIS shares. They return pdPASS. */
Value delete_object(Program *program, const Invocation *call);
Value start_scheduler(Program *program, const Invocation *call);
Value refuse_unmodelled(Program *program, const Invocation *call);
