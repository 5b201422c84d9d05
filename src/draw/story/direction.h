/* direction.h: how a scenario's cues become shots. Only story.c needs this; the functions that
 * others call are in story.h. */
#pragma once

#include "draw/story/story.h"

/* What is in force after a cue. */
typedef struct Direction {
    uint32_t position;
    TextId caption, question;
    uint32_t highlight;
    Pace pace;
    bool unread; /* The caption has not been on screen yet. */
} Direction;

/* Follows the cues that are new. */
void direction_update(Story *story);
