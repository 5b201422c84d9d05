/* describe.h: a moment in words, for those who cannot see its picture. */
#pragma once

#include "draw/scene.h"

/* See picture_describe. */
void describe_moment(const Scene *scene, char **text);
