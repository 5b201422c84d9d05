/* Calls that touch no heap: the few whose effect is known, and all the rest, which are skipped. */
#include "scenario/machine/calls.h"
#include "scenario/parse/literal.h"

enum { KEEPS_NONE = 1, WRITES_NONE = 2, WRITES_FIRST = 4, SPARES_HANDLE = 8, RECEIVES = 16 };

/* What is known about a skipped function whose name holds `part`. */
static const struct {
    const char *part;
    unsigned habits;
} known_habits[] = {
    {"sprintf", KEEPS_NONE | WRITES_FIRST},
    {"snprintf", KEEPS_NONE | WRITES_FIRST},
    {"printf", KEEPS_NONE | WRITES_NONE},
    {"puts", KEEPS_NONE | WRITES_NONE},
    {"assert", KEEPS_NONE | WRITES_NONE},
    {"ASSERT", KEEPS_NONE | WRITES_NONE},
    {"memcmp", KEEPS_NONE | WRITES_NONE},
    {"strcmp", KEEPS_NONE | WRITES_NONE},
    {"strncmp", KEEPS_NONE | WRITES_NONE},
    {"strlen", KEEPS_NONE | WRITES_NONE},
    {"memcpy", KEEPS_NONE | WRITES_FIRST},
    {"memmove", KEEPS_NONE | WRITES_FIRST},
    {"memset", KEEPS_NONE | WRITES_FIRST},
    {"strcpy", KEEPS_NONE | WRITES_FIRST},
    {"strncpy", KEEPS_NONE | WRITES_FIRST},
    {"strcat", KEEPS_NONE | WRITES_FIRST},
    {"strncat", KEEPS_NONE | WRITES_FIRST},
    {"QueueSend", SPARES_HANDLE | WRITES_NONE},
    {"QueuePut", SPARES_HANDLE | WRITES_NONE},
    {"BufferSend", SPARES_HANDLE | WRITES_NONE},
    {"QueueReceive", SPARES_HANDLE | RECEIVES},
    {"QueueGet", SPARES_HANDLE | RECEIVES},
    {"xSemaphore", SPARES_HANDLE},
    {"osSemaphore", SPARES_HANDLE},
    {"osMutex", SPARES_HANDLE},
    {"xEventGroup", SPARES_HANDLE},
};

static unsigned habits_of(Program *program, Symbol name) {
    SymbolInfo *info = symbol_at(program, name);
    for (size_t i = 0; !info->skipped && !info->habits && i < COUNT_OF(known_habits); i++)
        if (strstr(info->key, known_habits[i].part))
            info->habits = known_habits[i].habits;
    return info->habits;
}

void call_note_skipped(Program *program, Symbol name) {
    SymbolInfo *info = symbol_at(program, name);
    info->skipped = true;
    if (info->noted ||
        program->on_trial) /* The function on trial stands for those that it calls. */
        return;
    info->noted = true;
    arrput(program->skipped, name);
}

Value call_skip(Program *program, const Invocation *call) {
    unsigned habits = habits_of(program, call->name);
    Value changed = value_unknown(call->name, REASON_CHANGED);
    call_note_skipped(program, call->name);
    for (size_t i = habits & SPARES_HANDLE ? 1 : 0; i < call->count; i++) {
        Value value = argument(program, call, i).value;
        bool writes = !(habits & WRITES_NONE) && (i == 0 || !(habits & WRITES_FIRST));
        if (!(habits & KEEPS_NONE))
            allocation_keep(program, value);
        if ((habits & KEEPS_NONE) && (habits & WRITES_NONE))
            continue;
        bool untouched = value.kind == VALUE_BLOCK && !allocation_at(program, value.id)->contents &&
                         !allocation_at(program, value.id)->zeroed;
        CellId cell = untouched ? 0 : cell_behind(program, value);
        if (cell)
            cell_expose(program, cell, writes && value.kind != VALUE_AGGREGATE ? &changed : NULL);
        if (cell && (habits & RECEIVES) && value.kind == VALUE_ADDRESS)
            cell_set(program, cell, changed);
    }
    return value_unknown(call->name, REASON_RESULT);
}

bool text_of(Program *program, Value value) {
    int64_t offset = 0;
    if (value.kind != VALUE_STRING) {
        const Cell *cell =
            cell_at(program, value.kind == VALUE_ADDRESS ? 0 : cell_behind(program, value));
        for (CellId id = cell->first_child; id; id = cell_at(program, id)->sibling)
            if (cell_is_changed(program, id))
                return false;
        offset = value.number;
        value = cell->value;
    }
    if (value.kind != VALUE_STRING)
        return false;
    literal_text(spelling(program, value.id), &program->scratch);
    program->operations += arrlenu(program->scratch);
    uint64_t skipped = (uint64_t)offset + (uint64_t)value.number;
    if (skipped > arrlenu(program->scratch))
        return false;
    arrdeln(program->scratch, 0, skipped);
    text_append(&program->scratch, "", 0);
    return true;
}

static Value run_strlen(Program *program, const Invocation *call) {
    if (!text_of(program, argument(program, call, 0).value))
        return call_skip(program, call);
    return value_convert(program, value_integer((int64_t)strlen(program->scratch)),
                         &program->types.basic[BASIC_SIZE]);
}

/* The cell of the whole object that a write starts at; 0 if it starts elsewhere, or may not run. */
static CellId whole_destination(Program *program, Value pointer) {
    return pointer.number || program->doubt.reasons ? 0 : cell_behind(program, pointer);
}

static Value run_strcpy(Program *program, const Invocation *call) {
    Value destination = argument(program, call, 0).value, text = argument(program, call, 1).value;
    CellId cell = whole_destination(program, destination);
    if (text.kind != VALUE_STRING || !cell) {
        call_skip(program, call);
        return destination;
    }
    call_note_skipped(program, call->name);
    text.type = NULL;
    cell_set(program, cell, text);
    return destination;
}

static Value run_memset(Program *program, const Invocation *call) {
    Value destination = argument(program, call, 0).value, size = argument(program, call, 2).value;
    Type *type =
        destination.kind == VALUE_ADDRESS ? type_pointee(destination.type) : destination.type;
    uint64_t whole_bytes = destination.kind == VALUE_BLOCK
                               ? program->script->calls[destination.id].size_bytes
                               : type_layout(program, type).size_bytes;
    bool covers = size.kind == VALUE_INTEGER
                      ? (uint64_t)size.number >= whole_bytes
                      : size.kind == VALUE_UNKNOWN && size.number == REASON_SIZE;
    CellId cell = whole_destination(program, destination);
    if (cell && covers && value_is_null(argument(program, call, 1).value)) {
        call_note_skipped(program, call->name);
        cell_set(program, cell, value_integer(0));
    } else {
        call_skip(program, call);
    }
    return destination;
}

/* SplitMix64, so that a seed gives the same numbers everywhere. */
static uint64_t next_random(Program *program) {
    uint64_t mixed = program->random_state += 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EBU;
    return mixed ^ (mixed >> 31);
}

static Value run_rand(Program *program, const Invocation *call) {
    if (call->count == 0)
        return value_integer((int64_t)(next_random(program) >> 33));
    if (call->count != 2)
        return fail_at(program, call->node, "rand takes the lowest and the highest number to give");
    Argument low = argument(program, call, 0), high = argument(program, call, 1);
    if (low.value.kind == VALUE_UNKNOWN || high.value.kind == VALUE_UNKNOWN)
        return low.value.kind == VALUE_UNKNOWN ? low.value : high.value;
    if (low.value.kind != VALUE_INTEGER || high.value.kind != VALUE_INTEGER ||
        low.value.number > high.value.number)
        return fail_at(program, call->node, "rand needs two whole numbers, the lower one first");
    uint64_t choices = (uint64_t)high.value.number - (uint64_t)low.value.number + 1;
    uint64_t drawn = next_random(program);
    return value_integer(
        (int64_t)((uint64_t)low.value.number + (choices ? drawn % choices : drawn)));
}

static Value run_srand(Program *program, const Invocation *call) {
    Value seed = argument(program, call, 0).value;
    if (seed.kind != VALUE_INTEGER || settings_given(&program->script->settings, SETTING_SEED))
        return call_skip(program, call);
    program->random_state = (uint64_t)seed.number;
    return value_integer(0);
}

static Value run_extreme(Program *program, const Invocation *call) {
    Value a = argument(program, call, 0).value, b = argument(program, call, 1).value;
    Symbol operation = strcasecmp(call->builtin->name, "min") == 0 ? S_LESS : S_GREATER;
    Value first_wins = value_binary(program, operation, a, b, call->node);
    return first_wins.kind == VALUE_UNKNOWN ? first_wins : value_truth(first_wins) ? a : b;
}

static Value run_exit(Program *program, const Invocation *call) {
    if (!program->doubt.reasons)
        script_note(program->script, "the program ends at %s() on line %u", call->builtin->name,
                    call->node->line);
    program->state = PROGRAM_HALTED;
    return value_integer(0);
}

const Builtin library_builtins[] = {
    {"rand", run_rand, ANY_COUNT, BUILTIN_QUIET}, {"srand", run_srand, 1, BUILTIN_QUIET},
    {"strlen", run_strlen, 1, BUILTIN_QUIET},     {"strcpy", run_strcpy, 2, BUILTIN_QUIET},
    {"memset", run_memset, 3, BUILTIN_QUIET},     {"MIN", run_extreme, 2, BUILTIN_QUIET},
    {"min", run_extreme, 2, BUILTIN_QUIET},       {"MAX", run_extreme, 2, BUILTIN_QUIET},
    {"max", run_extreme, 2, BUILTIN_QUIET},       {"exit", run_exit, 1, BUILTIN_QUIET},
    {"abort", run_exit, 0, BUILTIN_QUIET},        {NULL},
};
