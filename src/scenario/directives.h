/* directives.h: the lines of a scenario that are not C. directives.c tells them from C and parses
 * them; direction.c and setting_directive.c carry them out. */
#pragma once

#include "scenario/machine/calls.h"

typedef enum {
    OPERAND_CAPTION,     /* Text in quotes. */
    OPERAND_TEXT,        /* The rest of the line as typed, or text in quotes. */
    OPERAND_WORDS,       /* The rest of the line, with macros expanded. */
    OPERAND_MAYBE_WORDS, /* The same, or nothing. */
    OPERAND_BLOCK,       /* An expression, in Node.first. */
    OPERAND_BLOCK_WORDS, /* That, then words. */
    OPERAND_BODY,        /* Statements, in Node.third. */
} Operand;

typedef struct Directive {
    const char *name;
    Operand operand;
    /* `text` is the operand's, or "". Node.slot is the SettingId of a setting. */
    Flow (*run)(Program *program, Node *node, const char *text);
    int detail; /* A CueKind or a Pace. */
} Directive;

extern const Directive direction_directives[]; /* A NULL name ends them. */
Flow run_setting(Program *program, Node *node, const char *text);
