/* watch.c: heapreel watch. */
#include "cli/command.h"

#include "base/arrays.h"
#include "base/os/os.h"
#include "cli/options.h"
#include "window/sdl/window.h"

enum { FLAG_PAUSED };

/* Here a .heap file is a lesson of its own. */
static bool is_part_of_program(const char *path) {
    return options_is_c_source(path) && strcasecmp(strrchr(path, '.'), ".heap") != 0;
}

static Status run(const Arguments *arguments, Error *error) {
    Settings settings = arguments->settings; /* Borrows its texts. */
    char **more = settings.of[SETTING_MORE_INPUTS].texts;
    bool is_one_program = true;
    for_each (path, more)
        is_one_program &= is_part_of_program(*path);
    const char **paths = NULL;
    if (arguments->operand)
        arrput(paths, arguments->operand);
    if (!is_one_program) {
        for_each (path, more)
            arrput(paths, *path);
        settings.of[SETTING_MORE_INPUTS] = (Setting){0};
    }
    bool ok = window_run(paths, arrlenu(paths), &settings, arguments->flags[FLAG_PAUSED], error);
    arrfree(paths);
    os_obey_interrupt();
    return ok ? STATUS_DONE : STATUS_BAD_INPUT;
}

const Command watch_command = {
    .name = "watch",
    .operand = "[INPUT]",
    .summary = "Open a live window; with no input, a playground",
    .examples = "  heapreel watch\n"
                "  heapreel watch what_is_a_heap leak --paused\n"
                "  heapreel watch my.heap --scheme heap_2,heap_4\n"
                "  ./a.out | heapreel watch -\n"
                "  heapreel watch /dev/ttyUSB0 --baud 115200 --save uart.log\n",
    .groups = GROUP_HEAP | GROUP_READING | GROUP_PICTURE | GROUP_WINDOW,
    .flags = {[FLAG_PAUSED] = {"paused", 0, NULL, "wait at the first step; ? lists the keys"}},
    .run = run,
};
