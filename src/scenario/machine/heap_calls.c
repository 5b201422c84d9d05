/* malloc, calloc, realloc and free, under any of their names. */
#include "scenario/machine/calls.h"

Call heap_call(Program *program, CallKind kind) {
    Call call = call_make(kind, program->statement ? program->statement->line : 0);
    call.statement = program->statement ? statement_text(program) : 0;
    return call;
}

uint32_t heap_add(Program *program, const Call *call) {
    if (!program->statement) {
        fail(program, 0, "a setting cannot call the heap");
        return NO_CALL;
    }
    if (!need_certainty(program))
        return NO_CALL;
    if (!script_add_call(program->script, call, program->error)) {
        fail_as_reported(program, program->statement->start);
        hint(program,
             "give the loop a count; a test against NULL assumes that allocation succeeds");
        return NO_CALL;
    }
    program->operation_limit += OPERATIONS_PER_CALL;
    return script_call_count(program->script) - 1;
}

uint64_t size_argument(Program *program, Argument size) {
    Value value = size.value;
    if (value.kind == VALUE_REAL)
        value = value_convert(program, value, &program->types.basic[BASIC_INT64]);
    if (!need_integer(program, value, size.node, "the size"))
        return 0;
    const Target *target = &targets[program->target];
    uint64_t size_bytes = (uint64_t)value.number & target->size_max;
    if (size_bytes == (uint64_t)value.number)
        return size_bytes;
    program->target_mattered = true;
    if (!value_is_negative(value))
        script_note(
            program->script,
            "line %u: a size does not fit in the size_t of %s, and is cut as C would cut it",
            size.node->line, target->name);
    return size_bytes;
}

uint64_t size_product(uint64_t a, uint64_t b) {
    uint64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

static void reject_unknown_block(Program *program, Argument block) {
    TextId name = node_name(program, block.node);
    if (block.value.number > REASON_UNSET || !name ||
        symbol_at(program, block.value.id)->kind == SYMBOL_UNDECIDED) {
        need_integer(program, block.value, block.node, "which block this is");
        return;
    }
    Spelling suggestion = {script_text(program->script, name)};
    fail(program, block.node->start, "no block is named \"%s\"", suggestion.typed);
    if (!program->on_trial)
        store_offer_names(program, &suggestion);
    hint_spelling(program, &suggestion, "nothing has been assigned to it");
}

uint32_t block_argument(Program *program, Argument block) {
    Value value = block.value;
    if (value.kind == VALUE_BLOCK && value.number == 0)
        return value.id;
    /* A loop may sweep slots that were never used, but free(rx[7]) means a certain block. */
    bool is_slip = value_is_null(value) && value.id && block.node->kind == NODE_INDEX &&
                   block.node->second->kind == NODE_INTEGER;
    if (value.kind == VALUE_UNKNOWN || is_slip)
        reject_unknown_block(program, block);
    else if (value.kind == VALUE_BLOCK)
        fail(program, block.node->start, "this points at byte %lld of a block, not at its start",
             (long long)value.number);
    else if (!value_is_null(value))
        fail(program, block.node->start, "this is not a pointer that an allocation returned");
    return NO_CALL;
}

static Call plain_call(Program *program, const Invocation *call, CallKind kind) {
    Call made = heap_call(program, kind);
    if (call->builtin->kind == BUILTIN_BY_NAME)
        return made;
    bool c_library = call->builtin->name[0] != 'p' && call->builtin->name[0] != 'v';
    *(c_library ? &program->uses_c_library : &program->uses_freertos) = true;
    made.flags = c_library ? CALL_C_LIBRARY : 0;
    return made;
}

static Value allocate(Program *program, const Invocation *call, uint64_t size_bytes, Role role) {
    Call made = plain_call(program, call, CALL_ALLOCATE);
    made.size_bytes = size_bytes;
    made.role = role;
    uint32_t index = heap_add(program, &made);
    return index == NO_CALL ? value_integer(0) : allocation_begin(program, index);
}

static Value run_malloc(Program *program, const Invocation *call) {
    Argument size = argument(program, call, 0);
    if (call->builtin->kind == BUILTIN_BY_NAME && value_is_pointer(size.value))
        return call_skip(program, call); /* is_allocated(p) */
    return allocate(program, call, size_argument(program, size), ROLE_PLAIN);
}

static Value run_calloc(Program *program, const Invocation *call) {
    uint64_t count = size_argument(program, argument(program, call, 0));
    uint64_t each_bytes = size_argument(program, argument(program, call, 1));
    Value block = allocate(program, call, size_product(count, each_bytes), ROLE_PLAIN);
    if (block.kind == VALUE_BLOCK)
        allocation_at(program, block.id)->zeroed = true;
    return block;
}

static Value run_strdup(Program *program, const Invocation *call) {
    Argument text = argument(program, call, 0);
    if (!text_of(program, text.value))
        return fail_at(program, text.node, "the length of this text is not known");
    return allocate(program, call, strlen(program->scratch) + 1, ROLE_PLAIN);
}

static Value run_realloc(Program *program, const Invocation *call) {
    Call release = plain_call(program, call, CALL_FREE);
    release.target = block_argument(program, argument(program, call, 0));
    uint64_t size_bytes = size_argument(program, argument(program, call, 1));
    Value block =
        allocate(program, call, size_bytes, release.target == NO_CALL ? ROLE_PLAIN : ROLE_REALLOC);
    if (release.target == NO_CALL || block.kind != VALUE_BLOCK)
        return block;
    release.name = node_name(program, argument(program, call, 0).node);
    release.role = ROLE_REALLOC;
    release.condition = WHEN_SUCCEEDED;
    release.after = block.id;
    heap_add(program, &release);
    allocation_resize(program, release.target, block.id);
    return block;
}

static Value run_free(Program *program, const Invocation *call) {
    Argument block = argument(program, call, 0);
    if (call->builtin->kind == BUILTIN_BY_NAME && block.value.kind != VALUE_BLOCK &&
        block.value.kind != VALUE_UNKNOWN && !value_is_null(block.value)) {
        CellId pointer =
            block.value.kind == VALUE_ADDRESS ? cell_pointed_at(program, block.value) : 0;
        if (cell_at(program, pointer)->value.kind != VALUE_BLOCK)
            return call_skip(program, call);            /* print_free("after start-up") */
        block.value = cell_at(program, pointer)->value; /* safe_free(&p) */
        block.node = block.node->kind == NODE_ADDRESS ? block.node->first : block.node;
    }
    Call made = plain_call(program, call, CALL_FREE);
    made.target = block_argument(program, block);
    made.name = node_name(program, block.node);
    if (!made.name && made.target != NO_CALL)
        made.name = program->script->calls[made.target].name;
    if (heap_add(program, &made) != NO_CALL && made.target != NO_CALL)
        allocation_free(program, made.target);
    return value_integer(0);
}

/* Of a HeapRegion_t, whose type is not seen: by its member's name, or else by its position. */
static Value region_field(Program *program, CellId region, const char *member, int64_t position) {
    CellId cell = cell_find(program, region, intern_name(program, member), 0);
    return cell_at(program, cell ? cell : cell_child(program, region, S_NONE, position))->value;
}

static Value define_regions(Program *program, const Invocation *call) {
    Settings *settings = &program->script->settings;
    Argument table = argument(program, call, 0);
    bool wanted = !settings_given(settings, SETTING_REGION);
    while (wanted && need_certainty(program)) {
        CellId region = cell_pointed_at(program, table.value);
        Value address = region ? region_field(program, region, "pucStartAddress", 0) : table.value;
        Value size = region ? region_field(program, region, "xSizeInBytes", 1) : table.value;
        if (value_is_null(size))
            break;
        if (!region || address.kind != VALUE_INTEGER || size.kind != VALUE_INTEGER) {
            fail_at(program, table.node, "the addresses and sizes of these regions are not known");
            hint(program, "give them above this line, as in: region 0x20000000:16K");
            break;
        }
        char text[48];
        snprintf(text, sizeof text, "%llu:%llu", (unsigned long long)address.number,
                 (unsigned long long)size.number);
        if (!settings_parse(settings, SETTING_REGION, text, ORIGIN_INPUT, program->error))
            fail_as_reported(program, table.node->start);
        settings->of[SETTING_REGION].line = call->node->line;
        if (!settings_given(settings, SETTING_SCHEME))
            settings_put(settings, SETTING_SCHEME, SCHEME_HEAP_5, ORIGIN_INFERRED);
        table.value = value_binary(program, S_PLUS, table.value, value_integer(1), table.node);
    }
    return value_integer(0);
}

const Builtin heap_builtins[] = {
    {"malloc", run_malloc, 1},
    {"calloc", run_calloc, 2},
    {"realloc", run_realloc, 2},
    {"strdup", run_strdup, 1},
    {"free", run_free, 1},
    {"pvPortMalloc", run_malloc, 1},
    {"pvPortCalloc", run_calloc, 2},
    {"vPortFree", run_free, 1},
    {"vPortDefineHeapRegions", define_regions, 1},
    {NULL},
};

/* The first part that a name holds decides. */
static const Builtin name_parts[] = {
    {"dealloc", run_free, 1, BUILTIN_BY_NAME},    {"calloc", run_calloc, 2, BUILTIN_BY_NAME},
    {"realloc", run_realloc, 2, BUILTIN_BY_NAME}, {"free", run_free, 1, BUILTIN_BY_NAME},
    {"alloc", run_malloc, 1, BUILTIN_BY_NAME},
};

/* FreeRTOS's own name, and questions such as xPortGetFreeHeapSize, free nothing. */
static bool says_free(const char *name) {
    static const char *const others[] = {"freertos", "freeheap", "free_heap", "free_size",
                                         "freeze"};
    int frees = 0;
    for (const char *at = name; (at = strcasestr(at, "free")); at++) {
        frees++;
        for (size_t i = 0; i < COUNT_OF(others); i++)
            frees -= strncasecmp(at, others[i], strlen(others[i])) == 0;
    }
    return frees && !strcasestr(name, "_get_free") && !strstr(name, "GetFree") &&
           strncasecmp(name, "get_free", strlen("get_free")) != 0;
}

const Builtin *heap_builtin_by_name(const char *name, size_t argument_count) {
    for (const Builtin *row = name_parts; row < name_parts + COUNT_OF(name_parts); row++) {
        bool holds =
            strcmp(row->name, "free") == 0 ? says_free(name) : strcasestr(name, row->name) != NULL;
        if (holds && (argument_count == ANY_COUNT || argument_count == row->argument_count))
            return row;
    }
    return NULL;
}
