#include "emulator/trace.h"

#include "base/arrays.h"
#include "base/text/prefix.h"
#include "base/text/utf8.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_FINDINGS_OF_A_KIND = 20, MAX_TASK_LINES = 256 };

/* A name from the firmware must not end its field or its line, and must read the same in both. */
static Phrase field(const char *text) {
    Phrase phrase = format_phrase("%.120s", text + strspn(text, " "));
    for (char *at = phrase.text; *at; at++)
        *at = *at == '"' ? '\'' : (unsigned char)*at < ' ' ? '?' : *at == '=' ? '-' : *at;
    for (size_t end = strlen(phrase.text); end && phrase.text[end - 1] == ' '; end--)
        phrase.text[end - 1] = '\0';
    return phrase;
}

/* As lr would hold it. */
static uint32_t return_address(const TraceSource *source, uint32_t node) {
    const Thumb *thumb = &source->graph->nodes[node].thumb;
    return thumb->address + thumb->size_bytes + 1;
}

/* Debug information has a C++ function's name as it was written. */
static Phrase function_name(const TraceSource *source, uint32_t node) {
    const char *symbol = graph_function(source->graph, node)->name;
    CodePlace places[MAX_CODE_PLACES];
    size_t count =
        has_prefix(symbol, "_Z")
            ? debug_info_call_places(source->debug_info, return_address(source, node), places)
            : 0;
    return field(count && places[count - 1].function ? places[count - 1].function : symbol);
}

/* "main.c:88", or else the address. */
static Phrase place_of(const TraceSource *source, uint32_t node) {
    CodePlace places[MAX_CODE_PLACES];
    if (node == NO_NODE)
        return (Phrase){0};
    if (debug_info_call_places(source->debug_info, return_address(source, node), places) &&
        places[0].file && places[0].line)
        return format_phrase("%s:%" PRIu32, field(places[0].file).text, places[0].line);
    return format_phrase("0x%08" PRIx32, source->graph->nodes[node].thumb.address);
}

static Phrase task_name(const TraceSource *source, uint32_t index) {
    const SeenTask *task = index == NO_TASK ? NULL : &source->study->run->tasks[index];
    return !task                    ? field("main")
           : task->name[0]          ? field(task->name)
           : task->entry != NO_NODE ? function_name(source, task->entry)
                                    : format_phrase("task at 0x%08" PRIx32, task->tcb);
}

static void print_release(const TraceSource *source) {
    const char *text = debug_info_macro(source->debug_info, "tskKERNEL_VERSION_NUMBER");
    char number[16] = "";
    Kernel kernel = 0;
    if (text && sscanf(text, " \"V%15[0-9.]", number) == 1 && kernel_parse(number, &kernel))
        fprintf(source->stream, " kernel=%s", kernel_name(kernel).text);
}

static void print_header(const TraceSource *source) {
    const KernelLayout *layout = source->layout;
    const RunRecord *run = source->study->run;
    const HeapConfig *roomy = &source->study->roomy_heap;
    const Region own = {layout->heap.address, layout->heap.size_bytes};
    const Region *regions = run->region_count ? run->regions : &own;
    size_t count = run->region_count ? run->region_count : own.address != 0;
    FILE *stream = source->stream;
    fputs("heapreel-trace 1", stream);
    const HeapModel *model = &source->study->model;
    if (layout->has_allocator)
        fprintf(stream, " scheme=%s", model->agrees ? model->scheme->name : "recorded");
    if (model->config.align_bytes != targets[TARGET_CORTEX_M].default_align)
        fprintf(stream, " align=%" PRIu32, model->config.align_bytes);
    print_release(source);
    fputs(" target=cortex-m", stream);
    if (roomy->region_count) {
        uint64_t own_bytes = 0;
        for (size_t i = 0; i < count; i++)
            own_bytes += regions[i].size_bytes;
        fprintf(stream, " firmware-heap=%" PRIu64, own_bytes);
        regions = roomy->regions;
        count = roomy->region_count;
    }
    for (const Region *region = regions; region < regions + count; region++)
        if (run->region_count)
            fprintf(stream, " region=0x%08" PRIx64 ":%" PRIu64, region->address,
                    region->size_bytes);
        else
            fprintf(stream, " heap=%" PRIu64 " base=0x%08" PRIx64, region->size_bytes,
                    region->address);
    fputs(" sizes=requested source=image\n", stream);
}

/* Where a block of the roomy heap would lie if the chip's RAM were that long. */
static uint32_t shown_address(const TraceSource *source, uint32_t address) {
    const HeapConfig *roomy = &source->study->roomy_heap;
    uint32_t unshifted = roomy->region_count ? address - run_model_shift(roomy) : 0;
    return unshifted && region_holds(roomy->regions[roomy->region_count - 1], unshifted) ? unshifted
                                                                                         : address;
}

static void print_label(const TraceSource *source, const SeenCall *call) {
    static const struct {
        const char *word, *role;
    } purposes[] = {
        [PURPOSE_STACK] = {"stack", "stack"},
        [PURPOSE_TCB] = {"TCB", "control"},
        [PURPOSE_QUEUE] = {"queue"},
        [PURPOSE_SEMAPHORE] = {"semaphore", "control"},
        [PURPOSE_MUTEX] = {"mutex", "control"},
        [PURPOSE_TIMER] = {"timer", "control"},
        [PURPOSE_EVENTS] = {"event group", "control"},
        [PURPOSE_STREAM] = {"stream buffer"},
    };
    const char *word = purposes[call->purpose].word, *role = purposes[call->purpose].role;
    Phrase name = field(call->name);
    if (!name.text[0] && call->holder)
        name = field(debug_info_variable_at(source->debug_info, call->holder).text);
    if (role)
        fprintf(source->stream, " role=%s", role);
    /* "rx_queue" needs no "queue" after it. */
    if (word && name.text[0] && (call->purpose <= PURPOSE_TCB || !strcasestr(name.text, word)))
        utf8_print(source->stream, " name=\"%s %s\"", name.text, word);
    else if (word || name.text[0])
        utf8_print(source->stream, " name=\"%s\"", name.text[0] ? name.text : word);
    if (word && name.text[0])
        utf8_print(source->stream, " object=\"%s\"", name.text);
}

static void print_call(const TraceSource *source, const SeenCall *call) {
    static const char *const words[] = {"malloc", "free", "realloc"};
    FILE *stream = source->stream;
    fprintf(stream, "heapreel: %s%s addr=0x%" PRIx32, call->c_library ? "libc-" : "",
            words[call->kind], shown_address(source, call->address));
    if (call->kind != SEEN_FREE)
        fprintf(stream, " size=%" PRIu32, call->size_bytes);
    if (call->kind == SEEN_REALLOC)
        fprintf(stream, " old=0x%" PRIx32, call->old_address);
    fprintf(stream, " time=%" PRIu32, call->tick);
    for (unsigned i = 0; i < call->caller_count; i++)
        fprintf(stream, "%s0x%" PRIx32,
                i ? "," : " caller=", return_address(source, call->callers[i]));
    if (call->kind == SEEN_MALLOC)
        print_label(source, call);
    utf8_print(stream, " owner=%s\n", task_name(source, call->task).text);
}

/* The first of a task's waits that is not in the kernel, or their count. */
static size_t own_wait(const TraceSource *source, const SeenTask *task) {
    size_t depth = 0;
    while (depth < arrlenu(task->waits) && graph_is_kernel(source->graph, task->waits[depth].node))
        depth++;
    return depth;
}

static uint32_t unused_bytes(const SeenTask *task) {
    return task->overflowed ? 0 : (task->lowest_written - task->stack_base) / 4 * 4;
}

static void print_task(const TraceSource *source, const SeenTask *task) {
    FILE *stream = source->stream;
    fprintf(stream, "heapreel: task stack=0x%" PRIx32 " bytes=%" PRIu32 " unused=%" PRIu32 "%s",
            shown_address(source, task->stack_base), task->stack_bytes, unused_bytes(task),
            task->overflowed ? " overflow=1" : "");
    size_t first = task->has_run ? own_wait(source, task) : arrlenu(task->waits);
    for (size_t i = first; i < MIN(arrlenu(task->waits), first + MAX_SEEN_CALLERS); i++)
        fprintf(stream, "%s0x%" PRIx32,
                i > first ? "," : " waits=", return_address(source, task->waits[i].node));
    utf8_print(stream, " name=%s\n", task_name(source, task - source->study->run->tasks).text);
}

/* Of a task that is made again and again, the one that went deepest stands for all. */
static void print_tasks(const TraceSource *source) {
    const SeenTask *shown[MAX_TASK_LINES];
    size_t count = 0;
    for_each (task, source->study->run->tasks) {
        size_t i = 0;
        while (i < count && !(shown[i]->is_deleted && shown[i]->entry == task->entry &&
                              shown[i]->stack_bytes == task->stack_bytes &&
                              strcmp(shown[i]->name, task->name) == 0))
            i++;
        if (!task->stack_bytes || i == MAX_TASK_LINES)
            continue;
        if (i == count || task->overflowed || unused_bytes(task) < unused_bytes(shown[i]))
            shown[i] = task;
        count += i == count;
    }
    for (size_t i = 0; i < count; i++)
        print_task(source, shown[i]);
}

/* The application's innermost call that led to where the run ended, or else that place itself. */
static uint32_t stop_node(const TraceSource *source) {
    const uint32_t *nodes = source->study->run->end_stack;
    for (ptrdiff_t i = 1; i < arrlen(nodes) &&
                          graph_function(source->graph, nodes[i - 1])->meaning.duty != DUTY_MAIN;
         i++)
        if (graph_function(source->graph, nodes[i])->meaning.maker == MAKER_APPLICATION)
            return nodes[i];
    return nodes[0];
}

static Phrase tell_stop(const TraceSource *source) {
    const RunRecord *run = source->study->run;
    Phrase function = function_name(source, run->end_stack[0]), text;
    if (strcmp(function.text, "prvTaskExitError") == 0)
        return format_phrase("what follows tick %s, at which a task returned from its function",
                             format_count(run->ticks).text);
    static const char *const verbs[] = {[END_STEPS] = "is still busy in",
                                        [END_LIMIT] = "met the emulator's limits in",
                                        [END_HANG] = "hangs in",
                                        [END_FAULT] = "faults in",
                                        [END_RESET] = "resets the chip in"};
    text = run->scheduler_started
               ? format_phrase("what follows tick %s: ", format_count(run->ticks).text)
               : format_phrase("the scheduler's start: ");
    format_append(text.text, sizeof text.text, "the firmware %s %s", verbs[run->end],
                  function.text);
    uint32_t caller = stop_node(source);

    if (caller != run->end_stack[0])
        format_append(text.text, sizeof text.text, ", reached from %s",
                      function_name(source, caller).text);
    return text;
}

static Phrase tell_wait(const TraceSource *source, const SeenTask *task) {
    size_t depth = own_wait(source, task);
    if (!task->has_run)
        return format_phrase("never got to run");
    if (depth == arrlenu(task->waits))
        return format_phrase("waits in the kernel");
    uint32_t node = task->waits[depth].node;
    return format_phrase("%s in %s at %s", depth ? "waits" : "is busy",
                         function_name(source, task->waits[depth ? depth - 1 : 0].node).text,
                         place_of(source, node).text);
}

static Phrase tell_doubt(DoubtKind kind, const char *function) {
    switch (kind) {
    case DOUBT_SIZE:
        return format_phrase("the size that %s asks for, which comes from hardware or from the "
                             "free bytes",
                             function);
    case DOUBT_LOOP:
        return format_phrase("how often a loop in %s allocates, which hardware or the free bytes "
                             "decide",
                             function);
    case DOUBT_SWITCH:
        return format_phrase("the other cases of a switch in %s, which hardware decides", function);
    case DOUBT_COUNTER:
        return format_phrase("why %s changes the heap's counter: an inlined or added allocator, "
                             "or a stray write",
                             function);
    default:
        return format_phrase("where the task of %s got its memory", function);
    }
}

static Phrase tell_finding(const TraceSource *source, const RunFinding *finding) {
    uint32_t node = finding->node,
             callee = node == NO_NODE ? node : source->graph->nodes[node].target;
    Phrase function = node == NO_NODE ? (Phrase){0} : function_name(source, node);
    Phrase task = task_name(source, finding->task);
    switch (finding->kind) {
    case FOUND_STOP:
        return tell_stop(source);
    case FOUND_SECOND_CORE:
        return format_phrase("the second core, which is not run");

    case FOUND_UNRUN_SITE:
    case FOUND_UNRUN_FREE:
        return format_phrase("a call of %s in %s, which never ran",
                             function_name(source, callee).text, function.text);
    case FOUND_UNRUN_POINTER_CALL:
        return format_phrase("a call through a pointer in %s, which never ran and may allocate",
                             function.text);
    case FOUND_TASK_BEFORE_SITE:
        return format_phrase("a call of %s ahead of task %s, which %s",
                             function_name(source, callee).text, task.text,
                             tell_wait(source, &source->study->run->tasks[finding->task]).text);
    case FOUND_TASK_IN_LOOP:
        return format_phrase("the rest of a loop in %s that allocates; task %s is still in it",
                             function.text, task.text);
    case FOUND_DOUBT:
        return tell_doubt(finding->doubt, function.text);
    case FOUND_OTHER_HARDWARE:
        return format_phrase("what a real board does: with other register values and timing, the "
                             "requests differ");
    case FOUND_HIGHER_PEAK:
        return format_phrase("the other side of a branch in %s, which hardware decides and which "
                             "takes about %s more",
                             function.text, format_bytes(finding->bytes).text);
    case FOUND_UNTRIED_BRANCH:
        return format_phrase("the other side of a branch in %s, which hardware decides",
                             function.text);
    case FOUND_PACED_BY_DEVICE:
        return format_phrase("how often %s allocates: its task waits for a device in between, "
                             "which the emulator takes to be ready at once",
                             function.text);
    case FOUND_TASK_REPEATS:
        return format_phrase("task %s can call %s again", task.text,
                             function_name(source, callee).text);
    default:
        return format_phrase("%s can be called again through a pointer, and allocates",
                             function.text);
    }
}

static void print_findings(const TraceSource *source) {
    unsigned counts[FOUND_CALLBACK_REPEATS + 1] = {0}, left_out = 0;
    Phrase last_place = {0}, last_text = {0}; /* Inlined copies of one line read the same. */
    for_each (finding, source->study->findings) {
        if (++counts[finding->kind] > MAX_FINDINGS_OF_A_KIND) {
            left_out += !finding_is_repeat(finding);
            continue;
        }
        uint32_t node = finding->kind == FOUND_STOP ? stop_node(source) : finding->node;
        Phrase place = place_of(source, node), text = tell_finding(source, finding);
        if (strcmp(place.text, last_place.text) != 0 || strcmp(text.text, last_text.text) != 0)
            utf8_print(source->stream, "heapreel: %s where=\"%s\" what=%s\n",
                       finding_is_repeat(finding) ? "repeats" : "not-seen", place.text, text.text);
        last_place = place;
        last_text = text;
    }
    if (left_out)
        fprintf(source->stream, "heapreel: not-seen where=\"\" what=%u more of the same kinds\n",
                left_out);
}

void trace_print(const TraceSource *source) {
    const RunRecord *run = source->study->run;
    print_header(source);
    for_each (call, run->calls)
        if (!call->is_void)
            print_call(source, call);
    print_tasks(source);
    print_findings(source);
    if (!source->study->model.agrees && source->layout->scheme == SCHEME_HEAP_3)
        fputs("heapreel: note heap_3 calls the C library's malloc, and this one is not "
              "newlib-nano's, which heapreel models\n",
              source->stream);
    else if (!source->study->model.agrees)
        fprintf(source->stream,
                "heapreel: note the blocks do not lie as the kernel's own %s would put them, so "
                "the allocator has been changed or is older than 9.0.0, or its heap is damaged\n",
                source->study->model.scheme->name);
    if (!source->layout->has_allocator)
        fputs("heapreel: note the image has no pvPortMalloc, so all its objects are static\n",
              source->stream);
    if (run->end == END_STEPS && run->scheduler_started)
        fprintf(source->stream,
                "heapreel: note tasks kept the processor busy, so the run ended "
                "after %s of %s ticks; a longer --run-for goes further\n",
                format_count(run->ticks).text, format_count(run->planned_ticks).text);
    fprintf(source->stream, "heapreel: end time=%" PRIu32 "\n", run->ticks);
}
