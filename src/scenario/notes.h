/* notes.h: what there is to say about a scenario once all of it has been read. */
#pragma once

#include "scenario/program.h"

/* Adds notes: what was skipped, and what looks like a slip. */
void scenario_add_notes(Program *program);
