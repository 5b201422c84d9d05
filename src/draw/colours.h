/* colours.h: which colour each block has. It keeps it in every panel and frame. */
#pragma once

#include "draw/theme.h"
#include "replay/reel.h"

/* Start from {0}. The arrays are stb_ds's. */
typedef struct {
    Colour *of_call;
    Colour *of_owner; /* By TextId; 0 until the owner has one. */
    uint32_t live_counts[BLOCK_COLOUR_COUNT];
    unsigned turn;
    size_t cues_done;
} Colours;

/* Colours the calls that are new. */
void colours_update(Colours *colours, const Reel *reel);
void colours_destroy(Colours *colours); /* Leaves it as {0}. */

Colour colours_of_block(const Colours *colours, const Timeline *timeline, uint32_t block);
