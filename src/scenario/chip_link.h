/* chip_link.h: tells a described chip what the scenario declares and calls. These do nothing in a
 * scenario that describes no chip. */
#pragma once

#include "scenario/machine/calls.h"

bool chip_link_is_active(const Program *program);
void chip_link_directive(Program *program, const Node *directive, const char *word,
                         const char *arguments);
void chip_link_variable(Program *program, const Node *variable, CellId cell);
void chip_link_call(Program *program, const Invocation *call);
void chip_link_return(Program *program, uint32_t line);
