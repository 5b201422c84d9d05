/* watch.c: heapreel watch. */
#include "cli/command.h"

#include "base/os/os.h"
#include "window/sdl/window.h"

enum { FLAG_PAUSED };

static Status run(const Arguments *arguments, Error *error) {
    bool paused = arguments->flags[FLAG_PAUSED];
    bool ok = window_run(&arguments->operand, arguments->operand != NULL, &arguments->settings,
                         paused, error);
    os_obey_interrupt();
    return ok ? STATUS_DONE : STATUS_BAD_INPUT;
}

const Command watch_command = {
    .name = "watch",
    .operand = "[INPUT]",
    .summary = "Open a live window; with no input, a playground",
    .examples = "  heapreel watch\n"
                "  heapreel watch my.heap --scheme heap_2,heap_4\n"
                "  ./a.out | heapreel watch -\n"
                "  heapreel watch /dev/ttyUSB0 --baud 115200 --save uart.log\n",
    .groups = GROUP_HEAP | GROUP_READING | GROUP_PICTURE | GROUP_WINDOW,
    .flags = {[FLAG_PAUSED] = {"paused", 0, NULL, "wait at the first step; ? lists the keys"}},
    .run = run,
};
