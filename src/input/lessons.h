/* lessons.h: the scenarios that are built in. embedded_lessons lists them. */
#pragma once

#include "base/embedded.h"
#include "base/error.h"

/* Ignores letter case, takes - for _, and allows ".heap" after the name. NULL if there is none. */
const EmbeddedFile *lesson_find(const char *name);
/* For a name that is no lesson: gives the error a hint, with the nearest name if one is near. */
bool lesson_hint(const char *name, Error *error);
