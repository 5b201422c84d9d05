/* Tasks are found by the shape of their control blocks, which holds in every release and needs no
 * debug information: two list items, 20 bytes apart, name the block as their owner. */
#include "emulator/run/state.h"

#include <string.h>

enum {
    ITEM_BYTES = 20,
    FIRST_OWNER = 16,    /* Its offset in the block. */
    MAX_MPU_BYTES = 400, /* What an MPU port puts before it. */
    STACK_AFTER_OWNER = 32,
    NAME_AFTER_OWNER = 36,
    FIRST_XPSR = 1 << 24,
    MAX_FIRST_FRAME_WORDS = 40,
    MAX_STACK_BYTES = 1 << 24,
};

static uint32_t find_task(Emulator *emulator, uint32_t tcb) {
    ptrdiff_t slot = hmgeti(emulator->task_at, tcb);
    return slot < 0 ? NO_TASK : emulator->task_at[slot].value;
}

static uint32_t add_task(Emulator *emulator, uint32_t tcb) {
    uint32_t index = arrlenu(emulator->record->tasks);
    arrput(emulator->record->tasks, ((SeenTask){.tcb = tcb, .entry = NO_NODE}));
    arrput(emulator->task_stacks, memory_zeroed(1, sizeof(ShadowStack)));
    frames_start(emulator, arrlast(emulator->task_stacks), 1000 + index);
    hmput(emulator->task_at, tcb, index);
    if (index == MAX_SEEN_TASKS)
        run_end(emulator, END_LIMIT);
    return index;
}

void tasks_stored(Emulator *emulator, uint32_t address, uint32_t value) {
    uint32_t offset = address - value;
    if (offset - FIRST_OWNER > MAX_MPU_BYTES + ITEM_BYTES ||
        (space_word(&emulator->space, address - ITEM_BYTES) != value &&
         space_word(&emulator->space, address + ITEM_BYTES) != value))
        return;
    uint32_t known = find_task(emulator, value);
    if (known == NO_TASK || emulator->record->tasks[known].is_deleted)
        add_task(emulator, value);
}

/* The address of the first owner field, or 0. */
static uint32_t find_owner_field(AddressSpace *space, uint32_t tcb) {
    for (uint32_t at = tcb + FIRST_OWNER; at - tcb <= FIRST_OWNER + MAX_MPU_BYTES; at += 4)
        if (space_word(space, at) == tcb && space_word(space, at + ITEM_BYTES) == tcb)
            return at;
    return 0;
}

static void label_block(SeenCall *block, BlockPurpose purpose, const SeenTask *task) {
    if (!block)
        return;
    block->purpose = purpose;
    memcpy(block->name, task->name, sizeof block->name);
}

/* Reads a task that has not run yet. Its stack then holds only the frame that will start it. */
static void describe(Emulator *emulator, SeenTask *task) {
    const CodeGraph *graph = emulator->graph;
    AddressSpace *space = &emulator->space;
    if (task->has_run || task->is_deleted || task->entry != NO_NODE)
        return;
    uint32_t owner = find_owner_field(space, task->tcb), sp = space_word(space, task->tcb);
    if (!owner)
        return;
    uint32_t base = space_word(space, owner + STACK_AFTER_OWNER), top = sp;
    for (int i = 0; i < MAX_FIRST_FRAME_WORDS && task->entry == NO_NODE; i++, top += 4)
        if (space_word(space, top) == FIRST_XPSR)
            task->entry = graph_entry_at(graph, space_word(space, top - 4) | 1);
    if (task->entry == NO_NODE)
        return;
    space_read_text(space, owner + NAME_AFTER_OWNER, task->name, sizeof task->name);
    SeenCall *stack = heap_calls_live_block(emulator, base);
    SeenCall *control = heap_calls_live_block(emulator, task->tcb);
    label_block(stack, PURPOSE_STACK, task);
    label_block(control, PURPOSE_TCB, task);
    if (!emulator->layout->has_allocator && !control && !image_variable_at(graph->image, task->tcb))
        run_doubt(emulator, DOUBT_TCB, task->entry);
    if (sp - base > MAX_STACK_BYTES)
        return;
    /* The port starts a word or two below the end, to align the stack. */
    const ImageSymbol *array = image_variable_at(graph->image, base);
    uint32_t array_bytes = array ? array->address + array->size_bytes - base : 0;
    task->stack_base = base;
    task->stack_bytes = stack                             ? stack->size_bytes
                        : array_bytes - (top - base) <= 8 ? array_bytes
                                                          : top + 8 - base;
    task->lowest_written = sp;
}

/* A stack overflows by a push, by the registers that a switch saves, or by a store to a local. */
void tasks_note_stack_use(Emulator *emulator, uint32_t address, bool is_push) {
    enum { MAX_OVERFLOW_BYTES = 1 << 16, MAX_SAVED_BYTES = 108 };
    SeenTask *task = emulator->task == NO_TASK ? NULL : &emulator->record->tasks[emulator->task];
    if (!task || address >= task->lowest_written)
        return;
    if (address >= task->stack_base) {
        task->lowest_written = address;
    } else if (task->stack_base - address < MAX_OVERFLOW_BYTES) {
        uint32_t sp =
            emulator->on_process_stack ? register_read(emulator, REGISTER_SP) : emulator->other_sp;
        bool saves = emulator->on_process_stack
                         ? is_push
                         : emulator->exception == VECTOR_PENDSV && sp - address <= MAX_SAVED_BYTES;
        task->overflowed |= saves || address >= sp;
    }
}

void tasks_resume(Emulator *emulator, uint32_t sp) {
    RunRecord *record = emulator->record;
    uint32_t current = emulator->layout->current_task;
    uint32_t tcb = current ? space_word(&emulator->space, current) : 0;
    if (!tcb || (emulator->task != NO_TASK && record->tasks[emulator->task].tcb == tcb &&
                 find_task(emulator, tcb) == emulator->task))
        return;
    /* Some firmware runs main itself on the process stack. */
    uint32_t saved_sp = space_word(&emulator->space, tcb);
    if (!record->scheduler_started && sp - saved_sp > 4 * MAX_FIRST_FRAME_WORDS &&
        saved_sp - tcb > MAX_MPU_BYTES)
        return;
    uint32_t index = find_task(emulator, tcb);
    emulator->task = index == NO_TASK ? add_task(emulator, tcb) : index;
    /* Early, since an overflowing stack may damage a task that has yet to run. */
    while (emulator->described_count < arrlenu(record->tasks))
        describe(emulator, &record->tasks[emulator->described_count++]);
    describe(emulator, &record->tasks[emulator->task]);
    emulator->started_count += !record->tasks[emulator->task].has_run;
    record->tasks[emulator->task].has_run = true;
    if (!record->scheduler_started) {
        /* The port has just started the timer. */
        emulator->next_tick_cycles = emulator->cycles + emulator->tick_cycles;
        emulator->tick_pending = false;
        for_each (span, emulator->plan->unsure_globals)
            space_set_origin(&emulator->space, span->address, span->size_bytes, 0xFF,
                             BYTE_VOLATILE);
    }
    record->scheduler_started = true;
    emulator->thread->suspensions++;
    emulator->idle_turns = 0;
    emulator->stack = emulator->thread = emulator->task_stacks[emulator->task];
}

void tasks_delete(Emulator *emulator, uint32_t tcb) {
    uint32_t index = tcb ? find_task(emulator, tcb) : emulator->task;
    if (index == NO_TASK)
        return;
    describe(emulator, &emulator->record->tasks[index]);
    emulator->record->tasks[index].is_deleted = true;
}

static void note_waits(SeenTask *task, const ShadowStack *stack) {
    uint32_t node = task->has_run ? stack->node : task->entry;
    for (ptrdiff_t depth = arrlen(stack->frames) - 1; depth >= 0 && node != NO_NODE; depth--) {
        arrput(task->waits, ((ResumePoint){node, stack->frames[depth].key}));
        node = stack->frames[depth].call;
    }
}

void tasks_finish(Emulator *emulator) {
    if (!emulator->exception)
        emulator->thread->node = emulator->node;
    for (size_t i = 0; i < arrlenu(emulator->record->tasks); i++) {
        SeenTask *task = &emulator->record->tasks[i];
        describe(emulator, task);
        if (!task->is_deleted)
            note_waits(task, emulator->task_stacks[i]);
        arrfree(emulator->task_stacks[i]->frames);
        free(emulator->task_stacks[i]);
    }
    arrfree(emulator->task_stacks);
    hmfree(emulator->task_at);
}
