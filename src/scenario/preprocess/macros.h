/* macros.h: #define, and the expansion of what it defines. */
#pragma once

#include "scenario/preprocess/lexer.h"

/* A definition gives way only to one from the same or a later origin. */
typedef enum { MACRO_DEFAULT, MACRO_HEADER, MACRO_PLAIN, MACRO_CONFIG, MACRO_FLAG } MacroOrigin;

typedef struct Macro {
    Symbol *parameters; /* stb_ds arrays, both. */
    Token *body;
    bool takes_arguments, variadic;
    bool undefined; /* Known not to be defined, which a name that was never seen is not. */
    bool expanding, used;
    MacroOrigin origin;
    Symbol doubt;   /* A SYMBOL_UNDECIDED if an #if that cannot be decided bears on it. */
    uint32_t start; /* Of its name, in the file that defined it. */
} Macro;

/* `tokens` follow the word define. These two do nothing where a stronger origin has spoken. */
void macro_define(Program *program, const Token *tokens, size_t count, MacroOrigin origin,
                  Symbol doubt);
void macro_undefine(Program *program, Symbol name, MacroOrigin origin, Symbol doubt);
void macro_forget(Program *program, Symbol name);
/* NULL unless it is, or may be, defined. */
Macro *macro_find(Program *program, Symbol name);

/* Appends `tokens` to an stb_ds array, with macros replaced. */
void macros_expand(Program *program, const Token *tokens, size_t count, Token **out);
