/* describe.h: says how a line is read: as a template for people, and as a --pattern. */
#pragma once

#include "log/templates/templates.h"

/* "mem + <address> <size> <owner>" */
Phrase describe_template(TemplateIndex *template_index, Slice line, const LineLayout *layout);
/* The option that would read lines like this one by these fields, quoted for a shell. */
Phrase describe_pattern(TemplateIndex *template_index, Slice line, const CallFields *call,
                        bool frees);
