/* options.h: a command's flags and its --help, both from the tables of settings and flags. */
#pragma once

#include "cli/command.h"

/* argv[0] is the command's name. Call options_destroy whatever this returns. */
bool options_parse(const Command *command, int argc, const char **argv, Arguments *arguments,
                   bool *wants_help, Error *error);
void options_destroy(Arguments *arguments);
void options_print_help(const Command *command);

/* By its ending. Such files, given together, are one program. */
bool options_is_c_source(const char *path);
