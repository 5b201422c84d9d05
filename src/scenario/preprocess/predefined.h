/* predefined.h: what the headers of C, FreeRTOS and CMSIS would have declared. */
#pragma once

#include "scenario/program.h"

void predefine(Program *program);
/* The value of a name that nothing defines: unknown, unless a setting stands for it. */
Value predefined_setting(Program *program, Symbol name);
