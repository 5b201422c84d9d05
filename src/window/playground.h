/* playground.h: a scenario that is typed one statement at a time. It is only text: the caller reads
 * it anew after each change, and takes the change back if that fails. */
#pragma once

#include "script/settings.h"

typedef struct {
    Settings settings; /* The command line's, without the schemes. */
    unsigned schemes;  /* A bit for each SchemeId on show. */
    char **statements; /* stb_ds. */
    char line[256];    /* What is being typed. */
    bool is_typing;    /* Letters go into the line, and are no commands. */
    bool may_be_keys;  /* The line is nothing but letters that are also keys, just typed. */
    double idle_s;     /* Since the last key. */
} Playground;

Playground *playground_create(const Settings *given);
void playground_destroy(Playground *playground); /* Accepts NULL. */

void playground_type(Playground *playground, uint32_t character);
void playground_backspace(Playground *playground);
void playground_clear_line(Playground *playground);

void playground_add(Playground *playground, const char *statement);
bool playground_undo(Playground *playground); /* False if there was no statement. */

/* A scenario that gives the same picture without the command line. An stb_ds string. */
char *playground_text(const Playground *playground);
