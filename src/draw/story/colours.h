/* colours.h: which colour each block has. It keeps it in every panel and frame.
 *
 * In a short run blocks take the colours in turn, and those of one name, array or task share one.
 * In a long one a colour stands for a call site, else for an owner, else for a size. */
#pragma once

#include "analysis/leaks/leaks.h"
#include "draw/paint/theme.h"
#include "replay/reel.h"

/* Start from {0}. The arrays are stb_ds's. */
typedef struct {
    Colour *of_call;
    Colour *of_owner; /* By TextId in a short run, by group in a long one; 0 until it has one. */
    Colour *of_site;  /* In a short log, by SiteId, for calls that have no owner. */
    uint32_t *groups; /* Those that have a colour, the weightiest first. */
    TextId *arrays;   /* One element of each array. */
    uint32_t live_counts[BLOCK_COLOUR_COUNT];
    unsigned turn;
    size_t cues_done;
} Colours;

/* Each colours the calls that are new; use only one of them on a Colours. */
void colours_update_in_turn(Colours *colours, const Reel *reel);
/* Suspects get a colour first, then the groups that hold most. The rest are grey. */
void colours_update_by_owner(Colours *colours, const Reel *reel, const Owners *owners,
                             const Leak *suspects);
void colours_destroy(Colours *colours); /* Leaves it as {0}. */

Colour colours_of_block(const Colours *colours, const Timeline *timeline, uint32_t block);
