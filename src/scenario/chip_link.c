#include "scenario/chip_link.h"

#include "chip/describe.h"
#include "scenario/parse/literal.h"

bool chip_link_is_active(const Program *program) {
    return describe_is_active(program->script);
}

static bool should_tell(Program *program) {
    return chip_link_is_active(program) && program->statement && !program->doubt.reasons &&
           program_runs(program);
}

static Whence here(Program *program) {
    return (Whence){statement_text(program), program->statement->line};
}

void chip_link_directive(Program *program, const Node *directive, const char *word,
                         const char *arguments) {
    if (!describe_directive(program->script, word, arguments, here(program), program->error))
        fail_as_reported(program, directive->start);
}

static bool is_nonzero(const Program *program, const Cell *cell) {
    for (CellId child = cell->first_child; child; child = cell_at(program, child)->sibling)
        if (is_nonzero(program, cell_at(program, child)))
            return true;
    return value_truth(cell->value) != TRUTH_FALSE;
}

void chip_link_variable(Program *program, const Node *variable, CellId cell) {
    if (!should_tell(program))
        return;
    TypeLayout layout = type_layout(program, variable->type);
    if (layout.unknown) {
        fail_unknown(program, variable->start, value_unknown(layout.unknown, REASON_SIZE),
                     "the room for this variable");
        return;
    }
    Value value = cell_at(program, cell)->value;
    Declaration declaration = {
        .name = intern_symbol(program, variable->symbol),
        .size_bytes = layout.size_bytes,
        .align_bytes = layout.align_bytes,
        .is_static = variable->flags & NODE_IS_STATIC,
        .is_const = variable->flags & NODE_IS_CONST,
        .is_nonzero = variable->first && is_nonzero(program, cell_at(program, cell)),
        .allocation = value.kind == VALUE_BLOCK ? value.id : NO_CALL,
    };
    if (value.kind == VALUE_STRING && type_is(variable->type, TYPE_POINTER)) {
        literal_text(spelling(program, value.id), &program->scratch);
        declaration.literal_bytes = arrlenu(program->scratch) + 1;
        declaration.literal = intern_symbol(program, value.id);
    }
    if (!describe_variable(program->script, &declaration, here(program), program->error))
        fail_as_reported(program, variable->start);
}

void chip_link_call(Program *program, const Invocation *call) {
    if (!should_tell(program))
        return;
    char label[128] = "";
    format_append(label, sizeof label, "%s(", spelling(program, call->name));
    for (size_t i = 0; i < call->count; i++) {
        Argument given = argument(program, call, i);
        TextId name = node_name(program, given.node);
        format_append(label, sizeof label, "%s", i ? ", " : "");
        if (given.value.kind == VALUE_INTEGER)
            format_append(label, sizeof label, "%lld", (long long)given.value.number);
        else
            format_append(label, sizeof label, "%s",
                          name ? script_text(program->script, name) : "...");
    }
    format_append(label, sizeof label, ")");
    TextId text = script_intern(program->script, label, strlen(label));
    Whence whence =
        program->statement == call->node ? (Whence){text, call->node->line} : here(program);
    if (!describe_call(program->script, text, whence, program->error))
        fail_as_reported(program, call->node->start);
}

void chip_link_return(Program *program, uint32_t line) {
    if (should_tell(program) && !describe_return(program->script, line, program->error))
        fail_as_reported(program, program->statement->start);
}
