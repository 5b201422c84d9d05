/* text.c: the report for people. What went wrong comes first, then the figures. */
#include "analysis/explain/explain.h"
#include "base/arrays.h"
#include "base/text/utf8.h"
#include "cli/print/chip_story.h"
#include "cli/report/report.h"

#include <math.h>

enum { LISTED_LEAKS = 10, LISTED_FAULTS = 5, LISTED_HOLDERS = 8 };

#define say(...) utf8_print(stdout, __VA_ARGS__)
#define BYTES(count) format_bytes(count).text
#define COUNT(count) format_count(count).text
#define ADDRESS(address) format_address(address).text

static Phrase counted(uint64_t count, const char *noun) {
    return format_phrase("%s %s%s", COUNT(count), noun, format_plural(count));
}

/* "line 3325, step 2,918, tick 65182" */
static Phrase whereabouts(const Timeline *timeline, uint32_t index) {
    const Call *call = &timeline->script->calls[index];
    Phrase place =
        format_phrase("line %u, step %u", call->line, timeline_step_number(timeline, index));
    if (!isnan(call->time))
        format_append(place.text, sizeof place,
                      timeline->script->log.time_in_seconds ? ", at %.15g s" : ", tick %.15g",
                      call->time);
    return place;
}

static void say_more(size_t count, size_t listed) {
    if (count > listed)
        say("  ... and %s more.\n", COUNT(count - listed));
}

static void print_leaks(const Summary *summary) {
    const Timeline *timeline = summary->timeline;
    size_t count = arrlenu(summary->leaks);
    double byte_rate = 0;
    say("\n%s\n", count > 1 ? "Leak suspects" : "Leak suspect");
    for (const Leak *leak = summary->leaks; leak < summary->leaks + MIN(count, LISTED_LEAKS);
         leak++) {
        say("  %s\n  %s allocated on line %u.\n", leak_describe(leak).text,
            leak->blocks == 1 ? "It was" : "One was", timeline->script->calls[leak->call].line);
        byte_rate += leak->byte_rate;
    }
    say_more(count, LISTED_LEAKS);
    uint64_t free_bytes = summary->bytes[SPAN_FREE];
    if (byte_rate > 0 && free_bytes != UNKNOWN && timeline->first_failure == NO_CALL)
        say("  At that rate the %s that are free last about %s more %ss.\n", BYTES(free_bytes),
            COUNT(leak_roughly((double)free_bytes / byte_rate)),
            leak_unit_name(arrlast(summary->leaks).rate_unit));
}

static void print_pins(const Summary *summary) {
    const Timeline *timeline = summary->timeline;
    const Pins *pins = &summary->pins;
    say("  The largest hole is %s short.\n", BYTES(summary->failure.short_bytes));
    if (!pins->size_bytes)
        return;
    if (!pins->block_count) {
        say("  %s lie side by side at %s and add up to %s, but they are never merged.\n",
            counted(pins->hole_count, "hole").text, ADDRESS(pins->address),
            BYTES(pins->size_bytes));
        return;
    }
    say("  It would fit in the %s at %s, but %s in the way:\n", BYTES(pins->size_bytes),
        ADDRESS(pins->address),
        pins->block_count == 1 ? "one block is"
                               : format_phrase("%s blocks are", COUNT(pins->block_count)).text);
    for (uint32_t i = 0; i < MIN(pins->block_count, MAX_PINS); i++) {
        const Block *block = &timeline->blocks[pins->blocks[i]];
        const char *name = explain_block_name(timeline, pins->blocks[i]);
        say("    %s  %10s  %s%sfrom line %u\n", ADDRESS(placement_pointer(&block->place)),
            BYTES(block->place.size_bytes), name, *name ? ", " : "",
            timeline->script->calls[block->call].line);
    }
    say_more(pins->block_count, MAX_PINS);
}

/* What the user could add to learn the cause. */
static void print_missing_facts(const Summary *summary) {
    const Timeline *timeline = summary->timeline;
    const Failure *failure = &summary->failure;
    if (timeline->script->calls[timeline->first_failure].flags & CALL_SIZE_UNKNOWN)
        say("  Give the size that was wanted with --failed-size BYTES.\n");
    if (!known_size(timeline) && known_headers(timeline))
        say("  Give the heap's size with --heap, --region, --config or --map.\n");
    if (failure->needed_bytes != UNKNOWN && failure->free_bytes != UNKNOWN)
        say("  It would have fitted, so the real heap was smaller than the one given.\n");
}

static void print_failure(const Summary *summary) {
    const Timeline *timeline = summary->timeline;
    const Failure *failure = &summary->failure;
    const Script *script = timeline->script;
    const Call *call = &script->calls[timeline->first_failure];
    say("\n%s: %s\n  %s: ",
        summary->failures > 1 ? format_phrase("First of %s failures", COUNT(summary->failures)).text
                              : "Failure",
        failure->cause ? cause_name(failure->cause) : "cause unknown",
        whereabouts(timeline, timeline->first_failure).text);
    TextId who = call->name ? call->name : call->owner;
    say("the request%s%s", who ? (call->name ? " for " : " by ") : "", script_text(script, who));
    if (failure->requested_bytes != UNKNOWN)
        say(" (%s)", BYTES(failure->requested_bytes));
    say(" returned NULL.\n");
    if (call->statement)
        say("    %s\n", script_text(script, call->statement));
    say("  %s\n", explain_call(timeline, timeline->first_failure, NULL, LANGUAGE_EN).sentence.text);
    if (failure->cause == CAUSE_FRAGMENTATION)
        print_pins(summary);
    else if (failure->cause == CAUSE_UNKNOWN)
        print_missing_facts(summary);
}

static void print_faults(const Summary *summary) {
    const Timeline *timeline = summary->timeline;
    Snapshot after = {0};
    say("\n%s\n", summary->fault_count > 1 ? counted(summary->fault_count, "fault").text : "Fault");
    for (size_t i = 0; i < MIN(summary->fault_count, LISTED_FAULTS); i++) {
        uint32_t call = summary->faults[i];
        snapshot_seek(&after, timeline, call + 1);
        Explanation explanation = explain_call(timeline, call, &after, LANGUAGE_EN);
        say("  %s: %s. %s\n", whereabouts(timeline, call).text, explanation.headline.text,
            explanation.sentence.text);
    }
    say_more(summary->fault_count, LISTED_FAULTS);
    if (timeline->outcome_counts[OUTCOME_DOUBLE_FREE] && timeline->script->facts.recorded &&
        timeline->script->log.from_freertos)
        say("  A log that lost the line of an allocation between two frees would look the same.\n");
    snapshot_destroy(&after);
}

static void print_corruption(const Timeline *timeline) {
    const Block *suspect = report_suspect_block(timeline);
    say("\nCorrupt header at %s\n", ADDRESS(timeline->corrupt_header));
    if (suspect)
        say("  The suspect is the block before it: %s at %s, whose owner was given the pointer "
            "%s.\n",
            BYTES(suspect->place.size_bytes), ADDRESS(suspect->place.address),
            ADDRESS(placement_pointer(&suspect->place)));
    else
        say("  The block before it is free: suspect a write through a pointer that was freed.\n");
    say("  The rest of the heap cannot be read.\n");
}

static void print_trouble(const Summary *summary) {
    const Timeline *timeline = summary->timeline;
    if (summary->leaks)
        print_leaks(summary);
    if (timeline->first_failure != NO_CALL)
        print_failure(summary);
    if (summary->fault_count)
        print_faults(summary);
    if (timeline->corrupt_header)
        print_corruption(timeline);
    if (!summary_has_trouble(summary))
        say("\n%s\n", timeline->script->kind == SCRIPT_DUMP
                          ? "Every header is sound."
                          : "No request failed, and nothing seems to leak.");
}

static void print_bytes(const Summary *summary) {
    static const char *const kinds[SPAN_KIND_COUNT][2] = {
        {"data", "what was asked for"},
        {"headers", "one before each block"},
        {"gaps", "rounding up to the alignment"},
        {"spare", "in blocks, beyond what they need"},
        {"free", ""},
        {"unusable", "end markers and skipped bytes"},
        {"unknown", "the input does not tell"}};
    const Timeline *timeline = summary->timeline;
    say("\nWhere the heap went, at the end\n");
    for (SpanKind kind = 0; kind < SPAN_KIND_COUNT; kind++) {
        uint64_t bytes = summary->bytes[kind];
        if (bytes == UNKNOWN || (kind == SPAN_UNKNOWN && !bytes))
            continue;
        Phrase remark = format_phrase("%s", kinds[kind][1]);
        if (kind == SPAN_DATA)
            remark = format_phrase("in %s%s", counted(summary->live_blocks, "block").text,
                                   known_requests(timeline) ? "" : ", with their gaps and spare");
        if (kind == SPAN_FREE)
            remark = format_phrase("in %s, the largest %s",
                                   counted(summary->end.hole_count, "hole").text,
                                   BYTES(summary->end.largest_bytes));
        say("  %-9s %14s", kinds[kind][0], BYTES(bytes));
        if (summary->end.size_bytes != UNKNOWN)
            say(" %5.1f%%", 100.0 * (double)bytes / (double)summary->end.size_bytes);
        say("  %s\n", remark.text);
    }
    if (!known_size(timeline))
        say("  The log does not tell the heap's size, so free bytes are unknown.\n");
    else if (timeline->script->facts.first_gap != NO_CALL)
        say("  The log starts late or has lost lines, so free bytes are unknown.\n");
}

static void print_holders(const Report *report, const Summary *summary) {
    size_t count = arrlenu(summary->holdings);
    if (!count || (count == 1 && summary->holdings->group == GROUP_NOBODY))
        return;
    say("\nHeld by\n");
    for (const Holding *holding = summary->holdings;
         holding < summary->holdings + MIN(count, LISTED_HOLDERS); holding++)
        say("  %12s in %-14s %s\n", BYTES(holding->bytes), counted(holding->blocks, "block").text,
            holding->group == GROUP_NOBODY ? "(no owner)"
                                           : owners_name(&report->owners, holding->group));
    say_more(count, LISTED_HOLDERS);
}

static void print_agreement(const Timeline *timeline) {
    uint32_t call = timeline->agreement.first_mismatch;
    if (call == NO_CALL) {
        say("  The model agrees with the log on all %s addresses.\n",
            COUNT(timeline->agreement.compared));
        return;
    }
    uint64_t pointer = timeline_pointer(timeline, call);
    say("  The model agrees with the log on %s of %s addresses. They first differ at %s: the log "
        "has %s, the model %s.\n",
        COUNT(timeline->agreement.matched), COUNT(timeline->agreement.compared),
        whereabouts(timeline, call).text, ADDRESS(timeline->script->calls[call].address),
        pointer ? ADDRESS(pointer) : "fails");
    if (known_as_estimate(timeline))
        say("  These figures are an estimate: each block size is replayed as the largest request "
            "that gives it.\n");
}

static void print_likeness(const Timeline *timeline, const Allocator *allocator) {
    const char *name = schemes[allocator->scheme]->name;
    if (allocator->scheme_shown)
        say("  The blocks lie as %s would put them.\n", name);
    else if (allocator->modelled && known_size(timeline))
        say("  The addresses do not single out a scheme, so the holes are counted as %s would.\n",
            name);
}

static void print_run(const Summary *summary) {
    const Timeline *timeline = summary->timeline;
    const Facts *facts = &timeline->script->facts;
    say("\nThe run\n  %s: %s, %s, %s.\n", counted(summary->steps, "step").text,
        counted(summary->allocations, "allocation").text, counted(summary->frees, "free").text,
        counted(summary->failures, "failure").text);
    if (summary->peak_call != NO_CALL) {
        say("  The peak was %s in blocks, at %s", BYTES(summary->end.peak_bytes),
            whereabouts(timeline, summary->peak_call).text);
        say(summary->end.min_free_bytes == UNKNOWN ? ".\n" : ", which left %s free.\n",
            BYTES(summary->end.min_free_bytes));
    }
    if (timeline->outside_blocks)
        say("  Counted apart: %s outside this heap.\n",
            counted(timeline->outside_blocks, "block").text);
    if (timeline->outcome_counts[OUTCOME_FREED_UNSEEN])
        say("  Counted apart: %s of blocks that the log never showed.\n",
            counted(timeline->outcome_counts[OUTCOME_FREED_UNSEEN], "free").text);
    if (facts->recorded && !timeline->recorded)
        print_agreement(timeline);
    if (timeline->recorded && facts->first_gap == NO_CALL)
        print_likeness(timeline, &facts->allocator);
    if (facts->recorded)
        say("  The log's sizes are %s.\n", known_requests(timeline)
                                               ? "read as requests"
                                               : "read as block sizes, with header and rounding");
}

static void print_settings(const Timeline *timeline) {
    static const char *const origins[] = {"Default",       "Inferred",   "From the input",
                                          "From --config", "From --map", "Given"};
    UsedSetting *settings = report_settings(timeline);
    say("\nSettings\n");
    for (Origin origin = COUNT_OF(origins); origin-- > 0;) {
        bool any = false;
        for_each (setting, settings) {
            if (setting->origin != origin)
                continue;
            say(any ? ", " : "  %s: ", origins[origin]);
            say("%s %s", setting->name, setting->value.text);
            any = true;
        }
        say("%s", any ? "\n" : "");
    }
    arrfree(settings);
}

void report_print_text(const Report *report) {
    const Script *script = report->reel->script;
    for (size_t i = 0; i < report->reel->panel_count; i++) {
        const Summary *summary = &report->heaps[i];
        say("%s== %s: %s", i ? "\n" : "", script->file, reel_panel_name(report->reel, i).text);
        if (summary->end.size_bytes != UNKNOWN)
            say(", %s", BYTES(summary->end.size_bytes));
        say("%s ==\n", known_as_estimate(summary->timeline) ? " (estimate)" : "");
        print_trouble(summary);
        print_bytes(summary);
        print_holders(report, summary);
        if (script->kind != SCRIPT_DUMP)
            print_run(summary);
        print_settings(summary->timeline);
    }
    chip_story_print_overflows(report->reel);
}
