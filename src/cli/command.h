/* command.h: what a command is, and what the commands share. */
#pragma once

#include "input/input.h"
#include "replay/reel.h"

typedef enum {
    STATUS_DONE,
    STATUS_BAD_INPUT,
    STATUS_BAD_USAGE,
    STATUS_CHECK_FAILED,
    STATUS_CANNOT_TELL
} Status;

/* A flag that belongs to one command, beside the settings. */
typedef struct {
    const char *name; /* NULL ends the list. */
    char letter;
    const char *argument; /* NULL for a switch. */
    const char *help;
} Flag;

enum { MAX_COMMAND_FLAGS = 8 };

typedef struct {
    const char *operand; /* NULL if it was optional and left out. */
    Settings settings;
    /* By the index of the command's Flag: NULL if absent, "" for a switch that is present. */
    const char *flags[MAX_COMMAND_FLAGS];
} Arguments;

typedef struct {
    const char *name;
    const char *operand; /* "INPUT", or "[INPUT]" if it is optional. */
    const char *summary;
    const char *examples; /* Whole lines, each indented by two spaces. */
    unsigned groups;      /* Bits of Group: which settings it takes. */
    Flag flags[MAX_COMMAND_FLAGS];
    /* On STATUS_BAD_INPUT main prints the error, and exits with 2 if error->usage is set. */
    Status (*run)(const Arguments *arguments, Error *error);
} Command;

extern const Command watch_command, render_command, log_command, report_command, fit_command,
    run_command, map_command, lessons_command;

typedef struct {
    Input *input;
    Script *script;
    Reel *reel;
} Loaded;

/* Reads and replays the operand, and prints its notes. Call command_unload whatever it returns. */
bool command_load(const Arguments *arguments, Loaded *loaded, Error *error);
void command_unload(Loaded *loaded);
