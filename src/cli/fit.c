/* fit.c: `heapreel fit`, the smallest heap that works. */
#include "analysis/fit.h"
#include "analysis/leaks.h"
#include "base/arrays.h"
#include "base/utf8.h"
#include "cli/command.h"
#include "cli/progress.h"

#include <inttypes.h>
#include <json.h>

enum { FLAG_JSON };

typedef struct {
    PanelPlan plan;
    Fit fit;
    bool is_estimate;
    char obstacle[256]; /* Why there is no figure; else empty. */
} Answer;

typedef struct {
    Script *script;
    Reel *recorded;      /* NULL unless the input is a log with addresses. */
    LeakSentence *leaks; /* stb_ds. */
    Answer answers[MAX_PANELS];
    size_t count;
} Sizing;

static void find_leaks(Sizing *sizing, const Timeline *timeline) {
    Owners owners = {0};
    owners_update(&owners, sizing->script);
    Leak *leaks = leaks_find(timeline, &owners);
    for_each (leak, leaks)
        arrput(sizing->leaks, leak_describe(leak));
    arrfree(leaks);
    owners_destroy(&owners);
}

/* Shows a log as recorded, which infers its settings. With no scheme named, its own is sized. */
static bool study_log(Sizing *sizing, Error *error) {
    Script *script = sizing->script;
    Setting *scheme = &script->settings.of[SETTING_SCHEME], named = *scheme;
    settings_put(&script->settings, SETTING_SCHEME, SCHEME_RECORDED, ORIGIN_FLAG);
    sizing->recorded = reel_create(script, error);
    if (!sizing->recorded)
        return false;
    if (named.origin <= ORIGIN_INFERRED)
        named = (Setting){.count = 1, .values = {SCHEME_RECORDED}};
    *scheme = (Setting){.origin = named.origin};
    unsigned listed = 0;
    for (unsigned i = 0; i < named.count; i++) {
        uint64_t id = named.values[i] == SCHEME_RECORDED ? SCHEME_HEAP_4 : named.values[i];
        if (!(listed & 1U << id))
            scheme->values[scheme->count++] = id;
        listed |= 1U << id;
    }
    find_leaks(sizing, sizing->recorded->panels[0]);
    return true;
}

static void explain_lost_lines(const Sizing *sizing, Answer *answer) {
    const Timeline *recorded = sizing->recorded ? sizing->recorded->panels[0] : NULL;
    if (recorded && recorded->whole_until < timeline_end(recorded))
        snprintf(answer->obstacle, sizeof answer->obstacle,
                 "the log starts late or has lost lines by line %" PRIu32
                 ", so it does not show all that the heap held.",
                 sizing->script->calls[recorded->whole_until].line);
}

static void explain_hopeless_request(const Timeline *endless, Answer *answer) {
    const Call *call = &endless->script->calls[endless->first_failure];
    uint64_t request_bytes = timeline_request(endless, endless->first_failure);
    char *text = answer->obstacle;
    if (call->flags & CALL_SIZE_UNKNOWN)
        snprintf(text, sizeof answer->obstacle,
                 "line %" PRIu32 " does not say how much was asked for.%s", call->line,
                 call->address ? "" : " Give that with --failed-size BYTES.");
    else
        snprintf(text, sizeof answer->obstacle,
                 "line %" PRIu32 " asks for %s, which fails in a heap of any size.", call->line,
                 format_bytes(request_bytes).text);
}

static void show_progress(void *progress, double fraction_done) {
    progress_show(progress, fraction_done);
}

static void search(const EndlessRun *run, Answer *answer) {
    Progress progress = progress_start("Trying sizes");
    answer->fit = fit_search(run, (FitProgress){show_progress, &progress});
    progress_end(&progress);
    if (answer->fit.smallest_bytes == UNKNOWN)
        snprintf(answer->obstacle, sizeof answer->obstacle,
                 "a request fails even in the largest heap that %s can have.",
                 answer->plan.config.target->name);
}

static bool answer_plan(Sizing *sizing, const PanelPlan *plan, Error *error) {
    Answer *answer = &sizing->answers[sizing->count++];
    *answer = (Answer){.plan = *plan, .fit = {UNKNOWN, UNKNOWN}};
    EndlessRun run;
    bool ok = fit_begin(&run, sizing->script, plan, error);
    if (ok) {
        if (!sizing->recorded && !sizing->leaks)
            find_leaks(sizing, run.timeline);
        answer->is_estimate = !run.timeline->knows_requests;
        explain_lost_lines(sizing, answer);
        if (!answer->obstacle[0] && run.timeline->first_failure != NO_CALL)
            explain_hopeless_request(run.timeline, answer);
        if (!answer->obstacle[0])
            search(&run, answer);
    }
    fit_end(&run);
    return ok;
}

static bool size_heaps(Sizing *sizing, Error *error) {
    Script *script = sizing->script;
    if (script->kind == SCRIPT_DUMP || script->kind == SCRIPT_MAP) {
        error_set(error, "a %s holds no calls to size a heap for",
                  script->kind == SCRIPT_DUMP ? "dump" : "map");
        error_hint(error, "give a scenario or a log");
        return error_place(error, script->file, 0);
    }
    Setting *heap = &script->settings.of[SETTING_HEAP];
    heap->count = MIN(heap->count, 1U);
    if (script->kind == SCRIPT_LOG && script->log.has_addresses && !study_log(sizing, error))
        return false;
    PanelPlans plans;
    bool ok = panels_plan(script, &plans, error);
    for (size_t i = 0; ok && i < plans.count; i++)
        ok = answer_plan(sizing, &plans.of[i], error);
    return ok;
}

/* From the size of the last region to that of the heap. */
static uint64_t total_bytes(const HeapConfig *config, uint64_t last_bytes) {
    if (last_bytes == UNKNOWN)
        return UNKNOWN;
    return heap_config_bytes(config) - config->regions[config->region_count - 1].size_bytes +
           last_bytes;
}

static void put_size(json_object *object, const char *key, uint64_t size_bytes) {
    json_object_object_add(object, key,
                           size_bytes == UNKNOWN ? NULL : json_object_new_uint64(size_bytes));
}

static json_object *answer_to_json(const Answer *answer) {
    const HeapConfig *config = &answer->plan.config;
    json_object *heap = json_object_new_object();
    json_object_object_add(heap, "scheme",
                           json_object_new_string(settings_scheme_name(answer->plan.scheme)));
    put_size(heap, "smallest", total_bytes(config, answer->fit.smallest_bytes));
    put_size(heap, "safe_from", total_bytes(config, answer->fit.safe_from_bytes));
    if (config->region_count > 1)
        put_size(heap, "last_region", answer->fit.safe_from_bytes);
    json_object_object_add(heap, "kernel",
                           json_object_new_string(kernel_name(config->kernel).text));
    put_size(heap, "align", config->align_bytes);
    json_object_object_add(heap, "estimate", json_object_new_boolean(answer->is_estimate));
    return heap;
}

/* What the figures cannot say goes to standard error. */
static void print_json(const Sizing *sizing) {
    for_each (leak, sizing->leaks)
        utf8_print(stderr, "note: no size is safe until this leak is fixed: %s\n", leak->text);
    json_object *root = json_object_new_object(), *heaps = json_object_new_array();
    json_object_object_add(root, "heaps", heaps);
    for (const Answer *answer = sizing->answers; answer < sizing->answers + sizing->count;
         answer++) {
        json_object_array_add(heaps, answer_to_json(answer));
        if (answer->obstacle[0])
            fprintf(stderr, "note: no figure for %s: %s\n",
                    settings_scheme_name(answer->plan.scheme), answer->obstacle);
    }
    puts(json_object_to_json_string_ext(root, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED));
    json_object_put(root);
}

static void print_line_to_paste(const PanelPlan *plan, uint64_t size_bytes) {
    const HeapConfig *config = &plan->config;
    uint64_t address = config->regions[config->region_count - 1].address;
    if (plan->scheme == SCHEME_HEAP_3)
        printf("    _Min_Heap_Size = %" PRIu64 "; /* In the linker script. */\n", size_bytes);
    else if (plan->scheme == SCHEME_POOL)
        printf("    static uint8_t pool[%" PRIu64 "]; /* In blocks of %" PRIu64 ". */\n",
               size_bytes, config->block_bytes);
    else if (config->region_count > 1)
        printf("    { (uint8_t *)%s, %" PRIu64 " }, /* The last HeapRegion_t. */\n",
               format_address(address).text, size_bytes);
    else
        printf("    #define configTOTAL_HEAP_SIZE ((size_t)%" PRIu64 ")\n", size_bytes);
}

static void print_answer(const Answer *answer) {
    const HeapConfig *config = &answer->plan.config;
    Fit fit = answer->fit;
    printf("%s (kernel %s, %s, align %" PRIu32 ", at %s)\n",
           settings_scheme_name(answer->plan.scheme), kernel_name(config->kernel).text,
           config->target->name, config->align_bytes,
           format_address(config->regions[0].address).text);
    if (answer->obstacle[0]) {
        printf("  No figure: %s\n", answer->obstacle);
        return;
    }
    printf("  The smallest heap that works is %s",
           format_bytes(total_bytes(config, fit.smallest_bytes)).text);
    if (fit.safe_from_bytes == fit.smallest_bytes)
        puts(", and every larger one works too.");
    else if (fit.safe_from_bytes == UNKNOWN)
        puts(", but larger ones fail, up to the largest.");
    else
        printf(", but some larger ones fail. All work from %s.\n",
               format_bytes(total_bytes(config, fit.safe_from_bytes)).text);
    if (answer->is_estimate)
        puts("  This is an estimate: the log gives block sizes, so each request is taken to be the "
             "largest that gives its size.");
    print_line_to_paste(&answer->plan,
                        fit.safe_from_bytes != UNKNOWN ? fit.safe_from_bytes : fit.smallest_bytes);
}

static void print_text(const Sizing *sizing) {
    if (sizing->leaks) {
        printf("No size is safe until %s fixed:\n",
               arrlen(sizing->leaks) > 1 ? "these leaks are" : "this leak is");
        for_each (leak, sizing->leaks)
            utf8_print(stdout, "  %s\n", leak->text);
        puts("The sizes below last only as long as this run.");
    }
    for (size_t i = 0; i < sizing->count; i++) {
        if (i > 0 || sizing->leaks)
            putchar('\n');
        print_answer(&sizing->answers[i]);
    }
}

static Status run_fit(const Arguments *arguments, Error *error) {
    Settings settings = arguments->settings; /* Borrows its texts. */
    settings.of[SETTING_HEAP].origin = ORIGIN_DEFAULT;
    settings_put(&settings, SETTING_HEAP, DEFAULT_HEAP_BYTES, ORIGIN_DEFAULT);
    Input *input = input_load(arguments->operand, &settings, error);
    if (!input)
        return STATUS_BAD_INPUT;
    Sizing sizing = {.script = input_script(input)};
    bool ok = size_heaps(&sizing, error);
    command_print_notes(sizing.script);
    if (ok)
        (arguments->flags[FLAG_JSON] ? print_json : print_text)(&sizing);
    arrfree(sizing.leaks);
    reel_destroy(sizing.recorded);
    input_destroy(input);
    return ok ? STATUS_DONE : STATUS_BAD_INPUT;
}

const Command fit_command = {
    .name = "fit",
    .operand = "INPUT",
    .summary = "Find the smallest heap that works",
    .examples = "  heapreel fit heap_2_vs_heap_4\n"
                "  heapreel fit uart.log --scheme heap_2,heap_4\n"
                "  heapreel fit uart.log --failed-size 5120 --json\n",
    .groups = GROUP_HEAP | GROUP_READING,
    .flags = {[FLAG_JSON] = {"json", 0, NULL, "print JSON"}},
    .run = run_fit,
};
