/* source.h: one file's text as it arrives, and the preprocessor that turns it into tokens.
 *
 * A scenario's macros are its own and those of -D, so a name that it has not defined is undefined,
 * as in C. A FreeRTOSConfig.h may be compiled with macros that heapreel never sees: an #if on one
 * of those is undecided, and so is every macro that is defined under it. */
#pragma once

#include "scenario/preprocess/macros.h"

typedef struct {
    uint32_t start;
    bool skipped;
    bool settled; /* An earlier branch was certainly taken. */
    bool in_else;
    Symbol doubt; /* A SYMBOL_UNDECIDED, once a branch may or may not have been taken. */
    Symbol guard; /* The unseen name of an #ifndef that has defined nothing yet. */
} Conditional;

typedef struct {
    const char *file;
    MacroOrigin origin; /* Of the macros that it defines. */
    Lexer lexer;
    /* The rest are stb_ds arrays. */
    char *text;
    Token *line; /* The logical line so far. */
    Token *held; /* Lines of code, kept back while a ( is open that may be a macro's. */
    int open_parentheses;
    Conditional *conditionals;
    Token *tokens; /* The result, for the reader to take. */
} Source;

void source_init(Source *source, Program *program, const char *file, MacroOrigin origin);
void source_destroy(Source *source);

/* These work on program->source. A line ends in \n. */
void source_add_line(Program *program, const char *line, size_t length);
void source_finish(Program *program);

/* A stretch of the source on one line, without comments, as the Script's text. */
TextId source_excerpt(Program *program, uint32_t start, uint32_t end);

/* In conditionals.c. `tokens` follow the #, and begin with if, ifdef, elif, else or endif. */
void conditional_open(Program *program, const Token *tokens, size_t count);
void conditional_branch(Program *program, const Token *tokens, size_t count);
void conditional_close(Program *program, const Token *tokens, size_t count);
bool conditional_skips(const Source *source);
/* What a definition of `name` at this point depends on unseen; S_NONE if it is certain. */
Symbol conditional_doubt(Source *source, Symbol name);
