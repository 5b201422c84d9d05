#include "scenario/machine/evaluate.h"

#include "scenario/machine/calls.h"
#include "scenario/parse/literal.h"
#include "scenario/parse/parser.h"

/* The use of a name in an expression, for an error to point at. */
static const Node *find_use(const Node *node, Symbol name, int depth) {
    for (; node && depth < MAX_NESTING; node = depth ? node->next : NULL) {
        if (node->symbol == name)
            return node;
        const Node *parts[] = {node->first, node->second, node->third};
        for (size_t i = 0; i < COUNT_OF(parts); i++) {
            const Node *found = find_use(parts[i], name, depth + 1);
            if (found)
                return found;
        }
    }
    return NULL;
}

bool need_integer(Program *program, Value value, const Node *node, const char *what) {
    if (value.kind == VALUE_INTEGER)
        return program_runs(program);
    if (value.kind != VALUE_UNKNOWN)
        return fail(program, node->start, "%s must be a whole number", what);
    const Node *use = find_use(node, value.id, 0);
    return fail_unknown(program, (use ? use : node)->start, value, what);
}

static Value evaluate_in_doubt(Program *program, const Node *node, Value cause,
                               const Node *condition) {
    unsigned before = doubt_begin(program, cause, condition);
    Value value = evaluate(program, node);
    doubt_end(program, before, FLOW_ON);
    allocation_keep(program, value);
    return value;
}

static Value evaluate_logical(Program *program, const Node *node) {
    Truth decisive = node->symbol == S_OR_ELSE;
    Value left = evaluate(program, node->first);
    if (value_truth(left) == decisive)
        return value_integer(decisive);
    bool sure = left.kind != VALUE_UNKNOWN;
    Value right = sure ? evaluate(program, node->second)
                       : evaluate_in_doubt(program, node->second, left, node->first);
    if (value_truth(right) == decisive)
        return value_integer(decisive);
    return !sure ? left : right.kind == VALUE_UNKNOWN ? right : value_integer(!decisive);
}

static Value evaluate_choice(Program *program, const Node *node) {
    Value test = evaluate(program, node->first);
    if (test.kind != VALUE_UNKNOWN)
        return evaluate(program, value_truth(test) ? node->second : node->third);
    evaluate_in_doubt(program, node->second, test, node->first);
    evaluate_in_doubt(program, node->third, test, node->first);
    return test;
}

static Value evaluate_assignment(Program *program, const Node *node) {
    if (!node_is_place(node->first)) {
        Value nothing = fail_at(program, node, "this cannot be assigned to");
        hint_macro(program, node->start);
        return nothing;
    }
    Value value = evaluate(program, node->second);
    Place place = evaluate_place(program, node->first);
    Value old = cell_at(program, place.cell)->value;
    if (node->symbol)
        value = value_binary(program, node->symbol, old = place_load(program, place), value, node);
    if (program->doubt.reasons) {
        allocation_keep(program, old);
        allocation_keep(program, value);
        value = program->doubt.cause;
    }
    value = place_store(program, place, value, node->first);
    return node->kind == NODE_POSTFIX ? old : value;
}

/* The variable or member to blame if the type of an expression is not known. */
static Symbol untyped_name(Program *program, const Node *node) {
    while (node->first && node->kind != NODE_MEMBER && node->kind != NODE_ARROW)
        node = node->first;
    return node->symbol ? node->symbol : intern_name(program, "this expression");
}

static TypeLayout expression_layout(Program *program, const Node *node) {
    if (node->kind == NODE_STRING) {
        literal_text(spelling(program, node->symbol), &program->scratch);
        return (TypeLayout){arrlenu(program->scratch) + 1};
    }
    Type *type = node_type(program, node);
    return type ? type_layout(program, type) : (TypeLayout){.unknown = untyped_name(program, node)};
}

static Value evaluate_sizeof(Program *program, const Node *node) {
    TypeLayout layout =
        node->first ? expression_layout(program, node->first) : type_layout(program, node->type);
    program->target_mattered = true;
    if (layout.unknown)
        return value_unknown(layout.unknown, REASON_SIZE);
    return (Value){VALUE_INTEGER, .number = (int64_t)layout.size_bytes,
                   .type = &program->types.basic[BASIC_SIZE]};
}

/* An undeclared pointer starts as NULL, like any global. */
static Value evaluate_stored(Program *program, const Node *node) {
    Value value = place_load(program, evaluate_place(program, node));
    if (value.kind == VALUE_UNKNOWN && value.number == REASON_UNDEFINED &&
        symbol_at(program, value.id)->receives_blocks)
        return (Value){VALUE_INTEGER, .id = value.id};
    return value;
}

static Value evaluate_operation(Program *program, const Node *node) {
    switch (node->kind) {
    case NODE_REAL:
        return (Value){.kind = VALUE_REAL, .real = node->real};
    case NODE_STRING:
        return (Value){VALUE_STRING, .id = node->symbol,
                       .type = type_pointer_to(&program->types, &program->types.basic[BASIC_CHAR])};
    case NODE_UNKNOWN:
        return value_unknown(node->symbol, REASON_UNDEFINED);
    case NODE_ADDRESS:
        return evaluate_address(program, node->first);
    case NODE_UNARY:
        return value_unary(program, node->symbol, evaluate(program, node->first), node);
    case NODE_BINARY: {
        Value left = evaluate(program, node->first);
        return value_binary(program, node->symbol, left, evaluate(program, node->second), node);
    }
    case NODE_LOGICAL:
        return evaluate_logical(program, node);
    case NODE_CHOICE:
        return evaluate_choice(program, node);
    case NODE_COMMA:
        evaluate(program, node->first);
        return evaluate(program, node->second);
    case NODE_ASSIGN:
    case NODE_POSTFIX:
        return evaluate_assignment(program, node);
    case NODE_CAST:
        return value_convert(program, evaluate(program, node->first), node->type);
    case NODE_SIZEOF:
        return evaluate_sizeof(program, node);
    case NODE_CALL:
        return evaluate_call(program, node);
    case NODE_LAST_TEST:
        return program->last_test;
    default:
        return evaluate_stored(program, node);
    }
}

Value evaluate(Program *program, const Node *node) {
    program->operations++;
    if (node->kind == NODE_INTEGER)
        return (Value){VALUE_INTEGER, .number = node->number, .type = node->type};
    if (!program_runs(program) || !program_descend(program))
        return value_unknown(S_NONE, REASON_UNDEFINED);
    Value value = evaluate_operation(program, node);
    program->depth--;
    return value;
}

Value evaluate_tokens(Program *program, const Token *tokens, size_t count, uint32_t end_offset) {
    size_t node_count = program->nodes.count;
    Parser parser = parser_open(program, tokens, count, end_offset);
    parser.brackets = 1;
    const Node *node = parse_conditional(&parser);
    if (parser.at < count)
        parser_expected(&parser, "an operator");
    parser_close(&parser);
    Value value = evaluate(program, node);
    nodes_rewind(&program->nodes, node_count);
    return value;
}

unsigned doubt_begin(Program *program, Value cause, const Node *condition) {
    unsigned before = program->doubt.reasons;
    if (!before)
        program->doubt = (Doubt){0, cause, condition};
    program->doubt.reasons |= DOUBT_BRANCH;
    return before;
}

void doubt_end(Program *program, unsigned before, Flow flow) {
    static const unsigned jump_doubts[FLOW_STOP + 1] = {[FLOW_BREAK] = DOUBT_BREAK,
                                                        [FLOW_CONTINUE] = DOUBT_CONTINUE,
                                                        [FLOW_RETURN] = DOUBT_RETURN,
                                                        [FLOW_GOTO] = DOUBT_RETURN};
    Doubt *doubt = &program->doubt;
    /* The run that is shown is the one in which firmware does not give up. */
    if (program->state == PROGRAM_HALTED)
        program->state = PROGRAM_RUNS;
    if (flow == FLOW_RETURN && program->frame.is_entry) {
        script_note(program->script, "line %u: %s is taken not to return early here",
                    doubt->condition->line, spelling(program, program->frame.function->name));
        flow = FLOW_ON;
    }
    doubt->reasons = (doubt->reasons & ~DOUBT_BRANCH) | before | jump_doubts[flow];
}

bool need_certainty(Program *program) {
    program->on_trial = false; /* The function acts after all, through a pointer. */
    if (!program->doubt.reasons)
        return program_runs(program);
    char what[64];
    snprintf(what, sizeof what, "whether line %u runs", program->statement->line);
    return need_integer(program, program->doubt.cause, program->doubt.condition, what);
}
