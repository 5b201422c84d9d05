/* The scenario reader: runs each top-level statement as soon as its last line has come.
 *
 * A run rests on things that later text may change: the heaps, a guess from a name, that main's
 * functions have all been read. So the text is kept, and is read again when one of them does. */
#include "chip/chip.h"
#include "chip/describe.h"
#include "scenario/directives.h"
#include "scenario/kernel/options.h"
#include "scenario/listing.h"
#include "scenario/machine/builtins.h"
#include "scenario/notes.h"
#include "scenario/panel_runs.h"
#include "scenario/parse/parser.h"
#include "scenario/unseen/unseen.h"
#include "script/reader.h"

/* An unfinished statement is parsed again at each line's end this often, and after that only when
 * it has doubled in length, so that time stays linear. */
enum { EAGER_TRIES = 16, MAX_REREADINGS = 32, MAX_LATE_CALLS = 8, TYPED_BYTES = 4096 };

/* Where a file without main starts. */
static const char *const entry_names[] = {"MX_FREERTOS_Init", "app_main", "setup"};

/* One pass over the text. */
typedef struct {
    Program *program;
    PanelRuns runs;
    const HeapPlan *given_plan; /* While what an earlier pass has read is being read again. */
    unsigned heap_revision;     /* At which the plan was last checked. */
    Code *code;                 /* Of the latest statement. */
    ListingState listing;
    /* Of the tokens that wait in the source. */
    size_t scanned, whole; /* How many have been looked at; how many lie outside any bracket. */
    size_t open_brackets;
    size_t tried, tries;
    bool else_may_follow;
    Function *waiting_main; /* It may call functions that are defined further down. */
    Symbol entry;           /* That has run. */
    bool ran_too_long;      /* For a picture. */
    bool main_ran_early, main_ran_too_early;
} Reading;

typedef struct {
    Reading reading;
    Settings first_settings; /* As they were before any directive. */
    size_t first_note_count;
    char *text; /* stb_ds array. */
    size_t reread_bytes, late_calls;
    bool main_waits;
} Scenario;

static void start_runs(Reading *reading) {
    if (reading->runs.count)
        return;
    HeapPlan plan =
        reading->given_plan ? *reading->given_plan : heap_plan_from(reading->program->script);
    panel_runs_start(&reading->runs, reading->program, &plan);
    reading->heap_revision = reading->program->heap_revision;
}

static void run_main(Reading *reading) {
    Function *entry = reading->waiting_main;
    if (!entry)
        return;
    reading->waiting_main = NULL;
    reading->entry = entry->name;
    for (size_t i = 0; i < reading->runs.count && program_runs(reading->program); i++)
        machine_run_entry(reading->runs.machines[i], entry);
    panel_runs_collect(&reading->runs, reading->program, entry->start);
}

static void define(Reading *reading, Function *function) {
    Program *program = reading->program;
    SymbolInfo *info = symbol_at(program, function->name);
    if (function->is_weak && info->function)
        return;
    info->function = function;
    if (function->name == S_MAIN)
        reading->waiting_main = function;
    if (!info->called_undefined || reading->main_ran_too_early)
        return;
    function_survey(program, function);
    if (function->acts) {
        fail(program, function->start, "%s was called before this definition", info->key);
        hint(program, "move it above the call: statements outside a function run as they are read");
    }
}

static void apply_setting(Reading *reading, const Node *directive) {
    Program *program = reading->program;
    setting_apply(program, directive);
    if (!reading->runs.count && !reading->given_plan)
        program->target = (TargetId)settings_value(&program->script->settings, SETTING_TARGET);
    for (size_t i = 0; i < reading->runs.count && directive->slot == SETTING_SEED; i++)
        machine_seed(reading->runs.machines[i]);
}

/* Outside its functions, C source has only what is left of macros from missing headers. That must
 * not make main run before the rest has been read. */
static bool is_idle(Program *program, const Node *statement) {
    const Node *call = statement->kind == NODE_EXPRESSION ? statement->first : NULL;
    if (source_is_in_header(&program->scenario) || arrlen(program->scenario.inputs))
        return true;
    if (!call || call->kind != NODE_CALL)
        return !statement->first && statement->kind <= NODE_BLOCK;
    Symbol name = call->first->symbol;
    return name && !symbol_at(program, name)->function && !builtin_find(program, name) &&
           !call_may_act(program, name);
}

static void run_statement(Reading *reading, Node *node, ParseMark mark) {
    Program *program = reading->program;
    if (node->kind == NODE_DIRECTIVE && node->slot != SETTING_COUNT) {
        apply_setting(reading, node);
        return;
    }
    start_runs(reading);
    bool declares = node->kind == NODE_DEFINITION || node->kind == NODE_DECLARATION;
    reading->main_ran_too_early |= declares && reading->main_ran_early;
    reading->main_ran_early &= declares;
    if (node->kind == NODE_DEFINITION) {
        define(reading, node->function);
        return;
    }
    compile_top_level(program, node, mark, reading->code);
    if (!declares && !is_idle(program, node))
        run_main(reading);
    for (size_t i = 0; i < reading->runs.count && program_runs(program); i++)
        machine_run_statement(reading->runs.machines[i], reading->code, node);
    panel_runs_collect(&reading->runs, program, node->start);
}

static void find_whole_tokens(Reading *reading, const Token *tokens) {
    const Source *source = &reading->program->scenario;
    bool is_listed =
        !reading->listing.is_given_up && !arrlen(source->included) && !source->inputs_read;
    for (; reading->scanned < arrlenu(tokens); reading->scanned++) {
        const Token *token = &tokens[reading->scanned];
        Symbol symbol = token->symbol;
        if (is_listed)
            listing_see_token(&reading->listing, reading->program, token,
                              token < &arrlast(tokens) ? token + 1 : NULL);
        if (symbol == S_OPEN || symbol == S_OPEN_SQUARE || symbol == S_OPEN_BRACE)
            reading->open_brackets++;
        else if (symbol <= S_CLOSE_BRACE && reading->open_brackets)
            reading->open_brackets--;
        else if (symbol == S_SEMICOLON && !reading->open_brackets)
            reading->whole = reading->scanned + 1;
    }
    if (!reading->open_brackets)
        reading->whole = reading->scanned;
}

/* Returns how many tokens have been used up. */
static size_t run_tokens(Reading *reading, const Token *tokens, size_t count, bool final) {
    Program *program = reading->program;
    Parser parser = parser_open(program, tokens, count, tokens[count - 1].end);
    parser.final = final;
    parser.else_may_follow = reading->else_may_follow;
    size_t used = 0;
    while (used < count && parsing(&parser)) {
        ParseMark mark = {program->nodes.count, arrlenu(program->variables)};
        Node *node = parse_top_level(&parser);
        if (parsing(&parser)) {
            run_statement(reading, node, mark);
            used = parser.at;
        }
        nodes_rewind(&program->nodes, mark.node_count);
    }
    reading->else_may_follow = parser.else_may_follow;
    parser_close(&parser);
    return used;
}

static void run_what_is_complete(Reading *reading, bool final) {
    Token *tokens = reading->program->scenario.tokens;
    find_whole_tokens(reading, tokens);
    size_t count = final ? arrlenu(tokens) : reading->whole;
    bool due =
        count > reading->tried && (reading->tries < EAGER_TRIES || count > 2 * reading->tried);
    if (!count || !(due || final) || !program_runs(reading->program))
        return;
    size_t used = run_tokens(reading, tokens, count, final);
    arrdeln(tokens, 0, used);
    reading->scanned -= used;
    reading->whole = reading->tried = count - used;
    reading->tries = used ? 0 : reading->tries + 1;
}

static void add_included_lines(Reading *reading) {
    while (source_add_included_line(reading->program))
        run_what_is_complete(reading, false);
}

/* Reads one line of `text`, and returns its length. */
static size_t add_line(Reading *reading, Slice text) {
    Program *program = reading->program;
    const char *newline = memchr(text.start, '\n', text.length);
    size_t length = newline ? (size_t)(newline + 1 - text.start) : text.length;
    program->scenario.ahead = (Slice){text.start + length, text.length - length};
    listing_add_line(&reading->listing, program, text.start, length);
    source_add_line(program, text.start, length);
    run_what_is_complete(reading, false);
    add_included_lines(reading);
    program->scenario.ahead = (Slice){0};
    return length;
}

static void reading_start(Reading *reading, Script *script, Error *error) {
    *reading = (Reading){program_create(script, error), .code = memory_zeroed(1, sizeof(Code))};
    reading->program->headers.names_platform = true;
    inputs_load(reading->program);
    options_load(reading->program, false);
    options_follow_heap_size(reading->program);
    options_follow_scheme(reading->program);
}

static void reading_end(Reading *reading) {
    panel_runs_destroy(&reading->runs);
    code_destroy(reading->code);
    program_destroy(reading->program);
    *reading = (Reading){0};
}

/* All but what the reading has found out about the target and the pool. */
static void forget_reading(Scenario *scenario, Script *script) {
    Settings *settings = &script->settings;
    Setting target = settings->of[SETTING_TARGET], block = settings->of[SETTING_BLOCK];
    script_restart(script);
    settings_destroy(settings);
    settings_copy(settings, &scenario->first_settings);
    if (target.origin)
        settings_put(settings, SETTING_TARGET, target.values[0], ORIGIN_INFERRED);
    if (block.origin == ORIGIN_INFERRED)
        settings_put(settings, SETTING_BLOCK, block.values[0], ORIGIN_INFERRED);
    if (!settings_given(settings, SETTING_CONFIG))
        arrfree(script->config_text);
    while (arrlenu(script->notes) > scenario->first_note_count)
        free(arrpop(script->notes));
    if (script->describes_chip) {
        script->destroy_chip(script->chip);
        script->chip = NULL;
        script->describes_chip = false;
        arrfree(script->chip_heaps);
    }
}

/* Reads the first `length` bytes again, if the run so far rests on something that has changed. */
static bool reread_if_needed(Scenario *scenario, size_t length) {
    Reading *reading = &scenario->reading;
    Program *old = reading->program;
    bool must = reading->ran_too_long || old->wrong_guess || reading->main_ran_too_early ||
                (old->scenario.looked_too_short && scenario->late_calls++ < MAX_LATE_CALLS);
    old->scenario.looked_too_short = false;
    if (!must && (!reading->runs.count || reading->heap_revision == old->heap_revision))
        return false;
    reading->heap_revision = old->heap_revision;
    Script *script = old->script;
    Error *error = old->error;
    HeapPlan plan = heap_plan_from(script);
    /* Settings that make no sense may yet be completed, and a chip is placed only at its end. */
    if (!must &&
        (heap_plans_agree(&plan, &reading->runs.plan) || (!plan.plans.count && !plan.is_chip) ||
         (plan.is_chip && reading->runs.plan.is_chip && !script->chip_heaps)))
        return false;
    Symbol *not_freeing = NULL;
    if (old->wrong_guess)
        arrput(old->not_freeing, old->wrong_guess);
    scenario->main_waits |= reading->main_ran_too_early;
    scenario->reread_bytes = length;
    Reading earlier = *reading;
    panel_runs_destroy(&reading->runs);
    forget_reading(scenario, script);
    reading_start(reading, script, error);
    for_each (name, old->not_freeing)
        arrput(not_freeing, intern_name(reading->program, spelling(old, *name)));
    reading->program->not_freeing = not_freeing;
    code_destroy(earlier.code);
    program_destroy(old);
    reading->given_plan = &plan;
    for (size_t done = 0; done < length && program_runs(reading->program);)
        done += add_line(reading, (Slice){scenario->text + done, arrlenu(scenario->text) - done});
    start_runs(reading);
    reading->given_plan = NULL;
    /* After an error the settings are incomplete, and say nothing against the plan. */
    reading->heap_revision = reading->program->heap_revision - program_runs(reading->program);
    return true;
}

static void catch_up(Scenario *scenario, size_t length) {
    for (int i = 0; i < MAX_REREADINGS && reread_if_needed(scenario, length);)
        i++;
}

static void destroy(void *reader) {
    Scenario *scenario = reader;
    if (!scenario)
        return;
    reading_end(&scenario->reading);
    settings_destroy(&scenario->first_settings);
    arrfree(scenario->text);
    free(scenario);
}

static void *create(Script *script, Error *error) {
    Scenario *scenario = memory_zeroed(1, sizeof *scenario);
    script->kind = SCRIPT_SCENARIO;
    settings_copy(&scenario->first_settings, &script->settings);
    scenario->first_note_count = arrlenu(script->notes);
    reading_start(&scenario->reading, script, error);
    if (program_runs(scenario->reading.program))
        return scenario;
    destroy(scenario);
    return NULL;
}

/* Somebody who types a program wants to see it run once all that it calls is there. */
static void run_typed_main(Scenario *scenario) {
    Reading *reading = &scenario->reading;
    Program *program = reading->program;
    if (!reading->waiting_main || scenario->main_waits || !program_runs(program) ||
        arrlen(program->scenario.inputs))
        return;
    function_survey(program, reading->waiting_main);
    if (reading->waiting_main->names_undefined)
        return;
    run_main(reading);
    reading->main_ran_early = true;
    reading->main_ran_too_early = !program_runs(program);
}

static bool feed(void *reader, const char *bytes, size_t length, Error *error) {
    Scenario *scenario = reader;
    Reading *reading = &scenario->reading;
    size_t done = arrlenu(scenario->text);
    bool is_typed = done && length < TYPED_BYTES;
    reading->program->error = error;
    reading->program->scenario.looked_ahead = false;
    if (length)
        memcpy(arraddnptr(scenario->text, length), bytes, length);
    for (size_t end = done + length; done < end && program_runs(reading->program);) {
        done += add_line(reading, (Slice){scenario->text + done, end - done});
        /* At once, so that the rest is not run in vain; but in all only a few times the text. */
        if (done < TYPED_BYTES || done >= 2 * scenario->reread_bytes ||
            !program_runs(reading->program))
            catch_up(scenario, done);
    }
    if (is_typed)
        run_typed_main(scenario);
    catch_up(scenario, done);
    return program_runs(reading->program);
}

static void run_what_if(Reading *reading, const char *text) {
    for (size_t i = 0; i < reading->runs.count; i++)
        machine_go_on_from_cut(reading->runs.machines[i]);
    while (*text && program_runs(reading->program))
        text += add_line(reading, (Slice){text, strlen(text)});
    source_finish(reading->program);
    run_what_is_complete(reading, true);
}

static void run_to_the_end(Reading *reading) {
    Program *program = reading->program;
    Script *script = program->script;
    source_finish(program);
    while (inputs_open_next(program))
        add_included_lines(reading);
    run_what_is_complete(reading, true);
    start_runs(reading);
    for (size_t i = 0; i < COUNT_OF(entry_names) && !symbol_at(program, S_MAIN)->function; i++) {
        Function *entry =
            symbol_at(program, symbols_find(&program->symbols, entry_names[i]))->function;
        if (entry && !entry->called && !reading->waiting_main)
            reading->waiting_main = entry;
    }
    run_main(reading);
    for (size_t i = 0; i < reading->runs.count && program_runs(program); i++)
        machine_finish(reading->runs.machines[i], reading->entry);
    panel_runs_collect(&reading->runs, program, 0);
    if (script->settings.what_if.text && !program->wrong_guess)
        run_what_if(reading, script->settings.what_if.text);
    if (program_runs(program) && script->describes_chip && !program->wrong_guess) {
        program->state = describe_finish(script, program->error) ? PROGRAM_RUNS : PROGRAM_FAILED;
        program->heap_revision++;
    }
}

/* Not even the default may stand in for a size that the configuration was meant to give. */
static bool check_heap_size(const Script *script, Error *error) {
    const Settings *settings = &script->settings;
    if (!settings_given(settings, SETTING_CONFIG) || settings_given(settings, SETTING_HEAP) ||
        settings_given(settings, SETTING_REGION) || script->chip_heaps)
        return true;
    error_set(error, HEAP_SIZE_OPTION " is not defined");
    error_hint(error, "give the size with --heap");
    return error_place(error, settings_text(settings, SETTING_CONFIG), 0);
}

static void run_until_settled(Scenario *scenario) {
    for (int i = 0; i < MAX_REREADINGS && reread_if_needed(scenario, arrlenu(scenario->text)); i++)
        run_to_the_end(&scenario->reading);
}

/* Only the whole run shows that a cycle lasts, so it is run again up to where the picture ends. */
static void end_after_third_cycle(Scenario *scenario) {
    Reading *reading = &scenario->reading;
    Script *script = reading->program->script;
    CallCycle cycle = cycle_to_show(script, reading->runs.machines, reading->runs.count);
    if (!cycle.length)
        return;
    if (cycle.ticks > 0) {
        uint64_t last_tick = (uint64_t)script->calls[cycle.end - 1].time;
        settings_put(&scenario->first_settings, SETTING_RUN_FOR, last_tick, ORIGIN_INFERRED);
        reading->ran_too_long = true;
        run_until_settled(scenario);
    } else {
        script->settings.of[SETTING_STEPS] =
            (Setting){ORIGIN_INFERRED, .count = 2, .values = {0, cycle.end}};
    }
    if (program_runs(reading->program) && cycle.end <= script_call_count(script))
        cycle_add_caption(script, cycle);
}

static bool finish(void *reader, Error *error) {
    Scenario *scenario = reader;
    Reading *reading = &scenario->reading;
    reading->program->error = error;
    run_to_the_end(reading);
    run_until_settled(scenario);
    if (program_runs(reading->program))
        end_after_third_cycle(scenario);
    Program *program = reading->program;
    if (!program_runs(program))
        return false;
    program->script->has_no_assert = !kernel_asserts(program);
    scenario_add_notes(program);
    unseen_report(program, reading->runs.machines, reading->runs.count);
    unseen_try_branches(program, &scenario->first_settings,
                        (Slice){scenario->text, arrlenu(scenario->text)});
    bool ok = check_heap_size(program->script, error);
    /* Only the Script is needed from here on, and its replay can use the memory. */
    reading_end(reading);
    arrfree(scenario->text);
    return ok;
}

const Reader scenario_reader = {"scenario", false, create, feed, finish, destroy};
