/* Captions, pauses, colours and pace: the directives that become Cues. */
#include "scenario/directives.h"

enum { DEFAULT_PAUSE_S = 2, LONGEST_PAUSE_S = 600 };

static void add_cue(Program *program, const Node *node, CueKind kind, const char *text,
                    uint32_t value) {
    Script *script = program->script;
    if (arrlen(script->cues) == MAX_CUES)
        fail_at(program, node, "there are more than %s directions, which is the limit",
                format_count(MAX_CUES).text);
    if (!program_runs(program))
        return;
    Cue cue = {kind, script_call_count(script), script_intern(script, text, strlen(text)), value};
    program->operations += strlen(text);
    arrput(script->cues, cue);
}

static Flow run_text(Program *program, Node *node, const char *text) {
    add_cue(program, node, (CueKind)node->directive->detail, text, 0);
    return FLOW_ON;
}

static Flow run_pause(Program *program, Node *node, const char *text) {
    char *unit = NULL;
    double seconds = *text ? strtod(text, &unit) : DEFAULT_PAUSE_S;
    const char *rest = unit ? unit + strspn(unit, " ") : "";
    seconds /= strcmp(rest, "ms") == 0 ? 1000 : 1;
    bool known_unit =
        !*rest || strcmp(rest, "ms") == 0 || strncmp(rest, "seconds", strlen(rest)) == 0;
    if (unit == text || !known_unit || !(seconds >= 0 && seconds <= LONGEST_PAUSE_S))
        fail_at(program, node->second, "a pause takes a number of seconds from 0 to %d",
                LONGEST_PAUSE_S);
    else
        add_cue(program, node, CUE_PAUSE, "", (uint32_t)(seconds * 1000 + 0.5));
    return FLOW_ON;
}

/* The allocations that a name stands for: one twice, or an object's two, as a stack and a TCB. */
typedef struct {
    uint32_t first, last; /* NO_CALL if there is none. */
} Blocks;

static Blocks with_partner(Program *program, uint32_t handle) {
    return (Blocks){MIN(handle, allocation_at(program, handle)->partner), handle};
}

/* The latest with this label or owner. */
static Blocks find_labelled(Program *program, const char *label) {
    const Script *script = program->script;
    for (uint32_t index = script_call_count(script); index-- > 0; program->operations++) {
        const Call *call = &script->calls[index];
        if (call->kind != CALL_ALLOCATE)
            continue;
        if (strcmp(script_text(script, call->name), label) == 0)
            return (Blocks){index, index};
        if (call->owner && strcmp(script_text(script, call->owner), label) == 0)
            return with_partner(program, index);
    }
    return (Blocks){NO_CALL, NO_CALL};
}

/* A pointer, a handle, or a label in the picture such as a task's name. */
static Blocks named_blocks(Program *program, const Node *name) {
    Value value = evaluate(program, name);
    if (value.kind == VALUE_BLOCK)
        return with_partner(program, value.id);
    bool quoted = value.kind == VALUE_STRING && text_of(program, value);
    TextId text = quoted ? intern_scratch(program) : node_name(program, name);
    Blocks found = text ? find_labelled(program, script_text(program->script, text))
                        : (Blocks){NO_CALL, NO_CALL};
    if (found.first == NO_CALL && value.kind == VALUE_UNKNOWN)
        block_argument(program, (Argument){value, name});
    if (found.first == NO_CALL)
        fail_at(program, name, "this names no block");
    return found;
}

static Flow run_highlight(Program *program, Node *node, const char *text) {
    const SymbolInfo *name = symbol_at(program, node->first->symbol);
    bool none = node->first->kind == NODE_GLOBAL && strcasecmp(name->key, "none") == 0;
    add_cue(program, node, CUE_HIGHLIGHT, text,
            none ? NO_CALL : named_blocks(program, node->first).first);
    return FLOW_ON;
}

static Flow run_colour(Program *program, Node *node, const char *text) {
    Blocks blocks = named_blocks(program, node->first);
    char choices[128] = "choose from ";
    for (size_t i = 0; i < BLOCK_COLOUR_COUNT; i++) {
        if (strcasecmp(block_colour_names[i], text) == 0) {
            add_cue(program, node, CUE_COLOUR, block_colour_names[i], blocks.first);
            if (blocks.last != blocks.first)
                add_cue(program, node, CUE_COLOUR, block_colour_names[i], blocks.last);
            return FLOW_ON;
        }
        format_append(choices, sizeof choices, "%s%s", i ? ", " : "", block_colour_names[i]);
    }
    fail_at(program, node->second, "\"%s\" is not one of the theme's colours", text);
    hint(program, "%s", choices);
    return FLOW_STOP;
}

static Flow run_at_pace(Program *program, Node *node, const char *text) {
    Pace outer = program->pace;
    program->pace = MAX(outer, (Pace)node->directive->detail);
    add_cue(program, node, CUE_PACE, text, program->pace);
    Flow flow = execute_list(program, node->third, node->third);
    ProgramState state = program->state;
    program->state = state == PROGRAM_HALTED ? PROGRAM_RUNS : state;
    add_cue(program, node, CUE_PACE, text, program->pace = outer);
    program->state = MAX(program->state, state);
    return flow;
}

const Directive direction_directives[] = {
    {"say", OPERAND_CAPTION, run_text, CUE_SAY},
    {"ask", OPERAND_CAPTION, run_text, CUE_ASK},
    {"mark", OPERAND_TEXT, run_text, CUE_MARK},
    {"pause", OPERAND_MAYBE_WORDS, run_pause},
    {"highlight", OPERAND_BLOCK, run_highlight},
    {"colour", OPERAND_BLOCK_WORDS, run_colour},
    {"color", OPERAND_BLOCK_WORDS, run_colour},
    {"quick", OPERAND_BODY, run_at_pace, PACE_QUICK},
    {"unseen", OPERAND_BODY, run_at_pace, PACE_UNSEEN},
    {NULL},
};
