#include "draw/story/direction.h"

#include "base/arrays.h"
#include "base/bisect.h"
#include "base/text/utf8.h"

static const double START_HOLD_S = 1.0, STEP_HOLD_S = 1.3, TROUBLE_HOLD_S = 3.0, STAGE_HOLD_S = 1.5,
                    QUICK_HOLD_S = 0.16, LONG_RUN_HOLD_S = 0.4;
static const double VISIT_S = 0.2, PLACE_S = 0.6, FREE_S = 0.8, STAGE_S = 1.0;
static const double LEAD_IN_S = 0.8, THINK_S = 2.0;
enum { MOST_VISITS = 6 };

static const Direction opening = {.highlight = NO_CALL};

/* About 190 words, or 5 Chinese characters a second, and a moment to find the line. */
static double reading_s(const Story *story, TextId caption) {
    const char *at = script_text(story->reel->script, caption), *end = at + strlen(at);
    double seconds = caption ? 0.8 : 0;
    while (at < end)
        seconds += utf8_is_wide(utf8_next(&at, end)) ? 0.2 : 0.055;
    return seconds;
}

/* Calls have passed, and with them the question and, if they were seen, the caption's news. */
static Direction moved_to(Direction direction, uint32_t position) {
    if (position > direction.position) {
        direction.question = 0;
        direction.unread &= direction.pace == PACE_UNSEEN;
    }
    direction.position = position;
    return direction;
}

static Direction after_cue(Direction direction, const Cue *cue) {
    direction = moved_to(direction, cue->position);
    if (cue->kind == CUE_SAY || cue->kind == CUE_ASK) {
        direction.caption = cue->text;
        direction.unread = cue->kind == CUE_SAY;
    }
    if (cue->kind == CUE_ASK)
        direction.question = cue->text;
    if (cue->kind == CUE_PAUSE && !direction.question)
        direction.unread = false;
    if (cue->kind == CUE_HIGHLIGHT)
        direction.highlight = cue->value;
    if (cue->kind == CUE_PACE)
        direction.pace = cue->value;
    return direction;
}

static Direction before_cue(const Story *story, size_t cue) {
    return cue ? story->directions[cue - 1] : opening;
}

void direction_update(Story *story) {
    const Cue *cues = story->reel->script->cues;
    for (size_t i = arrlenu(story->directions); i < arrlenu(cues); i++) {
        Direction direction = after_cue(before_cue(story, i), &cues[i]);
        arrput(story->directions, direction);
    }
}

/* How many cues stand before this position. */
static size_t cues_before(const Story *story, uint32_t position) {
    size_t count = 0;
    LOWER_BOUND(count, arrlenu(story->directions), story->directions[count].position < position);
    return count;
}

/* The cues that come between a step and the next end here. */
static size_t cues_until_next(const Story *story, uint32_t step) {
    return step < reel_step_count(story->reel)
               ? cues_before(story, reel_position(story->reel, step + 1))
               : arrlenu(story->directions);
}

static Direction direction_of(const Story *story, uint32_t step) {
    if (step == 0) { /* The first caption also serves the empty heap. */
        Direction direction = opening;
        for (size_t i = 0, end = cues_until_next(story, 0); i < end && !direction.caption; i++)
            if (story->reel->script->cues[i].kind == CUE_SAY && !story->directions[i].question)
                direction.caption = story->directions[i].caption;
        return direction;
    }
    Direction direction = before_cue(story, cues_until_next(story, step - 1));
    bool just_given = direction.position >= reel_position(story->reel, step - 1);
    return just_given ? direction : moved_to(direction, reel_position(story->reel, step));
}

static Moment settled(uint32_t step, Direction direction) {
    return (Moment){step, 1, direction.caption, false, direction.highlight};
}

Moment story_still(const Story *story, uint32_t step) {
    if (step < reel_step_count(story->reel))
        return settled(step, direction_of(story, step));
    return settled(step, before_cue(story, arrlenu(story->directions)));
}

Moment story_before(const Story *story, uint32_t step) {
    Direction direction = direction_of(story, step);
    return (Moment){step, 0, direction.question ? direction.question : direction.caption,
                    direction.question != 0, direction.highlight};
}

static uint32_t search_visits(const Story *story, uint32_t call) {
    uint32_t visits = 1;
    for (size_t i = 0; i < story->reel->panel_count; i++)
        if (!story->reel->panels[i]->recorded)
            visits = MAX(visits, timeline_figures(story->reel->panels[i], call).hole_count);
    return MIN(visits, MOST_VISITS);
}

float story_search_share(const Story *story, uint32_t step, uint32_t *visits) {
    *visits = search_visits(story, story->reel->steps[step - 1]);
    return (float)(*visits * VISIT_S / (*visits * VISIT_S + PLACE_S));
}

static Shot plain_shot(const Story *story, uint32_t step, Direction direction) {
    Shot shot = {settled(step, direction), 0, START_HOLD_S};
    if (step == 0)
        return shot;
    uint32_t call = story->reel->steps[step - 1];
    CallKind kind = story->reel->script->calls[call].kind;
    bool trouble = false;
    for (size_t i = 0; i < story->reel->panel_count; i++) {
        Outcome outcome = story->reel->panels[i]->results[call].outcome;
        trouble |= outcome == OUTCOME_FAILED || outcome == OUTCOME_DOUBLE_FREE;
    }
    if (direction.pace != PACE_NORMAL) {
        shot.hold_s = QUICK_HOLD_S;
        return shot;
    }
    shot.move_s = kind == CALL_STAGE  ? STAGE_S
                  : kind == CALL_FREE ? FREE_S
                                      : search_visits(story, call) * VISIT_S + PLACE_S;
    shot.hold_s = trouble              ? TROUBLE_HOLD_S
                  : kind == CALL_STAGE ? STAGE_HOLD_S
                  : story->is_long     ? LONG_RUN_HOLD_S
                                       : STEP_HOLD_S;
    return shot;
}

static void add_step(const Story *story, uint32_t step, Shot **shots) {
    Direction direction = direction_of(story, step);
    if (direction.pace == PACE_UNSEEN && step < reel_step_count(story->reel))
        return;
    Shot shot = plain_shot(story, step, direction);
    double unread_s = direction.unread ? reading_s(story, direction.caption) : 0;
    if (direction.question) {
        arrput(*shots, ((Shot){story_before(story, step), 0,
                               reading_s(story, direction.question) + THINK_S}));
        shot.hold_s = MAX(shot.hold_s, unread_s);
    } else if (direction.unread) { /* Read first, then watch. */
        double lead_in_s = MAX(unread_s - shot.move_s - shot.hold_s, LEAD_IN_S);
        arrput(*shots, ((Shot){story_before(story, step), 0, lead_in_s}));
    }
    arrput(*shots, shot);
}

static void add_hold(const Story *story, uint32_t step, Direction direction, double seconds,
                     Shot **shots) {
    if (direction.unread)
        seconds = MAX(seconds, reading_s(story, direction.caption));
    Shot shot = {settled(step, direction), 0, seconds};
    shot.moment.asks = direction.question && direction.question == direction.caption;
    if (direction.pace != PACE_UNSEEN)
        arrput(*shots, shot);
}

/* Pauses, and captions that the next step will not carry, are shown over this step's picture. */
static void add_interlude(const Story *story, uint32_t step, Shot **shots) {
    const Cue *cues = story->reel->script->cues;
    size_t first = cues_before(story, reel_position(story->reel, step));
    size_t end = cues_until_next(story, step);
    for (size_t i = first; i < end; i++) {
        Direction so_far = moved_to(before_cue(story, i), cues[i].position);
        if (cues[i].kind == CUE_PAUSE) {
            if (so_far.question) { /* More time to think must not give the answer away. */
                so_far.caption = so_far.question;
                so_far.unread = false;
            }
            add_hold(story, step, so_far, cues[i].value / 1000.0, shots);
        } else if (so_far.unread && (cues[i].kind == CUE_SAY || cues[i].kind == CUE_ASK)) {
            add_hold(story, step, so_far, 0, shots);
        }
    }
    if (step == reel_step_count(story->reel) && first < end && cues[end - 1].kind != CUE_PAUSE)
        add_hold(story, step, story->directions[end - 1], QUICK_HOLD_S, shots);
}

void story_shots(const Story *story, uint32_t step, Shot **shots) {
    add_step(story, step, shots);
    add_interlude(story, step, shots);
}
