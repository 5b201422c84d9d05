/* running.h: how the reader of a scenario drives a Machine. */
#pragma once

#include "scenario/compile/code.h"
#include "scenario/machine/machine.h"
#include "script/panels.h"

/* `plans` has one heap, or a described chip's one or two. With none, or for `fit`, the heap never
 * fills. Calls, cues, losses and actions go to `record`. */
Machine *machine_create(Program *program, const PanelPlans *plans, Script *record, unsigned panel);
void machine_destroy(Machine *machine); /* Accepts NULL. */

/* Once the program has halted in this panel, only direction still runs. */
void machine_run_statement(Machine *machine, const Code *code, const Node *statement);
/* Runs main, or what stands in for it, with the constructors before it and what atexit was given
 * after it. */
void machine_run_entry(Machine *machine, Function *entry);
/* At the end of the input. `entry` is the function that has run as main, or S_NONE. */
void machine_finish(Machine *machine, Symbol entry);
/* After machine_finish: the statements that follow are those of Settings.what_if. */
void machine_go_on_from_cut(Machine *machine);
void machine_seed(Machine *machine);
