#include "window/player.h"

#include "base/arrays.h"
#include "draw/story/pointers.h"

#include <assert.h>

/* On the way to a stop, the presenter has already given the time to read. */
static const double STEPPING_HOLD_S = 0.16;

static const Shot *current(const Player *player) {
    assert(player->shot < arrlenu(player->shots) && "a player always has a shot on show");
    return &player->shots[player->shot];
}

/* False for an unseen step, which then has its still for a shot. */
static bool load_step(Player *player, uint32_t step) {
    arrclear(player->shots);
    player->step = step;
    player->shot = 0;
    player->shot_s = 0;
    story_shots(player->story, step, &player->shots);
    bool is_seen = arrlen(player->shots) > 0;
    if (!is_seen)
        arrput(player->shots, ((Shot){story_still(player->story, step)}));
    return is_seen;
}

static bool is_last_shot(const Player *player) {
    return player->shot + 1 == arrlenu(player->shots);
}

void player_seek(Player *player, int64_t step) {
    load_step(player, (uint32_t)CLAMP(step, player->range.first, player->range.last));
    while (!is_last_shot(player) && (step > player->step || current(player)->moment.progress < 1))
        player->shot++;
    player->shot_s = current(player)->move_s;
    player->stepping = false;
}

void player_seek_fault(Player *player, uint32_t step) {
    player_seek(player, step);
    for (size_t shot = player->shot; shot < arrlenu(player->shots); shot++) {
        Moment moment = player->shots[shot].moment;
        if (moment.progress == 1 &&
            pointers_marks(player->story, pointers_actions(player->story, moment)) &
                ACTION_FAULTS) {
            player->shot = shot;
            player->shot_s = current(player)->move_s;
            return;
        }
    }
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

static void load_seen_step(Player *player, uint32_t step) {
    while (!load_step(player, step) && step < player->range.last)
        step++;
}

void player_play_from(Player *player, uint32_t step) {
    load_seen_step(player, CLAMP(step, player->range.first, player->range.last));
    player->playing = true;
    player->stepping = false;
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

static bool is_final_shot(const Player *player) {
    return player->step == player->range.last && is_last_shot(player);
}

bool player_is_at_end(const Player *player) {
    return is_final_shot(player) && !is_moving(player);
}

static double shot_length_s(const Player *player) {
    double hold_s = current(player)->hold_s;
    return current(player)->move_s + (player->stepping ? MIN(hold_s, STEPPING_HOLD_S) : hold_s);
}

bool player_has_finished(const Player *player) {
    return is_final_shot(player) && player->shot_s >= shot_length_s(player);
}

static void next_shot(Player *player) {
    if (is_last_shot(player))
        load_seen_step(player, player->step + 1);
    else
        player->shot++;
    player->shot_s = 0;
}

static bool is_stop(const Player *player) {
    return current(player)->is_stop || is_final_shot(player);
}

bool player_advance(Player *player, double elapsed_s) {
    if (!player->playing && !player->stepping)
        return false;
    bool changes = is_moving(player);
    player->shot_s += elapsed_s * player->speed;
    while (!(player->stepping ? is_stop(player) : is_final_shot(player)) &&
           player->shot_s >= shot_length_s(player)) {
        double left_over_s = player->shot_s - shot_length_s(player);
        next_shot(player);
        player->shot_s = left_over_s;
        changes = true;
    }
    /* Time spent waiting at the end must not be taken from steps that come later. */
    player->shot_s = MIN(player->shot_s, shot_length_s(player));
    player->stepping &= !is_stop(player) || is_moving(player);
    return changes;
}

void player_settle(Player *player) {
    while (player->stepping && !is_stop(player))
        next_shot(player);
    player->shot_s = current(player)->move_s;
    player->playing = player->stepping = false;
}

bool player_step_forward(Player *player) {
    bool was_stepping = player->stepping;
    if (was_stepping || !is_moving(player)) {
        player_settle(player);
        if (is_final_shot(player))
            return was_stepping;
        next_shot(player);
    }
    player->playing = false;
    player->stepping = true;
    player_advance(player, 0);
    return true;
}

static bool previous_shot(Player *player) {
    if (player->shot == 0 && player->step == player->range.first)
        return false;
    if (player->shot == 0) {
        load_step(player, player->step - 1);
        player->shot = arrlenu(player->shots);
    }
    player->shot--;
    return true;
}

bool player_step_back(Player *player) {
    bool moved = previous_shot(player);
    for (bool more = moved; more && !is_stop(player);)
        more = previous_shot(player);
    player->stepping = false;
    player_settle(player);
    return moved;
}
