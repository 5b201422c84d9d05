/* linux_fonts.c: finds installed fonts through fontconfig. */
#include "base/os/platform.h"

#include "base/text/format.h"
#include "base/text/utf8.h"

#include <fontconfig/fontconfig.h>

OsFonts *os_fonts_open(void) {
    return (OsFonts *)FcInitLoadConfigAndFonts();
}

void os_fonts_close(OsFonts *fonts) {
    if (fonts)
        FcConfigDestroy((FcConfig *)fonts);
}

char *os_fonts_suggest(OsFonts *fonts, uint32_t character, bool bold, unsigned attempt,
                       int *index) {
    if (attempt) /* The first match is the best. */
        return NULL;
    /* The language only chooses between the national forms of Han characters. */
    Phrase query = format_phrase("sans-serif:scalable=true:color=false:charset=%x%s%s", character,
                                 utf8_is_wide(character) ? ":lang=zh-cn" : "", bold ? ":bold" : "");
    FcPattern *wanted = FcNameParse((const FcChar8 *)query.text);
    FcConfigSubstitute((FcConfig *)fonts, wanted, FcMatchPattern);
    FcDefaultSubstitute(wanted);
    FcPattern *match = FcFontMatch((FcConfig *)fonts, wanted, &(FcResult){0});
    FcPatternDestroy(wanted);
    if (!match)
        return NULL;
    FcChar8 *file = NULL;
    char *path = NULL;
    if (FcPatternGetString(match, FC_FILE, 0, &file) == FcResultMatch &&
        FcPatternGetInteger(match, FC_INDEX, 0, index) == FcResultMatch)
        path = memory_copy_text((char *)file, strlen((char *)file));
    FcPatternDestroy(match);
    return path;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the browser's writes to them.
bool os_fonts_draw(uint32_t character, bool bold, int size_px, uint8_t *square, int *advance_px) {
    (void)character, (void)bold, (void)size_px, (void)square, (void)advance_px;
    return false;
}

const char *os_fonts_hint(uint32_t character) {
    if (utf8_is_wide(character))
        return "install the package fonts-noto-cjk";
    bool is_symbol = character >= 0x1F000 || (character >= 0x2300 && character < 0x2C00);
    return is_symbol ? "install the package fonts-symbola" : "install the package fonts-noto-core";
}
