/* log_notes.h: what the user should hear about a log's heap, whatever the command. */
#pragma once

#include "replay/reel.h"

/* Appends to a list of notes. Does nothing unless the input is a whole log with addresses. */
void log_notes_add(const Timeline *panel, char ***notes);
/* Prints those of every panel. */
void log_notes_print(const Reel *reel);
