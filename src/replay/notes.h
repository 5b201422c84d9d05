/* notes.h: what the replay of a log found that the user should hear of, whatever the command. */
#pragma once

#include "replay/reel.h"

/* Adds to the Script's notes. Call it once the log has ended. */
void notes_add(const Reel *reel);
