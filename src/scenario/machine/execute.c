/* Statements. Each settles, as it ends, which blocks it has left without a name. */
#include "scenario/machine/evaluate.h"

TextId statement_text(Program *program) {
    Node *statement = program->statement;
    if (!statement->text)
        statement->text = source_excerpt(program, statement->start, statement->end);
    return statement->text;
}

bool within_budget(Program *program, const Node *node) {
    if (program->operations <=
        (program->on_trial ? program->trial_limit : program->operation_limit))
        return program_runs(program);
    fail(program, node->start, "this does not end within the limit of %s operations",
         format_count(MAX_OPERATIONS).text);
    return hint(program, "give the loop a count, as in: for (int i = 0; i < 100; i++)");
}

static Mark begin(Program *program, Node *statement) {
    program->statement = statement;
    program->store.line = statement->line;
    return store_mark(program);
}

Value execute_test(Program *program, Node *statement, const Node *expression) {
    Mark mark = begin(program, statement);
    Value value = evaluate(program, expression);
    store_settle(program, mark);
    return value;
}

static Node *find_label(Node *statement, Symbol label) {
    while (statement && !(statement->kind == NODE_LABEL && statement->symbol == label))
        statement = statement->next;
    return statement;
}

Flow execute_list(Program *program, Node *all, Node *first) {
    for (Node *statement = first; statement; statement = statement->next) {
        Flow flow = execute(program, statement);
        Node *label = flow == FLOW_GOTO ? find_label(all, program->label) : NULL;
        if (label && within_budget(program, statement))
            statement = label;
        else if (flow != FLOW_ON)
            return program_runs(program) ? flow : FLOW_STOP;
    }
    return FLOW_ON;
}

/* A function's own scope, and any that it returns from, is settled by its caller, who may yet
 * give the result a name. */
static Flow leave_scope(Program *program, const Node *block, Flow flow) {
    size_t first_slot = program->frame.first_slot + block->slot;
    if (arrlenu(program->slots) <= first_slot)
        return flow;
    Mark mark = store_mark(program);
    program->store.line = flow == FLOW_ON ? (uint32_t)block->number : program->store.line;
    while (arrlenu(program->slots) > first_slot)
        cell_destroy(program, arrpop(program->slots));
    const Function *function = program->frame.function;
    if (flow != FLOW_RETURN && !(function && block == function->body))
        store_settle(program, mark);
    return flow;
}

static Flow execute_if(Program *program, Node *node) {
    Value test = execute_test(program, node, node->first);
    Node *branches[] = {[TRUTH_FALSE] = node->third, [TRUTH_TRUE] = node->second};
    Truth truth = value_truth(test);
    Flow flow = FLOW_ON;
    for (int i = TRUTH_TRUE; i >= TRUTH_FALSE && program_runs(program); i--) {
        if (branches[i] && truth == TRUTH_UNKNOWN) {
            unsigned before = doubt_begin(program, test, node->first);
            doubt_end(program, before, execute(program, branches[i]));
        } else if (branches[i] && truth == (Truth)i) {
            flow = execute(program, branches[i]);
        }
    }
    if ((node->flags & NODE_AWAITS_ELSE) && (truth != TRUTH_FALSE || !node->third))
        program->last_test = test;
    return flow;
}

static Node *find_case(Program *program, Node *statement, Value selector) {
    Node *otherwise = NULL;
    for (; statement && program_runs(program); statement = statement->next) {
        if (statement->kind != NODE_CASE)
            continue;
        if (!statement->first) {
            otherwise = statement;
            continue;
        }
        Value low = evaluate(program, statement->first),
              high = evaluate(program, statement->second);
        if (need_integer(program, low, statement->first, "this case") &&
            selector.number >= low.number && selector.number <= high.number)
            return statement;
    }
    return otherwise;
}

static Flow execute_switch(Program *program, Node *node) {
    Value selector = execute_test(program, node, node->first);
    Node *body = node->second->first;
    unsigned outer_break = program->doubt.reasons & DOUBT_BREAK;
    Flow flow = FLOW_ON;
    if (selector.kind != VALUE_UNKNOWN)
        flow = execute_list(program, body, find_case(program, body, selector));
    for (; selector.kind == VALUE_UNKNOWN && body && program_runs(program); body = body->next) {
        unsigned before = doubt_begin(program, selector, node->first);
        doubt_end(program, before, execute(program, body));
    }
    program->doubt.reasons = (program->doubt.reasons & ~DOUBT_BREAK) | outer_break;
    return leave_scope(program, node->second, flow == FLOW_BREAK ? FLOW_ON : flow);
}

static Flow execute_jump(Program *program, Node *node) {
    begin(program, node);
    if (node->symbol == S_GOTO) {
        program->label = node->first->symbol;
        return FLOW_GOTO;
    }
    if (node->symbol != S_RETURN)
        return node->symbol == S_BREAK ? FLOW_BREAK : FLOW_CONTINUE;
    Value result = node->first ? evaluate(program, node->first) : value_integer(0);
    if (result.kind == VALUE_AGGREGATE) { /* The variable that holds it is about to go. */
        CellId copy = cell_create_temporary(program, value_integer(0));
        cell_set(program, copy, result);
        result = cell_pointer(program, copy, VALUE_AGGREGATE, result.type);
    }
    program->frame.result = result;
    return FLOW_RETURN;
}

static Flow execute_kind(Program *program, Node *node) {
    switch (node->kind) {
    case NODE_EXPRESSION:
        execute_test(program, node, node->first);
        return FLOW_ON;
    case NODE_DECLARATION: {
        Mark mark = begin(program, node);
        for (Node *variable = node->first; variable && program_runs(program);
             variable = variable->next)
            declare_variable(program, variable);
        store_settle(program, mark);
        return FLOW_ON;
    }
    case NODE_BLOCK:
        return leave_scope(program, node, execute_list(program, node->first, node->first));
    case NODE_IF:
        return execute_if(program, node);
    case NODE_LOOP:
        return execute_loop(program, node);
    case NODE_SWITCH:
        return execute_switch(program, node);
    case NODE_JUMP:
        return execute_jump(program, node);
    case NODE_DIRECTIVE:
        begin(program, node);
        return execute_directive(program, node);
    default:
        return FLOW_ON;
    }
}

Flow execute(Program *program, Node *statement) {
    program->operations++;
    if (!program_runs(program) || !program_descend(program))
        return FLOW_STOP;
    Flow flow = execute_kind(program, statement);
    program->depth--;
    return program_runs(program) ? flow : FLOW_STOP;
}
