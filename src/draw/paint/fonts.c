#include "draw/paint/fonts.h"

#include "base/arrays.h"
#include "base/embedded.h"
#include "base/text/utf8.h"

#include <SDL_ttf.h>
#include <fontconfig/fontconfig.h>
#include <hb.h>

enum { MAX_WORD_BYTES = 96, MAX_CACHED_WORDS = 4096, MAX_CACHED_FONTS = 96 };
enum { BUILT_IN = -1, MISSING = -2 };

/* One serves all sizes, since an open CJK face takes megabytes. */
typedef struct {
    TTF_Font *face;
    bool for_bold;
    FcCharSet *characters;
} SystemFace;

struct Font {
    Fonts *fonts;
    Face face;
    int size_px;
    TTF_Font *built_in;

    Sprite ascii[128]; /* Rendered on first use. */
    struct {
        char *key;
        Sprite value;
    } * words;
};

struct Fonts {
    Font **open;
    FcConfig *system; /* Loaded on first need, since that takes longer than a small export. */
    SystemFace *system_faces;
    uint32_t *missing;
};

/* Two things here are shared by all threads: FreeType's list of open faces, and the seed that
 * stb_ds gives each new map. */
static SDL_SpinLock shared_state;

Fonts *fonts_create(Error *error) {
    if (TTF_Init() == 0)
        return memory_zeroed(1, sizeof(Fonts));
    error_set(error, "cannot start the text library: %s", TTF_GetError());
    return NULL;
}

static void forget_words(Font *font) {
    for (ptrdiff_t i = 0; i < shlen(font->words); i++)
        free(font->words[i].value.levels);
    shfree(font->words);
}

static void start_words(Font *font) {
    SDL_AtomicLock(&shared_state);
    sh_new_arena(font->words);
    SDL_AtomicUnlock(&shared_state);
}

static void close_face(TTF_Font *face) {
    SDL_AtomicLock(&shared_state);
    TTF_CloseFont(face);
    SDL_AtomicUnlock(&shared_state);
}

static void close_fonts(Fonts *fonts) {
    for_each (entry, fonts->open) {
        Font *font = *entry;
        close_face(font->built_in);
        for (size_t i = 0; i < COUNT_OF(font->ascii); i++)
            free(font->ascii[i].levels);
        forget_words(font);
        free(font);
    }
    arrfree(fonts->open);
}

void fonts_destroy(Fonts *fonts) {
    close_fonts(fonts);
    for_each (face, fonts->system_faces) {
        close_face(face->face);
        FcCharSetDestroy(face->characters);
    }
    arrfree(fonts->system_faces);
    arrfree(fonts->missing);
    if (fonts->system)
        FcConfigDestroy(fonts->system);
    free(fonts);
    TTF_Quit();
}

static TTF_Font *open_face(SDL_RWops *source, int index, int size_px) {
    SDL_AtomicLock(&shared_state);
    TTF_Font *face = TTF_OpenFontIndexRW(source, 1, size_px, index);
    SDL_AtomicUnlock(&shared_state);
    if (face)
        TTF_SetFontHinting(face, TTF_HINTING_LIGHT);
    return face;
}

Font *fonts_get(Fonts *fonts, Face face, int size_px) {
    for_each (font, fonts->open)
        if ((*font)->face == face && (*font)->size_px == size_px)
            return *font;
    if (arrlen(fonts->open) == MAX_CACHED_FONTS) /* A window that is resized again and again. */
        close_fonts(fonts);
    const EmbeddedFile *file = &embedded_faces[face];
    Font *font = memory_resize(NULL, sizeof *font);
    *font = (Font){fonts, face, size_px};
    font->built_in =
        open_face(SDL_RWFromConstMem(file->start, (int)(file->end - file->start)), 0, size_px);
    start_words(font);
    arrput(fonts->open, font);
    return font;
}

static bool is_bold(const Font *font) {
    return font->face == FACE_PROSE_BOLD || font->face == FACE_CODE_BOLD;
}

static bool add_system_face(const Font *font, uint32_t character) {
    Fonts *fonts = font->fonts;
    if (!fonts->system)
        fonts->system = FcInitLoadConfigAndFonts();
    /* The language only chooses between the national forms of Han characters. */
    Phrase query =
        format_phrase("sans-serif:scalable=true:color=false:charset=%x%s%s", character,
                      utf8_is_wide(character) ? ":lang=zh-cn" : "", is_bold(font) ? ":bold" : "");
    FcPattern *wanted = FcNameParse((const FcChar8 *)query.text);
    FcConfigSubstitute(fonts->system, wanted, FcMatchPattern);
    FcDefaultSubstitute(wanted);
    FcResult result;
    FcPattern *match = FcFontMatch(fonts->system, wanted, &result);
    FcChar8 *path = NULL;
    int index = 0;
    SystemFace face = {.for_bold = is_bold(font)};
    if (match && FcPatternGetString(match, FC_FILE, 0, &path) == FcResultMatch &&
        FcPatternGetInteger(match, FC_INDEX, 0, &index) == FcResultMatch &&
        FcPatternGetCharSet(match, FC_CHARSET, 0, &face.characters) == FcResultMatch &&
        FcCharSetHasChar(face.characters, character))
        face.face = open_face(SDL_RWFromFile((const char *)path, "rb"), index, font->size_px);
    if (face.face) {
        face.characters = FcCharSetCopy(face.characters);
        arrput(fonts->system_faces, face);
    }
    if (match)
        FcPatternDestroy(match);
    FcPatternDestroy(wanted);
    return face.face;
}

/* BUILT_IN, MISSING, or the index of a SystemFace. */
static int source_of(Font *font, uint32_t character) {
    Fonts *fonts = font->fonts;
    if (character < 0x80 || TTF_GlyphIsProvided32(font->built_in, character))
        return BUILT_IN;
    for_each (face, fonts->system_faces)
        if (face->for_bold == is_bold(font) && FcCharSetHasChar(face->characters, character))
            return (int)(face - fonts->system_faces);
    for_each (missing, fonts->missing)
        if (*missing == character)
            return MISSING;
    if (add_system_face(font, character))
        return (int)arrlen(fonts->system_faces) - 1;
    arrput(fonts->missing, character);
    return MISSING;
}

bool fonts_have(Fonts *fonts, uint32_t character) {
    return character < 0x80 || source_of(fonts_get(fonts, FACE_PROSE, 14), character) != MISSING;
}

static TTF_Font *face_for(Font *font, uint32_t character) {
    int source = source_of(font, character);
    if (source < 0)
        return font->built_in;
    TTF_Font *face = font->fonts->system_faces[source].face;
    TTF_SetFontSize(face, font->size_px);
    /* Indic and South-East Asian scripts are shaped rightly only when they are named. */
    char script[5] = "";
    hb_tag_to_string(hb_unicode_script(hb_unicode_funcs_get_default(), character), script);
    TTF_SetFontScriptName(face, script);
    return face;
}

static uint8_t level_at(const SDL_Surface *surface, int x, int y) {
    int coverage = ((const uint8_t *)surface->pixels)[y * surface->pitch + x];
    return (uint8_t)((coverage * BLEND_STEPS + 127) / 255);
}

static Rect inked_part(const SDL_Surface *surface) {
    int left = surface->w, right = 0, top = surface->h, bottom = 0;
    for (int y = 0; y < surface->h; y++) {
        for (int x = 0; x < surface->w; x++) {
            if (level_at(surface, x, y)) {
                left = MIN(left, x), right = MAX(right, x + 1);
                top = MIN(top, y), bottom = y + 1;
            }
        }
    }
    return right ? (Rect){left, top, right - left, bottom - top} : (Rect){0};
}

static Sprite render(Font *font, const char *word, uint32_t first_character) {
    TTF_Font *face = face_for(font, first_character);
    /* A shaded surface's indices are coverage. */
    SDL_Surface *surface = TTF_RenderUTF8_Shaded(face, word, (SDL_Color){255, 255, 255, 255},
                                                 (SDL_Color){0, 0, 0, 255});
    if (!surface) /* The text has no width. */
        return (Sprite){0};
    Sprite sprite = {.advance = surface->w, .ink = inked_part(surface)};
    uint8_t *out = sprite.levels =
        memory_zeroed((size_t)sprite.ink.width, (size_t)sprite.ink.height);
    for (int y = sprite.ink.y; y < rect_bottom(sprite.ink); y++)
        for (int x = sprite.ink.x; x < rect_right(sprite.ink); x++)
            *out++ = level_at(surface, x, y);
    sprite.ink.y -= TTF_FontAscent(face);
    SDL_FreeSurface(surface);

    /* The surface also holds what overhangs, which must not move a lone glyph or its successor. */
    int left = 0;
    if (!word[1] &&
        TTF_GlyphMetrics32(face, first_character, &left, NULL, NULL, NULL, &sprite.advance) == 0)
        sprite.ink.x += MIN(left, 0);
    return sprite;
}

static bool stands_alone(const Font *font, uint32_t character) {
    if (character >= 0x80)
        return utf8_is_wide(character);
    return font->face >= FACE_CODE || character <= ' ' || (character >= '0' && character <= '9');
}

const Sprite *font_next_sprite(Font *font, const char **at, const char *end) {
    const char *start = *at;
    uint32_t first = utf8_next(at, end);
    for (const char *ahead = *at; !stands_alone(font, first) && ahead < end; *at = ahead) {
        uint32_t next = utf8_next(&ahead, end);
        if (stands_alone(font, next) || ahead - start >= MAX_WORD_BYTES ||
            source_of(font, next) != source_of(font, first))
            break;
    }
    char word[MAX_WORD_BYTES];
    memcpy(word, start, (size_t)(*at - start));
    word[*at - start] = '\0';
    if (first < 0x80 && !word[1]) {
        if (!font->ascii[first].levels)
            font->ascii[first] = render(font, word, first);
        return &font->ascii[first];
    }
    ptrdiff_t index = shgeti(font->words, word);
    if (index < 0) {
        if (shlen(font->words) == MAX_CACHED_WORDS) {
            forget_words(font);
            start_words(font);
        }
        Sprite sprite = render(font, word, first);
        index = shputi(font->words, word, sprite);
    }
    return &font->words[index].value;
}
