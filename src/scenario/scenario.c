/* The scenario reader: runs each top-level statement as soon as its last line has come. */
#include "chip/describe.h"
#include "scenario/kernel/objects.h"
#include "scenario/kernel/options.h"
#include "scenario/notes.h"
#include "scenario/parse/parser.h"
#include "script/reader.h"

/* An unfinished statement is parsed again at each line's end this often, and after that only when
 * it has doubled in length, so that time stays linear. */
enum { EAGER_TRIES = 16 };

/* Where a file without main starts. */
static const char *const entry_names[] = {"MX_FREERTOS_Init", "app_main", "setup"};

typedef struct {
    Program *program;
    Settings first_settings; /* As they were before any directive. */
    /* Of the tokens that wait in the source. */
    size_t scanned, whole; /* How many have been looked at; how many lie outside any bracket. */
    size_t open_brackets;
    size_t tried, tries;
    bool else_may_follow, halted;
    Function *waiting_main; /* It may call functions that are defined further down. */
} Scenario;

static void run_main(Scenario *scenario) {
    Function *main_function = scenario->waiting_main;
    scenario->waiting_main = NULL;
    if (main_function && program_runs(scenario->program))
        function_enter_program(scenario->program, main_function);
}

static void define(Scenario *scenario, Function *function) {
    function_define(scenario->program, function);
    if (function->name != S_MAIN)
        return;
    scenario->waiting_main = function;
    function_survey(scenario->program, function);
    if (!function->calls_unseen)
        run_main(scenario);
}

static bool is_setting(const Node *node) {
    return node->kind == NODE_DIRECTIVE && node->slot != SETTING_COUNT;
}

/* Once the program has halted, only direction still counts. */
static void run_statement(Scenario *scenario, Node *node) {
    Program *program = scenario->program;
    program->first_fresh_call = script_call_count(program->script);
    program->operation_limit += OPERATIONS_PER_CALL;
    if (node->kind == NODE_FUNCTION)
        define(scenario, node->function);
    else if (node->kind != NODE_DECLARATION && !is_setting(node))
        run_main(scenario);
    if (program->state == PROGRAM_HALTED) {
        scenario->halted = true;
        program->state = PROGRAM_RUNS;
    }
    if (scenario->halted && (node->kind != NODE_DIRECTIVE || node->third))
        return;
    Flow flow = within_budget(program, node) ? execute(program, node) : FLOW_STOP;
    check_goto(program, flow);
    if (program->doubt.reasons)
        need_integer(program, program->doubt.cause, program->doubt.condition,
                     "where the scenario ends");
    if (flow == FLOW_RETURN || program->state == PROGRAM_HALTED) {
        scenario->halted = true;
        program->state = PROGRAM_RUNS;
    }
    program->statement = NULL;
}

static void find_whole_tokens(Scenario *scenario, const Token *tokens) {
    for (; scenario->scanned < arrlenu(tokens); scenario->scanned++) {
        Symbol symbol = tokens[scenario->scanned].symbol;
        if (symbol == S_OPEN || symbol == S_OPEN_SQUARE || symbol == S_OPEN_BRACE)
            scenario->open_brackets++;
        else if (symbol <= S_CLOSE_BRACE && scenario->open_brackets)
            scenario->open_brackets--;
        else if (symbol == S_SEMICOLON && !scenario->open_brackets)
            scenario->whole = scenario->scanned + 1;
    }
    if (!scenario->open_brackets)
        scenario->whole = scenario->scanned;
}

/* Returns how many tokens have been used up. */
static size_t run_tokens(Scenario *scenario, const Token *tokens, size_t count, bool final) {
    Program *program = scenario->program;
    Parser parser = parser_open(program, tokens, count, tokens[count - 1].end);
    parser.final = final;
    parser.else_may_follow = scenario->else_may_follow;
    size_t used = 0;
    while (used < count && parsing(&parser)) {
        size_t node_count = program->nodes.count;
        Node *node = parse_top_level(&parser);
        if (parsing(&parser)) {
            run_statement(scenario, node);
            used = parser.at;
        }
        nodes_rewind(&program->nodes, node_count);
    }
    scenario->else_may_follow = parser.else_may_follow;
    parser_close(&parser);
    return used;
}

static void run_what_is_complete(Scenario *scenario, bool final) {
    Token *tokens = scenario->program->scenario.tokens;
    find_whole_tokens(scenario, tokens);
    size_t count = final ? arrlenu(tokens) : scenario->whole;
    bool due =
        count > scenario->tried && (scenario->tries < EAGER_TRIES || count > 2 * scenario->tried);
    if (!count || !(due || final) || !program_runs(scenario->program))
        return;
    size_t used = run_tokens(scenario, tokens, count, final);
    arrdeln(tokens, 0, used);
    scenario->scanned -= used;
    scenario->whole = scenario->tried = count - used;
    scenario->tries = used ? 0 : scenario->tries + 1;
}

static void start(Scenario *scenario, Script *script, Error *error) {
    *scenario = (Scenario){program_create(script, error), scenario->first_settings};
    options_load(scenario->program, false);
    options_follow_heap_size(scenario->program);
}

static void add_lines(Scenario *scenario, const char *bytes, size_t length) {
    for (const char *end = bytes + length; bytes < end && program_runs(scenario->program);) {
        const char *newline = memchr(bytes, '\n', (size_t)(end - bytes));
        const char *next = newline ? newline + 1 : end;
        source_add_line(scenario->program, bytes, (size_t)(next - bytes));
        run_what_is_complete(scenario, false);
        bytes = next;
    }
}

/* See KernelState.starts_later. */
static bool reread_if_needed(Scenario *scenario) {
    Program *old = scenario->program;
    Script *script = old->script;
    if (!program_runs(old) || !kernel_needs_rereading(old) || script->chip_heaps)
        return false;
    script_restart(script);
    settings_destroy(&script->settings);
    settings_copy(&script->settings, &scenario->first_settings);
    if (!settings_given(&script->settings, SETTING_CONFIG))
        arrfree(script->config_text);
    start(scenario, script, old->error);
    scenario->program->kernel->starts_later = true;
    add_lines(scenario, old->scenario.text, arrlenu(old->scenario.text));
    program_destroy(old);
    return true;
}

static void destroy(void *reader) {
    Scenario *scenario = reader;
    if (!scenario)
        return;
    program_destroy(scenario->program);
    settings_destroy(&scenario->first_settings);
    free(scenario);
}

static void *create(Script *script, Error *error) {
    Scenario *scenario = memory_zeroed(1, sizeof *scenario);
    script->kind = SCRIPT_SCENARIO;
    settings_copy(&scenario->first_settings, &script->settings);
    start(scenario, script, error);
    if (program_runs(scenario->program))
        return scenario;
    destroy(scenario);
    return NULL;
}

static bool feed(void *reader, const char *bytes, size_t length, Error *error) {
    Scenario *scenario = reader;
    scenario->program->error = error;
    add_lines(scenario, bytes, length);
    reread_if_needed(scenario);
    return scenario->program->state != PROGRAM_FAILED;
}

static void run_to_the_end(Scenario *scenario) {
    Program *program = scenario->program;
    source_finish(program);
    run_what_is_complete(scenario, true);
    program->first_fresh_call = script_call_count(program->script);
    for (size_t i = 0; i < COUNT_OF(entry_names) && !symbol_at(program, S_MAIN)->function; i++) {
        Function *entry =
            symbol_at(program, symbols_find(&program->symbols, entry_names[i]))->function;
        if (entry && !entry->called && !scenario->waiting_main && !scenario->halted)
            scenario->waiting_main = entry;
    }
    run_main(scenario);
    if (program->state == PROGRAM_HALTED)
        program->state = PROGRAM_RUNS;
}

/* Not even the default may stand in for a size that the configuration was meant to give. */
static bool check_heap_size(const Script *script, Error *error) {
    const Settings *settings = &script->settings;
    if (!script->config_text || settings_given(settings, SETTING_HEAP) ||
        settings_given(settings, SETTING_REGION) || script->chip_heaps)
        return true;
    error_set(error, HEAP_SIZE_OPTION " is not defined");
    error_hint(error, "files that it includes are not read; give the size with --heap");
    return error_place(error, settings_text(settings, SETTING_CONFIG), 0);
}

static bool finish(void *reader, Error *error) {
    Scenario *scenario = reader;
    scenario->program->error = error;
    do
        run_to_the_end(scenario);
    while (reread_if_needed(scenario));
    Script *script = scenario->program->script;
    if (!program_runs(scenario->program))
        return false;
    remarks_add(scenario->program);
    return (!describe_is_active(script) || describe_finish(script, error)) &&
           check_heap_size(script, error);
}

const Reader scenario_reader = {"scenario", false, create, feed, finish, destroy};
