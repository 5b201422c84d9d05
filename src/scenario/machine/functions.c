/* The scenario's own functions. One that may touch the heap is run, and its faults are errors.
 * Any other is run on trial, for what it returns or assigns, and is skipped if that goes wrong. */
#include "scenario/chip_link.h"
#include "scenario/machine/calls.h"
#include "scenario/parse/parser.h"

enum { TRIAL_OPERATIONS = 1000000 };

static bool is_call(const Program *program, const Token *token) {
    return symbol_at(program, token->symbol)->kind == SYMBOL_NAME && token[1].symbol == S_OPEN;
}

/* Whether a call's arguments are only the parameter, perhaps with casts or something added. */
static bool passes_on(const Token *call, const Token *end, Symbol parameter) {
    bool mentions = false;
    int depth = 0;
    for (const Token *token = call + 1; token < end; token++) {
        depth += (token->symbol == S_OPEN) - (token->symbol == S_CLOSE);
        mentions |= token->symbol == parameter;
        if (!depth || token->symbol == S_SIZEOF || token->symbol == S_ARROW ||
            (token->symbol == parameter && token[-1].symbol == S_STAR))
            return !depth && mentions;
    }
    return false;
}

/* my_malloc(size) means what its name says; list_free(list) and node_alloc(value) must be run. */
static bool is_wrapper(Program *program, const Function *function) {
    const Token *end = &arrlast(function->tokens), *body = function->tokens;
    while (body->symbol != S_OPEN_BRACE)
        body++;
    unsigned heap_calls = 0;
    bool direct = true, loops = false;
    for (const Token *token = body; token < end; token++) {
        loops |= token->symbol == S_FOR || token->symbol == S_WHILE;
        if (is_call(program, token) && call_may_act(program, token->symbol) &&
            token[2].symbol != S_CLOSE) {
            heap_calls++;
            direct &= heap_calls == 1 && !loops && passes_on(token, end, body[-2].symbol);
        }
    }
    return direct;
}

void function_define(Program *program, Function *function) {
    function->is_wrapper = is_wrapper(program, function);
    symbol_at(program, function->name)->function = function;
    if (!symbol_at(program, function->name)->skipped)
        return;
    function_survey(program, function);
    if (function->acts) {
        fail(program, function->start, "%s was called before this definition",
             spelling(program, function->name));
        hint(program, "move it above the call: statements outside a function run as they are read");
    }
}

void function_survey(Program *program, Function *function) {
    if (function->surveyed == arrlenu(program->functions))
        return;
    function->surveyed = (uint32_t)arrlenu(program->functions);
    function->acts = function->calls_unseen = false;
    function->visited = ++program->surveys;
    Function **pending = NULL;
    arrput(pending, function);
    while (arrlen(pending)) {
        const Token *tokens = arrpop(pending)->tokens;
        program->operations += arrlenu(tokens);
        for (const Token *token = tokens; token < &arrlast(tokens); token++) {
            function->acts |= may_be_directive(program, token);
            if (!is_call(program, token))
                continue;
            size_t count = token[2].symbol == S_CLOSE ? 0 : ANY_COUNT;
            const Builtin *builtin = builtin_for(program, token->symbol, count);
            Function *callee = builtin ? NULL : symbol_at(program, token->symbol)->function;
            function->acts |= builtin && builtin->kind != BUILTIN_QUIET;
            function->calls_unseen |= !callee && (!builtin || builtin->kind == BUILTIN_BY_NAME);
            if (callee && callee->visited != program->surveys) {
                callee->visited = program->surveys;
                arrput(pending, callee);
            }
        }
    }
    arrfree(pending);
}

static void bind_parameters(Program *program, const Function *function, const Invocation *call) {
    size_t index = 0;
    for (const Node *node = function->parameters; node; node = node->next, index++) {
        CellId cell = cell_create(program, node->symbol, value_unknown(node->symbol, REASON_UNSET));
        cell_at(program, cell)->type = node->type;
        *local_slot(program, node->slot) = cell;
        if (index < call->count)
            place_store(program, (Place){cell, node->type}, argument(program, call, index).value,
                        node);
    }
}

void check_goto(Program *program, Flow flow) {
    if (flow == FLOW_GOTO)
        fail(program, program->statement->start, "no block around this goto has the label %s",
             spelling(program, program->label));
}

/* The one place where a function is entered and left. */
static Value run_body(Program *program, Function *function, const Invocation *call, bool is_entry) {
    CallFrame caller = program->frame;
    Node *statement = program->statement;
    unsigned doubts = program->doubt.reasons;
    Value unknown = value_unknown(function->name, REASON_RESULT);
    if (caller.depth == MAX_CALL_DEPTH) {
        fail_at(program, call->node, "calls are nested deeper than the limit of %d",
                MAX_CALL_DEPTH);
        hint(program, "give the recursion an end, as in: if (depth < 5) walk(depth + 1);");
        return unknown;
    }
    if (!function->body)
        parse_function(program, function);
    if (!within_budget(program, call->node))
        return unknown;
    chip_link_call(program, call);
    program->frame = (CallFrame){arrlenu(program->slots), caller.depth + 1, function, is_entry};
    program->doubt.reasons = doubts ? DOUBT_BRANCH : 0;
    bind_parameters(program, function, call);
    Flow flow = execute(program, function->body);
    check_goto(program, flow);
    Value result = flow == FLOW_RETURN ? program->frame.result : unknown;
    if (program->doubt.reasons & DOUBT_RETURN) {
        allocation_keep(program, result);
        result = program->doubt.cause;
    }
    while (arrlenu(program->slots) > program->frame.first_slot)
        cell_destroy(program, arrpop(program->slots));
    program->frame = caller;
    program->doubt.reasons = doubts;
    program->statement = statement;
    if (!is_entry)
        chip_link_return(program, (uint32_t)function->body->number);
    return value_convert(program, result, function->result);
}

/* Globals that a function assigns to are unknown if it could not be run. */
static void forget_assigned(Program *program, const Function *function) {
    Value changed = value_unknown(function->name, REASON_CHANGED);
    for (const Token *token = function->tokens + 1; token < &arrlast(function->tokens); token++) {
        Symbol next = token[1].symbol, previous = token[-1].symbol;
        CellId cell = symbol_at(program, token->symbol)->global;
        bool written = next == S_ASSIGN || (next >= S_ARROW && next < S_ELLIPSIS) ||
                       next == S_DOT || next == S_OPEN_SQUARE || previous == S_AND ||
                       previous == S_INCREMENT || previous == S_DECREMENT;
        if (cell && written)
            cell_expose(program, cell, &changed);
    }
    program->operations += arrlenu(function->tokens);
}

static Value run_on_trial(Program *program, Function *function, const Invocation *call) {
    if (!function->gave_up) {
        program->on_trial = true;
        program->trial_limit = program->operations + TRIAL_OPERATIONS;
        Value result = run_body(program, function, call, false);
        function->gave_up = program->on_trial && program->state == PROGRAM_FAILED;
        bool stayed_quiet = program->on_trial;
        program->on_trial = false;
        if (stayed_quiet && type_is(function->result, TYPE_VOID))
            call_note_skipped(program, function->name);
        if (!function->gave_up)
            return result;
        program->state = PROGRAM_RUNS;
    }
    forget_assigned(program, function);
    return call_skip(program, call);
}

Value function_call(Program *program, Function *function, const Invocation *call) {
    function->called = true;
    function_survey(program, function);
    if (function->gave_up || !(function->acts || program->on_trial || chip_link_is_active(program)))
        return run_on_trial(program, function, call);
    return run_body(program, function, call, false);
}

void function_enter_program(Program *program, Function *function) {
    Node head = {NODE_CALL, .start = function->start, .line = function->line};
    head.end = function->tokens->start;
    Invocation call = {&head, function->name};
    Mark mark = store_mark(program);
    function->called = true;
    program->statement = &head;
    run_body(program, function, &call, true);
    program->statement = NULL;
    store_excuse(program, mark);
    store_settle(program, mark);
}
