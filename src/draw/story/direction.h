/* direction.h: how a scenario's cues become shots and stops. Only this folder needs it; the
 * functions that others call are in story.h. */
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
/* What is in force as a step begins. */
Direction direction_of(const Story *story, uint32_t step);
