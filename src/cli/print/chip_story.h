/* chip_story.h: what `log` and `report` add for a scenario that describes a chip. */
#pragma once

#include "cli/print/json.h"
#include "replay/reel.h"

/* Every step in words, the stages among them. */
void chip_story_print_steps(const Reel *reel);

/* These two print nothing for any other input. */
void chip_story_print_overflows(const Reel *reel);
void chip_story_put_overflows(json_object *root, const Reel *reel);
