#include "log/infer/lost_lines.h"

#include "log/infer/heap_extent.h"
#include "replay/panels.h"
#include "replay/snapshot.h"
#include "schemes/recorded.h"

static bool is_doubted(const Timeline *panel) {
    return !panel->recorded && (panel->first_mismatch != NO_CALL || panel->first_gap != NO_CALL);
}

static Timeline *find_witness(Reel *reel) {
    bool needed = false;
    for (size_t i = 0; i < reel->panel_count; i++) {
        if (reel->panels[i]->recorded)
            return reel->panels[i];
        needed |= is_doubted(reel->panels[i]);
    }
    if (!needed || !reel->script->survey)
        return NULL;
    PanelPlan plan = panels_plan_recorded(reel->script);
    if (reel->witness && !heap_config_equals(&reel->witness->config, &plan.config)) {
        timeline_destroy(reel->witness);
        reel->witness = NULL;
    }
    Error ignored; /* Settings that only suit the what-if leave it without a witness. */
    if (!reel->witness)
        reel->witness = timeline_create_recorded(reel->script, &plan.config, plan.sized, &ignored);
    if (reel->witness)
        timeline_extend(reel->witness);
    return reel->witness;
}

static bool has_own_rules(const Timeline *panel, const Timeline *witness) {
    const Verdict *verdict = &panel->script->survey->verdict;
    return verdict->scheme_shown && panel->heap->scheme == schemes[verdict->scheme] &&
           heap_config_equals(&panel->config, &witness->config);
}

static bool was_used_before(const Snapshot *before, const Timeline *timeline, uint32_t call) {
    uint32_t block = timeline->results[call].block;
    if (block == NO_BLOCK)
        return false;
    const Placement *place = &timeline->blocks[block].place;
    return !recorded_is_unseen(before->heap, place->address + place->size_bytes - 1);
}

/* The log's own scheme, in the same state, would choose the same hole: so the one that it passed
 * over was not free. A wrong heap size proves nothing, and can only show in the untouched tail,
 * which best fit weighs against every hole, or once the heap has been full. */
static bool passes_over_a_hole(const Timeline *panel, const Timeline *witness) {
    uint32_t call = panel->first_mismatch;
    if (!has_own_rules(panel, witness) || witness->outside_blocks || witness->first_failure < call)
        return false;
    Snapshot before = {0};
    snapshot_seek(&before, witness, call);
    bool passes =
        was_used_before(&before, panel, call) &&
        (panel->heap->scheme->order == ORDER_BY_ADDRESS || was_used_before(&before, witness, call));
    snapshot_destroy(&before);
    return passes;
}

void witness_consult(Reel *reel) {
    Timeline *witness = find_witness(reel);
    for (size_t i = 0; witness && i < reel->panel_count; i++) {
        Timeline *panel = reel->panels[i];
        if (panel->first_mismatch == NO_CALL || panel->mismatch_judged)
            continue;
        panel->mismatch_judged = true;
        if (passes_over_a_hole(panel, witness))
            timeline_lose_line(witness, panel->first_mismatch, panel->first_mismatch);
    }
    for (size_t i = 0; i < reel->panel_count; i++) {
        Timeline *panel = reel->panels[i];
        panel->witness = is_doubted(panel) ? witness : NULL;
        if (panel->witness)
            timeline_lose_line(panel, witness->first_gap, witness->whole_until);
    }
}
