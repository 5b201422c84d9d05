/* keys.h: what each key does. One table serves the keys and their help.
 *
 * At a prompt, letters always type. They are commands with Ctrl, or alone on the line before Enter,
 * as are a few words. Other keys work while the line is empty. */
#pragma once

#include "window/viewer.h"

/* A key is the character that it types, or one of these. */
enum {
    KEY_LEFT = 0x110000,
    KEY_RIGHT,
    KEY_UP,
    KEY_DOWN,
    KEY_HOME,
    KEY_END,
    KEY_PAGE_UP,
    KEY_PAGE_DOWN,
    KEY_ENTER,
    KEY_BACKSPACE,
    KEY_DELETE,
    KEY_ESCAPE,
    KEY_F11,
    KEY_CONTROL = 1 << 24 /* Added to a letter. */
};

void keys_press(Viewer *viewer, uint32_t key);

typedef struct {
    const char *keys, *meaning; /* In English, for `words`. */
} KeyHelp;
/* Appends to an stb_ds array the lines of help that apply, those for the mouse included. */
void keys_list_help(const Viewer *viewer, KeyHelp **lines);
