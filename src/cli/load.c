/* load.c: the first step of every command that takes an INPUT. */
#include "base/arrays.h"
#include "base/text/utf8.h"
#include "cli/command.h"

void command_print_notes(const Script *script) {
    for_each (note, script->notes)
        utf8_print(stderr, "note: %s\n", *note);
}

bool command_load(const Arguments *arguments, Loaded *loaded, Error *error) {
    *loaded = (Loaded){.input = input_load(arguments->operand, &arguments->settings, error)};
    if (!loaded->input)
        return false;
    loaded->script = input_script(loaded->input);
    loaded->reel = reel_create(loaded->script, error);
    command_print_notes(loaded->script);
    return loaded->reel != NULL;
}

void command_unload(Loaded *loaded) {
    reel_destroy(loaded->reel);
    input_destroy(loaded->input);
    *loaded = (Loaded){0};
}
