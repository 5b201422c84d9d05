/* json.c: the report for scripts. */
#include "cli/print/json.h"
#include "analysis/explain/explain.h"
#include "base/arrays.h"
#include "cli/print/chip_story.h"
#include "cli/report/report.h"

#include <math.h>

static void put_null(json_object *object, const char *key) {
    json_put_text(object, key, NULL);
}

static void put_name(json_object *object, const char *key, const char *name) {
    json_put_text(object, key, *name ? name : NULL);
}

/* json-c would print seventeen digits, and ".0" after a number of ticks. */
static void put_real(json_object *object, const char *key, double value, int digits) {
    json_object_object_add(
        object, key,
        isfinite(value) ? json_object_new_double_s(value, format_phrase("%.*g", digits, value).text)
                        : NULL);
}

static json_object *put_call(json_object *object, const Timeline *timeline, uint32_t index) {
    const Call *call = &timeline->script->calls[index];
    json_put_number(object, "step", timeline_step_number(timeline, index));
    json_put_number(object, "line", call->line);
    put_real(object, "time", call->time, 15);
    put_name(object, "owner", script_text(timeline->script, call->owner));
    put_name(object, "name", script_text(timeline->script, call->name));
    return object;
}

static void put_block(json_object *object, const Timeline *timeline, const Block *block) {
    json_put_address(object, "address", placement_pointer(&block->place));
    json_put_number(object, "bytes", block->place.size_bytes);
    if (block->call != NO_CALL)
        put_call(object, timeline, block->call);
}

static void put_figures(json_object *heap, const Summary *summary) {
    static const char *const kinds[SPAN_KIND_COUNT] = {"data", "headers",  "gaps",   "spare",
                                                       "free", "unusable", "unknown"};
    json_put_number(heap, "size", summary->end.size_bytes);
    json_put_number(heap, "steps", summary->steps);
    json_put_number(heap, "allocations", summary->allocations);
    json_put_number(heap, "frees", summary->frees);
    json_put_number(heap, "failures", summary->failures);
    for (SpanKind kind = 0; kind < SPAN_KIND_COUNT; kind++)
        json_put_number(heap, kinds[kind], summary->bytes[kind]);
    json_put_number(heap, "min_ever_free", summary->end.min_free_bytes);
    json_put_number(heap, "largest_free", summary->end.largest_bytes);
    json_put_number(heap, "free_blocks", summary->end.hole_count);
    json_put_number(heap, "live_blocks", summary->live_blocks);
}

static void put_failure(json_object *object, const Summary *summary) {
    const Timeline *timeline = summary->timeline;
    const Failure *failure = &summary->failure;
    put_call(object, timeline, timeline->first_failure);
    json_put_number(object, "requested", failure->requested_bytes);
    json_put_number(object, "needed", failure->needed_bytes);
    json_put_number(object, "free", failure->free_bytes);
    json_put_number(object, "largest_free", failure->largest_bytes);
    json_put_text(object, "cause", cause_name(failure->cause));
    json_put_number(object, "short_by", failure->short_bytes);
    json_object *pins = json_put_array(object, "pinned_by");
    for (uint32_t i = 0; i < MIN(summary->pins.block_count, MAX_PINS); i++)
        put_block(json_append_object(pins), timeline, &timeline->blocks[summary->pins.blocks[i]]);
}

static void put_leak(json_object *object, const Timeline *timeline, const Leak *leak) {
    bool grows = leak->kind == LEAK_GROWS;
    put_name(object, "owner", leak->owner);
    json_put_number(object, "blocks", leak->blocks);
    json_put_number(object, "bytes", leak->bytes);
    json_put_text(object, "kind", grows ? "grows" : "lost_name");
    json_put_number(object, "typical_size", leak->typical_bytes);
    json_put_number(object, "line", timeline->script->calls[leak->call].line);
    put_real(object, "rate", grows ? leak->byte_rate : NAN, 3);
    json_put_text(object, "rate_per", grows ? leak_unit_name(leak->rate_unit) : NULL);
}

static void put_agreement(json_object *object, const Timeline *timeline) {
    json_put_number(object, "matched", timeline->agreement.matched);
    json_put_number(object, "of", timeline->agreement.compared);
    if (timeline->agreement.first_mismatch == NO_CALL) {
        put_null(object, "first_mismatch");
        return;
    }
    json_object *mismatch = put_call(json_put_object(object, "first_mismatch"), timeline,
                                     timeline->agreement.first_mismatch);
    json_put_address(mismatch, "logged",
                     timeline->script->calls[timeline->agreement.first_mismatch].address);
    json_put_address(mismatch, "model",
                     timeline_pointer(timeline, timeline->agreement.first_mismatch));
}

static void put_faults(json_object *heap, const Summary *summary) {
    const Timeline *timeline = summary->timeline;
    json_put_number(heap, "fault_count", summary->fault_count + (timeline->corrupt_header != 0));
    json_object *faults = json_put_array(heap, "faults");
    for_each (call, summary->faults) {
        json_object *fault = json_append_object(faults);
        json_put_text(fault, "kind", outcome_name(timeline->results[*call].outcome));
        json_put_address(fault, "address", timeline_pointer(timeline, *call));
        put_call(fault, timeline, *call);
    }
    if (!timeline->corrupt_header)
        return;
    json_object *fault = json_append_object(faults);
    json_put_text(fault, "kind", "corrupt_header");
    json_put_address(fault, "address", timeline->corrupt_header);
    if (report_suspect_block(timeline))
        put_block(json_put_object(fault, "suspect"), timeline, report_suspect_block(timeline));
    else
        put_null(fault, "suspect");
}

static void put_holdings(json_object *array, const Report *report, const Summary *summary) {
    for_each (holding, summary->holdings) {
        json_object *object = json_append_object(array);
        put_name(object, "owner", owners_name(&report->owners, holding->group));
        json_put_number(object, "blocks", holding->blocks);
        json_put_number(object, "bytes", holding->bytes);
    }
}

static void put_settings(json_object *object, const Timeline *timeline) {
    static const char *const origins[] = {"default", "inferred", "input", "config", "map", "flag"};
    UsedSetting *settings = report_settings(timeline);
    for_each (setting, settings) {
        json_object *entry = json_put_object(object, setting->name);
        json_put_text(entry, "value", setting->value.text);
        json_put_text(entry, "from", origins[setting->origin]);
    }
    arrfree(settings);
}

static void put_heap(json_object *heap, const Report *report, size_t panel) {
    const Summary *summary = &report->heaps[panel];
    const Timeline *timeline = summary->timeline;
    json_put_text(heap, "scheme", timeline->heap->scheme->name);
    json_put_text(heap, "panel", reel_panel_name(report->reel, panel).text);
    put_figures(heap, summary);
    if (timeline->first_failure != NO_CALL)
        put_failure(json_put_object(heap, "first_failure"), summary);
    else
        put_null(heap, "first_failure");
    json_object *leaks = json_put_array(heap, "leaks");
    for_each (leak, summary->leaks)
        put_leak(json_append_object(leaks), timeline, leak);
    if (timeline->script->facts.recorded && !timeline->recorded)
        put_agreement(json_put_object(heap, "agreement"), timeline);
    else
        put_null(heap, "agreement");
    if (summary->peak_call != NO_CALL)
        json_put_number(put_call(json_put_object(heap, "peak"), timeline, summary->peak_call),
                        "bytes", summary->end.peak_bytes);
    else
        put_null(heap, "peak");
    put_faults(heap, summary);
    json_put_number(heap, "outside", timeline->outside_blocks);
    json_put_number(heap, "unseen_frees", timeline->outcome_counts[OUTCOME_FREED_UNSEEN]);
    json_object_object_add(heap, "estimate", json_object_new_boolean(known_as_estimate(timeline)));
    put_holdings(json_put_array(heap, "held_by"), report, summary);
    put_settings(json_put_object(heap, "settings"), timeline);
}

static void put_log(json_object *object, const Script *script) {
    const LogFacts *log = &script->log;
    const Allocator *allocator = script->facts.recorded ? &script->facts.allocator : NULL;
    json_put_text(object, "format", log->format);
    json_put_number(object, "lines", log->line_count);
    json_put_number(object, "call_lines", log->call_line_count);
    json_put_number(object, "puzzling_lines", log->puzzling_line_count);
    json_put_number(object, "run", log->run);
    json_put_number(object, "runs", log->run_count);
    json_put_text(object, "sizes",
                  allocator && allocator->sizes == SIZES_BLOCK ? "block" : "requested");
}

void report_print_json(const Report *report) {
    json_object *root = json_object_new_object(), *heaps = json_put_array(root, "heaps");
    for (size_t i = 0; i < report->reel->panel_count; i++)
        put_heap(json_append_object(heaps), report, i);
    if (report->reel->script->kind == SCRIPT_LOG)
        put_log(json_put_object(root, "log"), report->reel->script);
    chip_story_put_overflows(root, report->reel);
    json_print(root);
}
