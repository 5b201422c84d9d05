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

static uint32_t find_peak(const Timeline *timeline) {
    uint32_t end = timeline_end(timeline);
    uint32_t least_bytes = timeline_figures(timeline, end).min_free_bytes;
    size_t call = 0;
    LOWER_BOUND(call, end, timeline->results[call].figures.min_free_bytes > least_bytes);
    return (uint32_t)call;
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
    snapshot_known_totals(&snapshot, timeline, summary.bytes);
    summary.live_blocks = arrlenu(snapshot.live);
    summary.end = known_heap(timeline, timeline_end(timeline));
    bool has_peak = summary.end.peak_bytes && summary.end.peak_bytes != UNKNOWN;
    summary.peak_call = has_peak ? find_peak(timeline) : NO_CALL;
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
