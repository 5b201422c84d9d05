/* chip_link.h: tells a described chip what the scenario declares and calls. These do nothing in a
 * scenario that describes no chip. */
#pragma once

#include "scenario/machine/machine.h"

void chip_link_directive(Machine *machine, const Node *directive, const char *word,
                         const char *arguments);
/* `place` is its address, if it has one. */
void chip_link_variable(Machine *machine, const Node *definition, Value place);
void chip_link_enter(Machine *machine, const Function *entry);
void chip_link_call(Machine *machine, Symbol function, const Invocation *call);
void chip_link_return(Machine *machine, uint32_t line);
