#include "base/notes.h"

#include "base/arrays.h"
#include "base/text/utf8.h"

#include <stdarg.h>

void notes_add(char ***notes, const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for_each (note, *notes)
        if (strcmp(*note, text) == 0)
            return;
    arrput(*notes, memory_copy_text(text, strlen(text)));
}

void notes_print(char *const *notes, size_t first) {
    for (size_t i = first; i < arrlenu(notes); i++)
        utf8_print(stderr, "note: %s\n", notes[i]);
}

void notes_destroy(char ***notes) {
    for_each (note, *notes)
        free(*note);
    arrfree(*notes);
}
