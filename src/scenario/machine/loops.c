/* Loops: those that end, those that firmware ends with, and those that must be refused. */
#include "scenario/kernel/objects.h"
#include "scenario/machine/evaluate.h"

/* After one turn in doubt all that the body assigns is unknown; a second meets every branch. */
enum { TURNS_IN_DOUBT = 2 };

static bool is_endless(Program *program, const Node *loop) {
    const Node *test = loop->first;
    if (loop->flags & NODE_HAS_EXIT)
        return false;
    if (!test || test->kind != NODE_GLOBAL)
        return !test || (test->kind == NODE_INTEGER && test->number);
    const Cell *cell = cell_at(program, symbol_at(program, test->symbol)->global);
    return (cell->flags & CELL_CONST) && value_truth(cell->value) == TRUTH_TRUE;
}

/* Whether the body runs with no heap call. It is tried in doubt, where one would be an error. */
static bool idles(Program *program, Node *loop) {
    Doubt doubt = program->doubt;
    doubt_begin(program, value_unknown(S_NONE, REASON_UNDEFINED), loop);
    for (int turn = 0; turn < TURNS_IN_DOUBT; turn++)
        execute(program, loop->third);
    bool idle = program->state != PROGRAM_FAILED;
    program->doubt = doubt;
    program->state = PROGRAM_RUNS;
    return idle;
}

static Flow end_in_loop(Program *program, Node *loop) {
    bool in_firmware = program->frame.function || program->doubt.reasons;
    bool idle = idles(program, loop);
    if (!kernel_is_running(program) && !(idle && in_firmware)) {
        fail(program, loop->start, "this loop never ends");
        hint(program, "give it a count, as in: for (int i = 0; i < 100; i++)");
        return FLOW_STOP;
    }
    if (!idle || (!program->doubt.reasons && !kernel_is_running(program)))
        script_note(program->script, "the program ends at the endless loop on line %u%s",
                    loop->line, idle ? "" : "; give the loop a count to see its heap calls");
    program->state = PROGRAM_HALTED;
    return FLOW_STOP;
}

static bool may_turn(Program *program, const Node *loop, uint64_t turns) {
    if (turns <= MAX_TURNS)
        return within_budget(program, loop);
    fail(program, loop->start, "this loop does not end within the limit of %s turns",
         format_count(MAX_TURNS).text);
    return hint(program, "give it a count; a test against NULL assumes that allocation succeeds");
}

static Flow turn(Program *program, Node *loop) {
    Flow flow = FLOW_ON;
    unsigned turns_in_doubt = 0;
    uint64_t turns = 0;
    while (turns_in_doubt < TURNS_IN_DOUBT && may_turn(program, loop, turns++)) {
        if (loop->first && (turns > 1 || !(loop->flags & NODE_TESTS_LAST))) {
            Value test = execute_test(program, loop, loop->first);
            if (value_truth(test) == TRUTH_FALSE)
                break;
            if (test.kind == VALUE_UNKNOWN && program_runs(program))
                doubt_begin(program, test, loop->first);
        }
        turns_in_doubt += program->doubt.reasons != 0;
        flow = execute(program, loop->third);
        program->doubt.reasons &= ~DOUBT_CONTINUE;
        if (flow != FLOW_ON && flow != FLOW_CONTINUE)
            break;
        if (loop->second)
            execute_test(program, loop, loop->second);
    }
    /* Of nested loops, the one that has turned most is the one that does not end. */
    bool exhausted = program->operations > program->operation_limit ||
                     script_call_count(program->script) == MAX_CALLS;
    if (program->state == PROGRAM_FAILED && exhausted && !program->on_trial &&
        turns > program->longest_loop) {
        program->longest_loop = turns;
        fail_move(program, loop->start);
    }
    return flow == FLOW_BREAK || flow == FLOW_CONTINUE ? FLOW_ON : flow;
}

Flow execute_loop(Program *program, Node *loop) {
    program->statement = loop;
    if (!within_budget(program, loop))
        return FLOW_STOP;
    if (is_endless(program, loop))
        return end_in_loop(program, loop);
    unsigned before = program->doubt.reasons;
    program->doubt.reasons = before ? DOUBT_BRANCH : 0;
    Flow flow = turn(program, loop);
    bool unsure = !before && (program->doubt.reasons & (DOUBT_BRANCH | DOUBT_BREAK));
    program->doubt.reasons = before | (program->doubt.reasons & DOUBT_RETURN);
    if (!unsure)
        return flow;
    doubt_end(program, before, flow);
    return FLOW_ON;
}
