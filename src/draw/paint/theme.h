/* theme.h: the fixed palette that every picture is drawn in. */
#pragma once

#include "script/script.h"

typedef struct {
    uint8_t red, green, blue;
} Rgb;

/* An index into the palette: one of the names below, or a shade between two of them. */
typedef uint8_t Colour;

enum {
    COLOUR_PAGE,
    COLOUR_CARD,
    COLOUR_LINE,
    COLOUR_TEXT,
    COLOUR_QUIET,
    COLOUR_BAR, /* The dark strip that holds the statement; also for tooltips. */
    COLOUR_BAR_TEXT,
    COLOUR_BAR_QUIET,
    COLOUR_HEADER,
    COLOUR_FREE,
    COLOUR_HOLE_HEADER,
    COLOUR_CHART,
    COLOUR_SUCCESS,
    COLOUR_SUCCESS_TINT,
    COLOUR_FAILURE,
    COLOUR_FAILURE_TINT,
    COLOUR_CAUTION,
    COLOUR_CAUTION_TINT,
    COLOUR_QUESTION,   /* Ink on the bar. */
    COLOUR_BLOCK_TEXT, /* Ink on any block colour. */
    COLOUR_BLOCK,      /* The first of BLOCK_COLOUR_COUNT. */
    COLOUR_BLOCK_GREY = COLOUR_BLOCK + BLOCK_COLOUR_COUNT,
    COLOUR_NAMED_COUNT,
    COLOUR_TRANSPARENT = 255 /* Never drawn; GIFs use it for unchanged pixels. */
};

typedef struct {
    Rgb palette[256];
} Theme;

Theme theme_make(bool dark);
/* The entry nearest to `from` moved by `share` (0 to 1) towards `to`. */
Colour theme_mix(const Theme *theme, Colour from, Colour to, float share);
