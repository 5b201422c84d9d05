/* step.c: the moment that `report --step` names. */
#include "base/arrays.h"
#include "base/bisect.h"
#include "chip/chip.h"
#include "cli/report/report.h"

static const Cue *find_mark(const Script *script, const char *name) {
    for_each (cue, script->cues)
        if (cue->kind == CUE_MARK && strcmp(script_text(script, cue->text), name) == 0)
            return cue;
    return NULL;
}

/* A panel without a failure is shown where the first of the others fails. */
static bool find_failure(const Reel *reel, size_t panel, uint32_t *position, Error *error) {
    uint32_t call = reel->panels[panel]->first_failure;
    for (size_t i = 0; i < reel->panel_count && reel->panels[panel]->first_failure == NO_CALL; i++)
        call = MIN(call, reel->panels[i]->first_failure);
    *position = call + 1;
    return call != NO_CALL || error_usage(error, "--step failure: no request fails in this run");
}

static bool find_peak(const Timeline *timeline, uint32_t *position, Error *error) {
    uint32_t call = summary_find_peak(timeline);
    *position = call == NO_CALL ? 0 : call + 1;
    return timeline->script->facts.first_gap == NO_CALL ||
           error_usage(
               error, "--step peak: the log starts late or has lost lines, so its peak is unknown");
}

/* Steps are counted as `heapreel log` does: by each panel, or with a chip's stages. */
static bool find_numbered(const Reel *reel, size_t panel, uint64_t step, uint32_t *position,
                          Error *error) {
    bool has_stages = chip_is_described(reel->script);
    uint32_t most = has_stages ? reel_step_count(reel) : 0;
    for (size_t i = 0; i < reel->panel_count; i++)
        most = MAX(most, timeline_end(reel->panels[i]) -
                             reel->panels[i]->outcome_counts[OUTCOME_SKIPPED]);
    if (step > most)
        return error_usage(error, "--step %s is past the last step, which is %u",
                           format_count(step).text, most);
    const Timeline *timeline = reel->panels[panel];
    size_t call = 0;
    LOWER_BOUND(call, timeline_end(timeline),
                timeline_step_number(timeline, (uint32_t)call) < step);
    *position = has_stages || !step ? reel_position(reel, (uint32_t)step)
                                    : MIN((uint32_t)call + 1, timeline_end(timeline));
    return true;
}

bool report_find_step(const Reel *reel, size_t panel, const char *step, uint32_t *position,
                      Error *error) {
    if (reel->script->kind == SCRIPT_DUMP)
        return error_usage(error, "--step cannot apply: a dump shows only one moment");
    const Cue *mark = find_mark(reel->script, step);
    if (mark) {
        *position = mark->position;
        return true;
    }
    if (strcasecmp(step, "failure") == 0)
        return find_failure(reel, panel, position, error);
    if (strcasecmp(step, "peak") == 0)
        return find_peak(reel->panels[panel], position, error);
    if (*step && !step[strspn(step, "0123456789")])
        return find_numbered(reel, panel, strtoull(step, NULL, 10), position, error);
    error_usage(error, "--step \"%s\" is no step of this input", step);
    return error_hint(error, "give a step's number, failure, peak or the name of a mark");
}
