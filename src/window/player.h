/* player.h: which moment of a Story is on show as time passes. It has no clock of its own. */
#pragma once

#include "export/schedule.h"

/* Start from {0} with a speed, and call player_attach before anything else. */
typedef struct {
    const Story *story;
    StepRange range;
    uint32_t step;
    double speed;
    bool playing;  /* Stays set at the end, so that steps that come later are played too. */
    bool stepping; /* Paused, but on the way to the next stop. */
    Shot *shots;   /* stb_ds: those of the step, of which `shot` is on show. */
    size_t shot;
    double shot_s; /* How far into it. */
} Player;

/* For a story that is new or has started afresh. Keeps the step as far as it can. */
void player_attach(Player *player, const Story *story);
void player_extend(Player *player); /* For one that has grown. */
void player_destroy(Player *player);

Moment player_moment(const Player *player);
bool player_is_at_end(const Player *player);    /* Nothing is left to play. */
bool player_has_finished(const Player *player); /* The last picture has had its time, too. */

/* Returns whether the moment may have changed. */
bool player_advance(Player *player, double elapsed_s);

/* To a step's settled picture, within the range; past it, to the very end. Leaves `playing` as it
 * is. */
void player_seek(Player *player, int64_t step);
/* The same, and on to the first statement after the step that misuses memory, if there is one. */
void player_seek_fault(Player *player, uint32_t step);
/* Plays from the start of a step. */
void player_play_from(Player *player, uint32_t step);

/* These three pause. The first ends any motion at once, at the stop that it leads to. */
void player_settle(Player *player);
/* To the next stop, with its motion, or to the one before. False if there is none. */
bool player_step_forward(Player *player);
bool player_step_back(Player *player);
