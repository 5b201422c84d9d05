/* Calls can repeat while a counter or the clock creeps towards a test that has not yet gone the
 * other way. Such a test always has the same outcome, though its numbers never come round again. */
#include "scenario/kernel/kernel.h"
#include "scenario/machine/state.h"
#include "scenario/unseen/unseen.h"

/* Watching is slow, so it ends after so many instructions. */
enum { MAX_WATCHED = 2000000 };

static bool compares(const Instruction *at) {
    if (at->opcode != OP_BINARY)
        return at->opcode >= OP_IF_LESS && at->opcode <= OP_IF_UNEQUAL;
    return at->detail == S_LESS || at->detail == S_GREATER ||
           (at->detail >= S_AT_MOST && at->detail <= S_UNEQUAL);
}

void drift_interpret_one(Machine *machine) {
    KernelState *kernel = machine->kernel;
    const Instruction *at = frame_top(machine)->next;
    Function *function = (Function *)frame_top(machine)->code->function;
    machine->watches_drift = ++kernel->watched_count < MAX_WATCHED;
    if (!function || !compares(at)) {
        interpret_one(machine);
        return;
    }
    Value left = frame_registers(machine)[at->left], right = frame_registers(machine)[at->right];
    interpret_one(machine);
    if (left.tag || right.tag || machine->stop)
        return;
    bool outcome = at->opcode == OP_BINARY ? frame_registers(machine)[at->to].bits != 0
                                           : frame_top(machine)->next != at + 1;
    ptrdiff_t index = hmgeti(kernel->tests, at);
    if (index < 0) {
        hmputs(kernel->tests,
               ((WatchedTest){at, function, at->node->start, left.bits, right.bits, outcome}));
        return;
    }
    WatchedTest *test = &kernel->tests[index];
    bool is_as_first = left.bits == test->left && right.bits == test->right;
    test->comes_round |= outcome != test->outcome || (is_as_first && test->has_moved);
    test->has_moved |= !is_as_first;
}

const WatchedTest *drift_find(Program *program, KernelState *kernel) {
    for (ptrdiff_t i = 0; i < hmlen(kernel->tests); i++) {
        const WatchedTest *test = &kernel->tests[i];
        if (!test->has_moved || test->comes_round)
            continue;
        function_survey(program, test->function);
        if (test->function->acts)
            return test;
    }
    return NULL;
}
