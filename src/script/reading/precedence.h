/* precedence.h: which of two origins of a setting counts. */
#pragma once

#include "script/script.h"

/* Adds a note if two files give a setting different values. A flag overrides in silence. */
void precedence_note(Script *script, SettingId id, const Setting *a, const Setting *b);
