#include "input/lessons.h"

#include "base/text/spelling.h"

#include <ctype.h>
#include <string.h>

static bool names_lesson(const char *typed, const char *name) {
    for (; *name; typed++, name++)
        if ((*typed == '-' ? '_' : tolower((unsigned char)*typed)) != *name)
            return false;
    return !*typed || strcmp(typed, ".heap") == 0;
}

const EmbeddedFile *lesson_find(const char *name) {
    for (const EmbeddedFile *lesson = embedded_lessons; lesson->name; lesson++)
        if (names_lesson(name, lesson->name))
            return lesson;
    return NULL;
}

bool lesson_hint(const char *name, Error *error) {
    Spelling spelling = {.typed = name};
    const char *containing = NULL;
    for (const EmbeddedFile *lesson = embedded_lessons; lesson->name; lesson++) {
        spelling_offer(&spelling, lesson->name);
        if (!containing && strlen(name) > 3 && strcasestr(lesson->name, name))
            containing = lesson->name;
    }
    const char *meant = spelling.nearest ? spelling.nearest : containing;
    return meant ? error_hint(error, "did you mean the lesson \"%s\"?", meant)
                 : error_hint(error, "heapreel lessons lists the built-in ones");
}
