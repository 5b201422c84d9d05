#include "draw/paint/theme.h"

#include "base/arrays.h"

#include <limits.h>

static const struct {
    uint32_t light, dark;
} named[COLOUR_NAMED_COUNT] = {
    [COLOUR_PAGE] = {0xF6F7F9, 0x0E131A},
    [COLOUR_CARD] = {0xFFFFFF, 0x171E28},
    [COLOUR_LINE] = {0xD9DEE5, 0x333E4D},
    [COLOUR_TEXT] = {0x16202C, 0xE9EDF3},
    [COLOUR_QUIET] = {0x5B6675, 0x9CA8B8},
    [COLOUR_BAR] = {0x16202C, 0x2A3545},
    [COLOUR_BAR_TEXT] = {0xFFFFFF, 0xFFFFFF},
    [COLOUR_BAR_QUIET] = {0xA3AEBD, 0xAEB9C8},
    [COLOUR_HEADER] = {0x39434F, 0xC5CDD8},
    [COLOUR_FREE] = {0xEDF0F4, 0x252E3B},
    [COLOUR_HOLE_HEADER] = {0xB9C1CC, 0x4C586A},
    [COLOUR_CHART] = {0x8695A8, 0x6F7F95},
    [COLOUR_SUCCESS] = {0x157A52, 0x5FD6A2},
    [COLOUR_SUCCESS_TINT] = {0xE6F5EE, 0x16332B},
    [COLOUR_FAILURE] = {0xC62F2F, 0xFF7B7B},
    [COLOUR_FAILURE_TINT] = {0xFCECEC, 0x3D2026},
    [COLOUR_CAUTION] = {0x8A5A00, 0xF2C063},
    [COLOUR_CAUTION_TINT] = {0xFFF4E0, 0x382E1B},
    [COLOUR_QUESTION] = {0xFFD479, 0xFFD479},
    [COLOUR_BLOCK_TEXT] = {0x16202C, 0x0E131A},
    [COLOUR_BLOCK] = {0x56B4E9, 0x56B4E9},
    {0x3CC39A, 0x3CC39A},
    {0xF08A5D, 0xF08A5D},
    {0xB79CED, 0xB79CED},
    {0xE892BD, 0xE892BD},
    {0x7F9CF5, 0x7F9CF5},
    {0x9CCB5A, 0x9CCB5A},
    {0x5FD0D6, 0x5FD0D6},
    [COLOUR_BLOCK_GREY] = {0x9AA5B3, 0x8793A3},
};

/* Ink on background, and how many shades between them the palette needs. */
static const struct {
    Colour ink, background;
    int shades;
} ramps[] = {
    {COLOUR_TEXT, COLOUR_CARD, 13},           {COLOUR_QUIET, COLOUR_CARD, 6},
    {COLOUR_QUIET, COLOUR_FREE, 6},           {COLOUR_BAR_TEXT, COLOUR_BAR, 6},
    {COLOUR_BAR_QUIET, COLOUR_BAR, 6},        {COLOUR_QUESTION, COLOUR_BAR, 6},
    {COLOUR_SUCCESS, COLOUR_SUCCESS_TINT, 6}, {COLOUR_FAILURE, COLOUR_FAILURE_TINT, 6},
    {COLOUR_CAUTION, COLOUR_CAUTION_TINT, 6}, {COLOUR_TEXT, COLOUR_SUCCESS_TINT, 6},
    {COLOUR_TEXT, COLOUR_FAILURE_TINT, 6},    {COLOUR_TEXT, COLOUR_CAUTION_TINT, 6},
    {COLOUR_FAILURE, COLOUR_CARD, 6},         {COLOUR_LINE, COLOUR_PAGE, 2},
};

static int distance(Rgb a, Rgb b) {
    int red = a.red - b.red, green = a.green - b.green, blue = a.blue - b.blue;
    return 3 * red * red + 4 * green * green + 2 * blue * blue;
}

static Colour nearest(const Theme *theme, int count, Rgb wanted) {
    int best = 0, best_distance = INT_MAX;
    for (int i = 0; i < count; i++) {
        int off = distance(theme->palette[i], wanted);
        if (off < best_distance) {
            best = i;
            best_distance = off;
        }
    }
    return (Colour)best;
}

static uint8_t between(int from, int to, float share) {
    return (uint8_t)((float)from + (float)(to - from) * share + 0.5F);
}

static Rgb mixed(const Theme *theme, Colour from, Colour to, float share) {
    Rgb a = theme->palette[from], b = theme->palette[to];
    return (Rgb){between(a.red, b.red, share), between(a.green, b.green, share),
                 between(a.blue, b.blue, share)};
}

/* Leaves out shades that the eye could not tell from an entry that is there. */
static void add_ramp(Theme *theme, int *count, Colour ink, Colour background, int shades) {
    enum { INDISTINCT = 9 * 3 * 3 };
    for (int i = 1; i <= shades && *count < COLOUR_TRANSPARENT; i++) {
        Rgb shade = mixed(theme, background, ink, (float)i / (float)(shades + 1));
        if (distance(theme->palette[nearest(theme, *count, shade)], shade) > INDISTINCT)
            theme->palette[(*count)++] = shade;
    }
}

Theme theme_make(bool dark) {
    Theme theme;
    /* Entries that stay unused repeat the first, so no search for a nearest colour ends on one. */
    for (int i = 0; i < 256; i++) {
        int entry = i < COLOUR_NAMED_COUNT ? i : 0;
        uint32_t hex = dark ? named[entry].dark : named[entry].light;
        theme.palette[i] = (Rgb){(uint8_t)(hex >> 16), (uint8_t)(hex >> 8), (uint8_t)hex};
    }
    int count = COLOUR_NAMED_COUNT;
    for (size_t i = 0; i < COUNT_OF(ramps); i++)
        add_ramp(&theme, &count, ramps[i].ink, ramps[i].background, ramps[i].shades);
    for (int block = COLOUR_BLOCK; block <= COLOUR_BLOCK_GREY; block++) {
        add_ramp(&theme, &count, COLOUR_BLOCK_TEXT, (Colour)block, 6);
        add_ramp(&theme, &count, (Colour)block, COLOUR_FREE, 6);
    }
    add_ramp(&theme, &count, COLOUR_QUESTION, COLOUR_FREE, 6); /* It is a task's colour too. */
    return theme;
}

Colour theme_mix(const Theme *theme, Colour from, Colour to, float share) {
    if (share <= 0 || share >= 1)
        return share <= 0 ? from : to;
    return nearest(theme, COLOUR_TRANSPARENT, mixed(theme, from, to, share));
}
