/* fonts.h: turns text into cached sprites, from the built-in faces or a system fallback.
 *
 * Prose is cached as shaped words, because single glyphs lose their kerning. Code and digits are
 * cached as single glyphs, because whole strings get ligatures and never repeat. */
#pragma once

#include "draw/paint/text.h"

typedef struct {
    int advance;
    Rect ink;        /* From the pen, which stands on the baseline. */
    uint8_t *levels; /* 0 to BLEND_STEPS for each pixel of `ink`. */
} Sprite;

typedef struct Fonts Fonts;
/* One face at one size. */
typedef struct Font Font;

Fonts *fonts_create(Error *error);
void fonts_destroy(Fonts *fonts);
Font *fonts_get(Fonts *fonts, Face face, int size_px);
/* Whether some face, built in or installed, has the character. */
bool fonts_have(Fonts *fonts, uint32_t character);

/* The word or glyph at *at, which moves past it. Valid until the next call. */
const Sprite *font_next_sprite(Font *font, const char **at, const char *end);
