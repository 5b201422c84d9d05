#include "scenario/machine/calls.h"

static const Builtin *const tables[] = {heap_builtins, object_builtins, cmsis_builtins,
                                        library_builtins};

static const Builtin *classify(const char *name) {
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const Builtin *row = tables[i]; row->name; row++)
            if (strcmp(row->name, name) == 0)
                return row;
    return heap_builtin_by_name(name, ANY_COUNT);
}

const Builtin *builtin_for(Program *program, Symbol name, size_t argument_count) {
    SymbolInfo *info = symbol_at(program, name);
    if (!info->classified)
        info->builtin = classify(info->key);
    info->classified = true;
    const Builtin *builtin = info->builtin;
    if (!builtin || builtin->kind == BUILTIN_ACTS)
        return builtin;
    if (info->function && (builtin->kind == BUILTIN_QUIET || !info->function->is_wrapper))
        return NULL;
    bool fits = argument_count == ANY_COUNT || argument_count == builtin->argument_count;
    return fits || builtin->kind == BUILTIN_QUIET ? builtin
                                                  : heap_builtin_by_name(info->key, argument_count);
}

bool call_may_act(Program *program, Symbol name) {
    const Builtin *builtin = builtin_for(program, name, ANY_COUNT);
    return builtin ? builtin->kind != BUILTIN_QUIET : symbol_at(program, name)->function != NULL;
}

/* To skip `maloc(10)` as a call that touches no heap would hide the slip. */
static void reject_misspelling(Program *program, const Invocation *call) {
    enum { SHORTEST_SURE_NAME = 5 };
    Spelling suggestion = {spelling(program, call->name)};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const Builtin *row = tables[i]; row->name; row++)
            if (row->kind == BUILTIN_ACTS && row->argument_count == call->count)
                spelling_offer(&suggestion, row->name);
    bool given_block = call->count && argument(program, call, 0).value.kind == VALUE_BLOCK;
    bool sure = strlen(suggestion.typed) >= SHORTEST_SURE_NAME ||
                (given_block && suggestion.typed[0] == 'f');
    if (!suggestion.nearest || suggestion.distance > 1 || !sure)
        return;
    program->on_trial = false;
    fail(program, call->node->start, "there is no function \"%s\"", suggestion.typed);
    hint_spelling(program, &suggestion, "");
}

static Symbol function_in(Program *program, const Node *callee) {
    bool is_name = callee->kind == NODE_GLOBAL;
    if (is_name && !symbol_at(program, callee->symbol)->global)
        return callee->symbol;
    if (callee->kind == NODE_POINTEE)
        return function_in(program, callee->first);
    Value value = evaluate(program, callee);
    /* A function's name, used as a value, is an undefined variable of that name. */
    if (value.kind == VALUE_UNKNOWN && value.number == REASON_UNDEFINED &&
        call_may_act(program, value.id))
        return value.id;
    return callee->symbol ? callee->symbol : intern_name(program, "a function pointer");
}

static Value dispatch(Program *program, Invocation *call) {
    const Builtin *builtin = call->builtin = builtin_for(program, call->name, call->count);
    const SymbolInfo *info = symbol_at(program, call->name);
    if (builtin && info->function)
        info->function->called = true;
    if (!builtin && info->function)
        return function_call(program, info->function, call);
    if (info->kind == SYMBOL_UNDECIDED)
        return value_unknown(call->name, REASON_UNDEFINED);
    if (!builtin && !info->skipped)
        reject_misspelling(program, call);
    bool fits =
        builtin && (builtin->argument_count == ANY_COUNT || builtin->argument_count == call->count);
    if (!builtin || (!fits && builtin->kind == BUILTIN_QUIET))
        return call_skip(program, call);
    if (fits)
        return builtin->run(program, call);
    return fail_at(program, call->node, "%s takes %u argument%s, not %zu", builtin->name,
                   builtin->argument_count, format_plural(builtin->argument_count), call->count);
}

Value evaluate_call(Program *program, const Node *node) {
    Invocation call = {node, function_in(program, node->first),
                       .first = arrlenu(program->arguments)};
    for (const Node *given = node->second; given; given = given->next, call.count++) {
        Argument evaluated = {evaluate(program, given), given};
        arrput(program->arguments, evaluated);
    }
    Value result = program_runs(program) ? dispatch(program, &call) : value_integer(0);
    if (program->arguments)
        arrsetlen(program->arguments, call.first);
    return result;
}
