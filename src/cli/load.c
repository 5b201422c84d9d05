/* load.c: the first step of every command that takes an INPUT. */
#include "analysis/log_notes.h"
#include "cli/command.h"

bool command_load(const Arguments *arguments, Loaded *loaded, Error *error) {
    *loaded = (Loaded){.input = input_load(arguments->operand, &arguments->settings, error)};
    if (!loaded->input)
        return false;
    loaded->script = input_script(loaded->input);
    loaded->reel = reel_create(loaded->script, error);
    notes_print(loaded->script->notes, 0);
    if (loaded->reel)
        log_notes_print(loaded->reel);
    return loaded->reel != NULL;
}

void command_unload(Loaded *loaded) {
    reel_destroy(loaded->reel);
    input_destroy(loaded->input);
    *loaded = (Loaded){0};
}
