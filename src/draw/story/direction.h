/* direction.h: how a scenario's cues become shots and stops. Only this folder needs it; the
 * functions that others call are in story.h. */
#pragma once

#include "draw/story/story.h"

/* What is in force after a cue, or after a beat. */
typedef struct Direction {
    uint32_t position;
    TextId caption, question;
    uint32_t highlight;
    Pace pace;
    uint32_t beat; /* As in Moment. */
    bool is_beat;  /* Else `cue` and `value` are those of the Cue that led here. */
    CueKind cue;
    uint32_t value;
    bool unread; /* The caption has not been on screen yet. */
} Direction;

/* Follows the cues that are new. */
void direction_update(Story *story);
/* What is in force as a step begins. */
Direction direction_of(const Story *story, uint32_t step);
