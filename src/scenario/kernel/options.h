/* options.h: the kernel's configuration, as macros. They come from a FreeRTOSConfig.h, from the
 * scenario or from -D. Without such a file they default to what STM32CubeMX generates. */
#pragma once

#include "scenario/program.h"

#define HEAP_SIZE_OPTION "configTOTAL_HEAP_SIZE"

/* Whether a macro's name is that of one of the kernel's options. */
bool options_own(const char *name);

void options_define_defaults(Program *program);
/* Defines the options of script->config_text, if there is one. With `sets_heap` that file also
 * gives the heap's size. */
void options_load(Program *program, bool sets_heap);
/* Reads the file that the `config` setting names, and loads it. */
void options_read_config(Program *program);
/* Notes it if a scenario and its FreeRTOSConfig.h disagree about the option being defined. */
void options_compare(Program *program, const Token *definition, size_t count);
/* Makes the heap's size follow a configTOTAL_HEAP_SIZE of the scenario's or of -D, if it can. */
void options_follow_heap_size(Program *program);
/* Makes the scheme follow the options or an input that names one, unless the user has. */
void options_follow_scheme(Program *program);

/* An option's value. If it cannot be told, the program fails at `offset` and the result is 0. */
uint64_t option_value(Program *program, const char *name, uint32_t offset);
/* These give `otherwise` instead. The second is for an option that names a type. */
uint64_t option_or(Program *program, const char *name, uint64_t otherwise);
unsigned option_type_bytes(Program *program, const char *name, unsigned otherwise);
bool option_is_defined(Program *program, const char *name);

uint64_t options_core_count(Program *program);
bool options_cores_are_undecided(Program *program); /* The count is then taken as 1. */
const Scheduling *options_scheduling(Program *program);
