#include "scenario/kernel/options.h"

#include "scenario/config.h"
#include "scenario/machine/evaluate.h"
#include "script/reading/precedence.h"

enum { REQUIRED = -1 };

/* `kernel` is what FreeRTOS assumes where a FreeRTOSConfig.h is silent. */
static const struct {
    const char *name;
    int cube_mx, kernel;
} defaults[] = {
    {"configSUPPORT_STATIC_ALLOCATION", 1, 0},
    {"configSUPPORT_DYNAMIC_ALLOCATION", 1, 1},
    {"configMINIMAL_STACK_SIZE", 128, REQUIRED},
    {"configMAX_TASK_NAME_LEN", 16, 16},
    {"configMAX_PRIORITIES", 56, REQUIRED},
    {"configUSE_MUTEXES", 1, 0},
    {"configUSE_TRACE_FACILITY", 1, 0},
    {"configUSE_TIMERS", 1, 0},
    {"configTIMER_QUEUE_LENGTH", 10, REQUIRED},
    {"configTIMER_TASK_STACK_DEPTH", 256, REQUIRED},
    {"INCLUDE_xTimerPendFunctionCall", 1, 0},
    {"INCLUDE_xTaskAbortDelay", 0, 0},
    {"configUSE_NEWLIB_REENTRANT", 0, 0},
    {"configGENERATE_RUN_TIME_STATS", 0, 0},
    {"configRECORD_STACK_HIGH_ADDRESS", 0, 0},
    {"configUSE_APPLICATION_TASK_TAG", 0, 0},
    {"configUSE_POSIX_ERRNO", 0, 0},
    {"configNUM_THREAD_LOCAL_STORAGE_POINTERS", 0, 0},
    {"configUSE_TASK_NOTIFICATIONS", 1, 1},
    {"configTASK_NOTIFICATION_ARRAY_ENTRIES", 1, 1},
    {"configUSE_QUEUE_SETS", 0, 0},
    {"configUSE_SB_COMPLETED_CALLBACK", 0, 0},
};

bool options_own(const char *name) {
    return strncmp(name, "config", strlen("config")) == 0 ||
           strncmp(name, "INCLUDE_", strlen("INCLUDE_")) == 0;
}

static Value evaluate_body(Program *program, const Token *body, size_t count, uint32_t offset) {
    Token *expanded = NULL;
    macros_expand(program, body, count, &expanded);
    for_each (token, expanded)
        token->start = token->end = offset;
    Value value = evaluate_tokens(program, expanded, arrlenu(expanded), offset);
    arrfree(expanded);
    return value;
}

uint64_t option_value(Program *program, const char *name, uint32_t offset) {
    Token use = {intern_name(program, name), offset, offset};
    if (!macro_find(program, use.symbol) && !symbol_at(program, use.symbol)->macro) {
        fail(program, offset, "this needs %s, which the configuration does not define", name);
        return hint(program, "define it there, or give -D %s=VALUE", name);
    }
    if (!macro_find(program, use.symbol))
        return 0;
    bool ran = program_runs(program);
    Value value = evaluate_body(program, &use, 1, offset);
    if (ran && program->state == PROGRAM_FAILED) {
        Error *error = program->error;
        error_set(error, "%s cannot be worked out: %s", name, error->message);
        return fail_as_reported(program, offset);
    }
    if (value.kind == VALUE_UNKNOWN)
        return fail_unknown(program, offset, value, name);
    if (value.kind != VALUE_INTEGER || value_is_negative(value))
        return fail(program, offset, "%s must be a whole number, and not negative", name);
    return (uint64_t)value.number;
}

static void put_heap_size(Program *program, Origin origin, uint32_t offset) {
    Script *script = program->script;
    Setting before = script->settings.of[SETTING_HEAP];
    uint64_t size_bytes = option_value(program, HEAP_SIZE_OPTION, offset);
    char text[24];
    snprintf(text, sizeof text, "%llu", (unsigned long long)size_bytes);
    if (!program_runs(program))
        return;
    if (!settings_parse(&script->settings, SETTING_HEAP, text, origin, program->error))
        fail_as_reported(program, offset);
    Setting offered = {origin, .count = 1, .values = {size_bytes}};
    precedence_note(script, SETTING_HEAP, &before, &offered);
}

/* Where the size is not needed, one that cannot be told is no fault. */
static void try_heap_size(Program *program, Origin origin) {
    program->on_trial = true;
    put_heap_size(program, origin, 0);
    program->on_trial = false;
    program->state = PROGRAM_RUNS;
}

static void take_heap_size(Program *program) {
    const Settings *settings = &program->script->settings;
    const Macro *macro = macro_find(program, intern_name(program, HEAP_SIZE_OPTION));
    if (!macro)
        return;
    if (settings->of[SETTING_HEAP].origin > ORIGIN_CONFIG ||
        settings_given(settings, SETTING_MAP) ||
        settings->of[SETTING_REGION].origin == ORIGIN_FLAG) {
        try_heap_size(program, ORIGIN_CONFIG);
        return;
    }
    put_heap_size(program, ORIGIN_CONFIG, macro->origin == MACRO_CONFIG ? macro->start : 0);
    if (!program_runs(program))
        format_append(program->error->hint, sizeof program->error->hint, "%s--heap overrides it",
                      program->error->hint[0] ? "; " : "");
}

void options_follow_heap_size(Program *program) {
    const Macro *macro = macro_find(program, intern_name(program, HEAP_SIZE_OPTION));
    if (macro && macro->origin != MACRO_CONFIG && program_runs(program))
        try_heap_size(program, macro->origin == MACRO_FLAG ? ORIGIN_CONFIG : ORIGIN_INPUT);
}

void options_load(Program *program, bool sets_heap) {
    const Script *script = program->script;
    char text[2048] = "";
    for (size_t i = 0; i < COUNT_OF(defaults); i++) {
        Symbol name = intern_name(program, defaults[i].name);
        if (symbol_at(program, name)->macro &&
            symbol_at(program, name)->macro->origin == MACRO_DEFAULT)
            macro_forget(program, name);
        int value = script->config_text ? defaults[i].kernel : defaults[i].cube_mx;
        if (value != REQUIRED)
            format_append(text, sizeof text, "#define %s %d\n", defaults[i].name, value);
    }
    program_include(program, "", MACRO_DEFAULT, text, NULL);
    if (!script->config_text)
        return;
    program_include(program, settings_text(&script->settings, SETTING_CONFIG), MACRO_CONFIG,
                    script->config_text, sets_heap ? take_heap_size : NULL);
    /* What a failed assertion does is of no concern here; its argument is evaluated anyway. */
    macro_forget(program, intern_name(program, "configASSERT"));
}

void options_read_config(Program *program) {
    if (config_read(program->script, program->error))
        options_load(program, true);
    else
        program->state = PROGRAM_FAILED;
}

void options_compare(Program *program, const Token *definition, size_t count) {
    const Macro *old = symbol_at(program, definition->symbol)->macro;
    const char *name = spelling(program, definition->symbol);
    MacroOrigin other = program->source->origin == MACRO_CONFIG ? MACRO_PLAIN : MACRO_CONFIG;
    if (!old || old->origin != other || !options_own(name) || !program_runs(program))
        return;
    program->on_trial = true;
    Value before = evaluate_body(program, definition, 1, 0);
    Value after = evaluate_body(program, definition + 1, count - 1, 0);
    program->on_trial = false;
    program->state = PROGRAM_RUNS;
    if (before.kind == VALUE_INTEGER && after.kind == VALUE_INTEGER &&
        before.number != after.number)
        script_note(program->script, "the scenario and %s disagree on %s; the latter counts",
                    settings_text(&program->script->settings, SETTING_CONFIG), name);
}
