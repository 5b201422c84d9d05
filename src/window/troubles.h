/* troubles.h: the steps with a failure, a fault or a stack overflow, or after which a statement
 * misuses memory. They are found once, so that neither a frame nor a key need search the run. */
#pragma once

#include "replay/reel.h"

/* Start from {0}. */
typedef struct {
    uint32_t *steps; /* stb_ds, in order. */
    uint32_t steps_searched;
    size_t faults_searched;
} Troubles;

void troubles_update(Troubles *troubles, const Reel *reel); /* Searches the steps that are new. */
void troubles_destroy(Troubles *troubles);                  /* Leaves it as {0}. */

/* The nearest at or after a step, and the nearest before one; 0 if there is none. */
uint32_t troubles_from(const Troubles *troubles, uint32_t step);
uint32_t troubles_before(const Troubles *troubles, uint32_t step);
