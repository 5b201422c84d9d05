#include "window/player.h"

#include "base/arrays.h"

static const double STEP_MOVE_S = 0.4, STEP_HOLD_S = 0.5;

static const Shot *current(const Player *player) {
    return &player->shots[player->shot];
}

static void begin_step(Player *player, uint32_t step) {
    arrclear(player->shots);
    player->step = step;
    player->shot = 0;
    player->shot_s = 0;
    player->stepping = false;
}

void player_seek(Player *player, int64_t step) {
    begin_step(player, (uint32_t)CLAMP(step, player->range.first, player->range.last));
    arrput(player->shots, ((Shot){story_still(player->story, player->step)}));
}

void player_extend(Player *player) {
    /* A range that starts past the end shows the end: a stream may get there yet. */
    schedule_range(player->story->reel, &player->range, &(Error){0});
    if (player->step < player->range.first)
        player_seek(player, 0);
}

void player_attach(Player *player, const Story *story) {
    player->story = story;
    player_extend(player);
    player_seek(player, player->step);
}

void player_destroy(Player *player) {
    arrfree(player->shots);
}

/* Passes over unseen steps. */
static void load_shots(Player *player, uint32_t step) {
    do {
        begin_step(player, step);
        story_shots(player->story, step, &player->shots);
    } while (!arrlen(player->shots) && step++ < player->range.last);
    if (!arrlen(player->shots))
        player_seek(player, player->range.last);
}

void player_play_from(Player *player, uint32_t step) {
    load_shots(player, CLAMP(step, player->range.first, player->range.last));
    player->playing = true;
}

static bool is_moving(const Player *player) {
    return player->shot_s < current(player)->move_s;
}

Moment player_moment(const Player *player) {
    Moment moment = current(player)->moment;
    if (is_moving(player))
        moment.progress *= (float)(player->shot_s / current(player)->move_s);
    return moment;
}

static bool is_last_shot(const Player *player) {
    return player->shot + 1 == arrlenu(player->shots);
}

bool player_is_at_end(const Player *player) {
    return player->step == player->range.last && is_last_shot(player) && !is_moving(player);
}

static double shot_length_s(const Player *player) {
    return current(player)->move_s + current(player)->hold_s;
}

bool player_advance(Player *player, double elapsed_s) {
    if (!player->playing && !player->stepping)
        return false;
    bool changes = is_moving(player);
    player->shot_s += elapsed_s * player->speed;
    while (player->playing && !player_is_at_end(player) &&
           player->shot_s >= shot_length_s(player)) {
        double left_over_s = player->shot_s - shot_length_s(player);
        if (is_last_shot(player))
            load_shots(player, player->step + 1);
        else
            player->shot++;
        player->shot_s = left_over_s;
        changes = true;
    }
    /* Time spent waiting at the end must not be taken from steps that come later. */
    player->shot_s = MIN(player->shot_s, shot_length_s(player));
    return changes;
}

void player_step_forward(Player *player) {
    player->playing = false;
    bool is_unanswered = current(player)->moment.progress == 0;
    if (!is_unanswered && player->step == player->range.last) {
        player_seek(player, player->step);
        return;
    }
    uint32_t step = player->step + !is_unanswered;
    begin_step(player, step);
    if (!is_unanswered && story_before(player->story, step).asks)
        arrput(player->shots, ((Shot){story_before(player->story, step)}));
    arrput(player->shots, ((Shot){story_still(player->story, step), STEP_MOVE_S, STEP_HOLD_S}));
    player->stepping = !player_moment(player).asks;
}

void player_step_back(Player *player) {
    player->playing = false;
    player_seek(player, (int64_t)player->step - 1);
}
