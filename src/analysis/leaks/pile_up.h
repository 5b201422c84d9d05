/* pile_up.h: growth in which no one block is overdue, since all are freed in the end. */
#pragma once

#include "analysis/leaks/overdue.h"

/* A backlog: by how many blocks the fewest that a kind holds rose after start-up, if they rose at
 * a steady pace up to `horizon`, and by far more than their number ever fell. Else 0. */
uint32_t pile_up_backlog(Lives kind, float horizon);

/* If a live block is a buffer that is replaced by a larger one again and again, up to `horizon`:
 * an stb_ds array of its forms, oldest first. Else NULL. */
Life *pile_up_buffer(const BlockEnds *ends, const Owners *owners, const RunClock *clock,
                     const Life *last, float horizon);
