#include "replay/notes.h"

#include "base/arrays.h"
#include "log/infer/heap_extent.h"

static void note_sizes(Script *script) {
    const Verdict *verdict = &script->survey->verdict;
    if (settings_given(&script->settings, SETTING_SIZES) || !script->log.from_freertos)
        return;
    if (verdict->sizes_shown)
        script_note(script, "the addresses show that the log's sizes are %s",
                    verdict->sizes == SIZES_BLOCK ? "block sizes, which include header and rounding"
                                                  : "requests");
    else
        script_note(script,
                    "the addresses do not show what the log's sizes are, so they are taken as "
                    "requests; if they come from traceMALLOC, add --sizes block");
}

/* The reader speaks of the gaps that it found itself. */
static void note_gap(Script *script, const Timeline *panel) {
    if (panel->first_gap == NO_CALL || script->log.first_gap != NO_CALL)
        return;
    script_note(script,
                "line %u cannot follow from the lines before it: the log starts late or has lost "
                "lines%s, so free bytes are unknown",
                script->calls[panel->first_gap].line,
                settings_given(&script->settings, SETTING_BASE) ? " (or the base is wrong)" : "");
}

static void note_panel(Script *script, const Timeline *panel) {
    if (panel->outside_blocks)
        script_note(script, "%s of the log's blocks %s outside the heap and %s counted apart",
                    format_count(panel->outside_blocks).text,
                    panel->outside_blocks == 1 ? "lies" : "lie",
                    panel->outside_blocks == 1 ? "is" : "are");
    if (panel->overruns)
        script_note(script, "a block of the log crosses the end of the given heap, so the real "
                            "heap was larger or lay elsewhere");
    if (timeline_is_estimate(panel) && panel->first_gap == NO_CALL)
        script_note(script,
                    "%s is an estimate: the log has block sizes, and each is replayed as the "
                    "largest request that gives it",
                    panel->heap->scheme->name);
    if (panel->recorded && panel->knows_size && !panel->knows_headers)
        script_note(script,
                    "the blocks do not lie as heap_1, heap_2, heap_4 or heap_5 would put them, "
                    "so as recorded their overhead and the free bytes are unknown");
    const Verdict *verdict = &script->survey->verdict;
    if (panel->recorded && timeline_knows_free(panel, timeline_end(panel)) &&
        !verdict->scheme_shown && panel->outcome_counts[OUTCOME_FREED])
        script_note(script,
                    "the addresses do not show which scheme wrote the log, so its holes are "
                    "counted as %s would; --scheme names another",
                    schemes[verdict->scheme]->name);
    note_gap(script, panel);
}

void notes_add(const Reel *reel) {
    if (!reel->script->survey)
        return;
    note_sizes(reel->script);
    for (size_t i = 0; i < reel->panel_count; i++)
        note_panel(reel->script, reel->panels[i]);
}
