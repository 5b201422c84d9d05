/* lessons.c: lists the built-in scenarios, or prints one. */
#include "input/lessons.h"
#include "base/arrays.h"
#include "base/text/utf8.h"
#include "cli/command.h"

static bool print_title(const EmbeddedFile *lesson, int name_width, const Settings *settings,
                        Error *error) {
    Input *input = input_load_text(lesson->name, lesson->start, settings, error);
    if (!input)
        return false;
    const char *title = settings_text(&input_script(input)->settings, SETTING_TITLE);
    utf8_print(stdout, "%-*s  %s\n", name_width, lesson->name, title ? title : "");
    input_destroy(input);
    return true;
}

static bool list_lessons(const Settings *settings, Error *error) {
    int name_width = 0;
    for (const EmbeddedFile *lesson = embedded_lessons; lesson->name; lesson++)
        name_width = MAX(name_width, (int)strlen(lesson->name));
    for (const EmbeddedFile *lesson = embedded_lessons; lesson->name; lesson++)
        if (!print_title(lesson, name_width, settings, error))
            return false;
    return true;
}

static bool print_lesson(const char *name, Error *error) {
    const EmbeddedFile *lesson = lesson_find(name);
    if (!lesson) {
        error_set(error, "no lesson is named \"%s\"", name);
        return lesson_hint(name, error);
    }
    fputs(lesson->start, stdout);
    return true;
}

static Status run(const Arguments *arguments, Error *error) {
    bool ok = arguments->operand ? print_lesson(arguments->operand, error)
                                 : list_lessons(&arguments->settings, error);
    return ok ? STATUS_DONE : STATUS_BAD_INPUT;
}

const Command lessons_command = {
    .name = "lessons",
    .operand = "[NAME]",
    .summary = "List the built-in scenarios, or print one",
    .examples = "  heapreel lessons\n"
                "  heapreel lessons heap_2_vs_heap_4 > mine.heap\n",
    .run = run,
};
