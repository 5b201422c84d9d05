#include "analysis/summary.h"

#include "base/arrays.h"
#include "base/bisect.h"

static void count_calls(Summary *summary) {
    const Timeline *timeline = summary->timeline;
    const uint32_t *counts = timeline->outcome_counts;
    bool has_calls = timeline->script->kind != SCRIPT_DUMP;
    summary->steps = timeline_end(timeline) - counts[OUTCOME_SKIPPED];
    summary->allocations = has_calls ? counts[OUTCOME_ALLOCATED] : UNKNOWN;
    summary->frees = has_calls ? counts[OUTCOME_FREED] : UNKNOWN;
    summary->failures = has_calls ? counts[OUTCOME_FAILED] : UNKNOWN;
    summary->fault_count =
        counts[OUTCOME_DOUBLE_FREE] + counts[OUTCOME_NEVER_FREES] + counts[OUTCOME_WILD_FREE];
    size_t listed = MIN(summary->fault_count, MAX_LISTED_FAULTS);
    for (uint32_t call = 0; arrlenu(summary->faults) < listed; call++)
        if (outcome_is_fault(timeline->results[call].outcome))
            arrput(summary->faults, call);
}

static void count_bytes(Summary *summary, const Snapshot *end) {
    const Timeline *timeline = summary->timeline;
    uint64_t *bytes = summary->bytes;
    memcpy(bytes, end->totals, sizeof summary->bytes);
    if (!timeline->knows_requests || !timeline->knows_headers) {
        bytes[SPAN_DATA] += bytes[SPAN_GAP] + bytes[SPAN_SPARE];
        bytes[SPAN_GAP] = bytes[SPAN_SPARE] = UNKNOWN;
    }
    if (!timeline->knows_headers)
        bytes[SPAN_HEADER] = UNKNOWN;
    if (!timeline_knows_free(timeline, end->position)) {
        bytes[SPAN_UNKNOWN] += bytes[SPAN_FREE] + bytes[SPAN_UNUSABLE];
        bytes[SPAN_FREE] = bytes[SPAN_UNUSABLE] = UNKNOWN;
    }
    summary->size_bytes = timeline->knows_size ? heap_config_bytes(&timeline->config) : UNKNOWN;
    if (!timeline->knows_size)
        bytes[SPAN_UNKNOWN] = UNKNOWN;
    summary->live_blocks = arrlenu(end->live);
}

static void count_holes(Summary *summary) {
    const Timeline *timeline = summary->timeline;
    uint32_t end = timeline_end(timeline);
    HeapFigures last = timeline_figures(timeline, end);
    bool known = timeline_knows_free(timeline, end),
         is_dump = timeline->script->kind == SCRIPT_DUMP;
    summary->min_free_bytes = known && !is_dump ? last.min_free_bytes : UNKNOWN;
    summary->largest_bytes = known ? last.largest_bytes : UNKNOWN;
    summary->hole_count = known ? last.hole_count : UNKNOWN;

    uint64_t peak_bytes = timeline_figures(timeline, 0).free_bytes - last.min_free_bytes;
    size_t call = 0;
    LOWER_BOUND(call, end, timeline->results[call].figures.min_free_bytes > last.min_free_bytes);
    bool has_peak = !is_dump && timeline->first_gap == NO_CALL;
    summary->peak_bytes = has_peak ? peak_bytes : UNKNOWN;
    summary->peak_call = has_peak && peak_bytes ? (uint32_t)call : NO_CALL;
}

static void study_failure(Summary *summary, Snapshot *snapshot) {
    const Timeline *timeline = summary->timeline;
    summary->failure = failure_explain(timeline, timeline->first_failure);
    if (summary->failure.cause != CAUSE_FRAGMENTATION)
        return;
    snapshot_seek(snapshot, timeline, timeline->first_failure);
    summary->pins = failure_pins(snapshot, summary->failure.needed_bytes);
}

Summary summary_create(const Timeline *timeline, const Owners *owners) {
    Summary summary = {timeline, .leaks = leaks_find(timeline, owners)};
    Snapshot snapshot = {0};
    snapshot_seek(&snapshot, timeline, timeline_end(timeline));
    count_calls(&summary);
    count_bytes(&summary, &snapshot);
    count_holes(&summary);
    summary.holdings = owners_holdings(owners, timeline, &snapshot);
    if (timeline->first_failure != NO_CALL)
        study_failure(&summary, &snapshot);
    snapshot_destroy(&snapshot);
    return summary;
}

void summary_destroy(Summary *summary) {

    arrfree(summary->faults);
    arrfree(summary->leaks);
    arrfree(summary->holdings);
}

bool summary_has_trouble(const Summary *summary) {
    return summary->timeline->first_failure != NO_CALL || summary->fault_count ||
           summary->timeline->corrupt_header || summary->leaks;
}
