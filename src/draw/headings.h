/* headings.h: the words above the panels. */
#pragma once

#include "draw/scene.h"

/* The title setting, or else one made from the input's name. */
Phrase headings_title(const Scene *scene);
/* The settings that all panels share. */
Phrase headings_settings(const Scene *scene);
/* Leaves out such a remark's parts, from the end, until the rest fits. */
void headings_shorten(Painter *painter, TextStyle style, Rect box, Phrase *remark);
/* The statement that the scene's moment is about. */
Phrase headings_moment(const Scene *scene);
/* Its task and tick, and the values of the numbers that it names: "i = 2". May be "". */
Phrase headings_values(const Scene *scene);
/* Where in a log the current step stands; "" for other inputs. */
Phrase headings_whereabouts(const Scene *scene);
