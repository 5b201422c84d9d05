/* Loops that have no way out. One that cannot reach the heap is where firmware ends. One that can
 * is a task's business, or else is run until it repeats itself. */
#include "scenario/machine/state.h"

#include <math.h>

enum { QUIET_BUDGET = 100000, ALIKE_TURNS = 3, MOST_CYCLE_CALLS = 10000 };

static void hang(Machine *machine, const Instruction *loop) {
    Thread *thread = machine->thread;
    MachineState *state = machine->state;
    if (state->trial || thread->hangs_at) {
        machine->stop = state->trial || state->budget < thread->hangs_after ? STOP_HUNG : STOP_NONE;
        return;
    }
    /* It runs for a while, since it may yet misuse memory. */
    thread->hangs_at = loop;
    thread->hangs_after = state->budget - QUIET_BUDGET;
}

static bool turns_are_alike(const Machine *machine) {
    const MachineState *state = machine->state;
    const Call *last = state->record->calls + state->cycle.first_call;
    const Call *before = state->record->calls + state->cycle.last_first_call;
    size_t count = arrlenu(state->record->calls) - state->cycle.first_call;
    HeapFigures figures = heap_figures(machine->heap);
    bool alike = count == (size_t)(last - before) &&
                 figures.free_bytes == state->cycle.figures.free_bytes &&
                 figures.hole_count == state->cycle.figures.hole_count;
    for (size_t i = 0; alike && i < count; i++)
        alike =
            last[i].statement == before[i].statement && last[i].size_bytes == before[i].size_bytes;
    return alike;
}

static void cut_short(Machine *machine, const Instruction *loop, bool repeats) {
    Script *script = machine->program->script;
    if (repeats)
        script_note(script,
                    "the endless loop on line %u is shown until it has made the same heap "
                    "calls %d times",
                    loop->node->line, ALIKE_TURNS);
    else
        script_note(script,
                    "the endless loop on line %u is cut off; give it a count to choose where",
                    loop->node->line);
    unseen_add(machine->program, "later turns of an endless loop", loop->node->start);
    machine->state->has_halted = true;
    machine->stop = STOP_HUNG;
}

static void turn_superloop(Machine *machine, const Instruction *loop) {
    MachineState *state = machine->state;
    uint32_t call_count = script_call_count(state->record);
    if (state->cycle.loop != loop)
        state->cycle =
            (struct Cycle){loop,       call_count, 0,
                           call_count, call_count, .work_left = state->work_left + state->budget};
    if (call_count > state->cycle.first_call) {
        state->cycle.alike_turns = turns_are_alike(machine) ? state->cycle.alike_turns + 1 : 1;
        state->cycle.last_first_call = state->cycle.first_call;
        state->cycle.first_call = call_count;
        state->cycle.figures = heap_figures(machine->heap);
    }
    bool repeats = state->cycle.alike_turns == ALIKE_TURNS;
    if (repeats || call_count - state->cycle.start_call > MOST_CYCLE_CALLS ||
        state->cycle.work_left - (state->work_left + state->budget) > MAX_WORK / 10)
        cut_short(machine, loop, repeats);
}

void loop_begin_turn(Machine *machine, Instruction *loop) {
    MachineState *state = machine->state;
    if (loop->detail && !loop->has_run) {
        loop->has_run = true;
        loop->detail = !loop_may_exit(machine, loop);
        loop->left = loop_is_quiet(machine, loop, false);
        loop->right = loop_is_quiet(machine, loop, true);
    }
    bool leaves_heap_alone = loop->left, leaves_kernel_alone = loop->right;
    bool is_task = machine->thread != state->main;
    if (!loop->detail)
        return;
    if (!is_task && !state->trial && !state->waiting_calls && kernel_ends_at_loop(machine)) {
        if (!leaves_heap_alone)
            script_note(machine->program->script,
                        "the program ends at the endless loop on line %u; give the loop a count to "
                        "see its heap calls",
                        loop->node->line);
        state->has_halted = true;
        machine->stop = STOP_HUNG;
    } else if (!is_task && !state->trial && !frame_top(machine)->code->function &&
               !machine->failure_count) {
        machine_fail(machine, loop->node, "this loop never ends");
        hint(machine->program, "give it a count, as in: for (int i = 0; i < 100; i++)");
    } else if (leaves_kernel_alone || (leaves_heap_alone && (state->trial || !is_task))) {
        hang(machine, loop);
    } else if (!is_task && !state->trial) {
        turn_superloop(machine, loop);
    }
}

bool thread_in_endless_loop(const Thread *thread) {
    for_each (frame, thread->frames) {
        const Instruction *first = frame->code->instructions;
        for (const Instruction *loop = first; loop <= frame->at; loop++)
            if (loop->opcode == OP_FOREVER && first + loop->to > frame->at)
                return true;
    }
    return false;
}
