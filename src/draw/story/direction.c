#include "draw/story/direction.h"

#include "base/arrays.h"
#include "base/bisect.h"
#include "base/text/utf8.h"
#include "draw/story/acts.h"

static const double START_HOLD_S = 0.7, STEP_HOLD_S = 1.3, TROUBLE_HOLD_S = 3.0, STAGE_HOLD_S = 1.5,
                    QUICK_HOLD_S = 0.16, LONG_RUN_HOLD_S = 0.4;
static const double VISIT_S = 0.2, PLACE_S = 0.6, FREE_S = 0.8, STAGE_S = 1.0;
static const double LEAD_IN_S = 0.6, THINK_S = 1.2;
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
        direction.caption = direction.caption == direction.question ? 0 : direction.caption;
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

Direction direction_of(const Story *story, uint32_t step) {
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
    Direction last = before_cue(story, arrlenu(story->directions));
    bool is_closing =
        step == reel_step_count(story->reel) && last.position >= reel_position(story->reel, step);
    return settled(step, is_closing ? last : direction_of(story, step));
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

bool story_is_trouble(const Story *story, uint32_t step) {
    uint32_t call = story->reel->steps[step - 1];
    for (size_t i = 0; i < story->reel->panel_count; i++) {
        Outcome outcome = story->reel->panels[i]->results[call].outcome;
        if (outcome == OUTCOME_FAILED || outcome_is_fault(outcome))
            return true;
    }
    return false;
}

bool moment_equals(Moment a, Moment b) {
    return a.step == b.step && a.progress == b.progress && a.caption == b.caption &&
           a.asks == b.asks && a.highlight == b.highlight && a.beat == b.beat;
}

static Shot plain_shot(const Story *story, uint32_t step, Direction direction) {
    Shot shot = {settled(step, direction), 0, START_HOLD_S};
    if (step == 0)
        return shot;
    uint32_t call = story->reel->steps[step - 1];
    CallKind kind = story->reel->script->calls[call].kind;
    if (story->view == VIEW_STRIP) {
        acts_time_shot(story, &shot);
    } else if (direction.pace != PACE_NORMAL) {
        shot.hold_s = QUICK_HOLD_S;
    } else {
        shot.move_s = kind == CALL_STAGE  ? STAGE_S
                      : kind == CALL_FREE ? FREE_S
                                          : search_visits(story, call) * VISIT_S + PLACE_S;
        shot.hold_s = story_is_trouble(story, step) ? TROUBLE_HOLD_S
                      : kind == CALL_STAGE          ? STAGE_HOLD_S
                      : story->is_long              ? LONG_RUN_HOLD_S
                                                    : STEP_HOLD_S;
    }
    return shot;
}

/* Whether new words come between a step and the next, or there is no next. */
static bool ends_caption(const Story *story, uint32_t step) {
    if (step == reel_step_count(story->reel))
        return true;
    const Cue *cues = story->reel->script->cues;
    size_t end = cues_until_next(story, step);
    for (size_t i = cues_before(story, reel_position(story->reel, step)); i < end; i++)
        if (cues[i].kind == CUE_SAY || cues[i].kind == CUE_ASK)
            return true;
    return false;
}

/* How long the steps from this one on keep its caption on screen, as far as that matters. */
static double carried_s(const Story *story, uint32_t first) {
    enum { MOST_STEPS = 40 };
    double seconds = 0;
    for (uint32_t step = first; step < first + MOST_STEPS; step++) {
        Direction direction = direction_of(story, step);
        Shot shot = plain_shot(story, step, direction);
        seconds += direction.pace == PACE_UNSEEN ? 0 : shot.move_s + shot.hold_s;
        if (ends_caption(story, step))
            break;
    }
    return seconds;
}

static bool is_stop(const Story *story, uint32_t step, Direction direction) {
    return direction.pace != PACE_QUICK || direction.question || story_is_trouble(story, step) ||
           ends_caption(story, step) || direction_of(story, step + 1).pace != PACE_QUICK;
}

/* Adds a shot with what leads up to it: a question, or time to read a new caption. */
static void add_introduced(const Story *story, Shot shot, Direction direction, double shown_s,
                           Shot **shots) {
    Moment before = shot.moment;
    before.progress = 0;
    double unread_s = direction.unread ? reading_s(story, direction.caption) : 0;
    if (direction.question) {
        before.caption = direction.question;
        before.asks = true;
        arrput(*shots, ((Shot){before, 0, reading_s(story, direction.question) + THINK_S, true}));
        shot.hold_s += MAX(unread_s - shown_s, 0);
    } else if (direction.unread) {
        arrput(*shots, ((Shot){before, 0, MAX(unread_s - shown_s, LEAD_IN_S)}));
    }
    arrput(*shots, shot);
}

static void add_step(const Story *story, uint32_t step, Shot **shots) {
    Direction direction = direction_of(story, step);
    if (direction.pace == PACE_UNSEEN && step < reel_step_count(story->reel))
        return;
    Shot shot = plain_shot(story, step, direction);
    shot.is_stop = is_stop(story, step, direction);
    add_introduced(story, shot, direction, direction.unread ? carried_s(story, step) : 0, shots);
}

static void add_hold(const Story *story, uint32_t step, Direction direction, double seconds,
                     Shot **shots) {
    if (direction.pace == PACE_UNSEEN)
        return;
    if (direction.unread)
        seconds = MAX(seconds, reading_s(story, direction.caption));
    Moment moment = settled(step, direction);
    /* More time to think must not give the answer away. The question's own stop is to come. */
    moment.asks = direction.question && direction.question == direction.caption;
    bool is_asked_later = moment.asks && step < reel_step_count(story->reel);
    if (arrlen(*shots) && moment_equals(arrlast(*shots).moment, moment))
        arrlast(*shots).hold_s += seconds;
    else
        arrput(*shots, ((Shot){moment, 0, seconds, !is_asked_later}));
}

/* Pauses, and captions that the next step will not carry, are shown over this step's picture. */
static void add_interlude(const Story *story, uint32_t step, Shot **shots) {
    const Cue *cues = story->reel->script->cues;
    size_t first = cues_before(story, reel_position(story->reel, step));
    size_t end = cues_until_next(story, step);
    for (size_t i = first; i < end; i++) {
        Direction so_far = moved_to(before_cue(story, i), cues[i].position);
        if (cues[i].kind == CUE_PAUSE) {
            if (so_far.question) {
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
