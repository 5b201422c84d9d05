/* lost_lines.h: whether a model disagrees with its log because it is a what-if, or because lines
 * were lost. A model that reproduces every address proves the log whole; otherwise only the log as
 * recorded can tell, and that is replayed for the purpose if it is no panel. */
#pragma once

#include "replay/reel.h"

/* Call after the panels were extended. Sets their `witness`, `first_gap` and `whole_until`. */
void witness_consult(Reel *reel);
