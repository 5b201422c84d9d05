#include "schemes/host/complain.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void say(const char *kind, const char *format, va_list arguments) {
    char message[512];
    vsnprintf(message, sizeof message, format, arguments);
    fprintf(stderr, "heapreel: %s: %s\n", kind, message);
}

void complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say("warning", format, arguments);
    va_end(arguments);
}

void give_up(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say("error", format, arguments);
    va_end(arguments);
    /* Not exit: the heap is locked, and the program's exit handlers may call it. */
    fflush(NULL);
    _Exit(1);
}
