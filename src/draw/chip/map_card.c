/* map_card.c: the side card of a map. */
#include "analysis/chip/facts.h"
#include "base/arrays.h"
#include "draw/chip/side.h"
#include "draw/chrome.h"
#include "draw/paint/widgets.h"

#include <string.h>

enum { MOST_BARS = 12, HEADING_UNITS = 32 };

static Statistic figure(uint64_t size_bytes, const char *label) {
    return (Statistic){size_bytes == UNKNOWN ? (Figure){"?"} : format_count(size_bytes), label,
                       COLOUR_TEXT};
}

static void draw_formula(Painter *painter, Rect row, const char *memory, const char *formula,
                         uint64_t size_bytes, int formula_length) {
    Figure size = format_bytes(size_bytes);
    Phrase aligned = format_phrase("%-5s = %-*s = %s", memory, formula_length, formula, size.text);
    Phrase plain = format_phrase("%s = %s = %s", memory, formula, size.text);
    TextStyle code = {FACE_CODE, 13, COLOUR_TEXT}, prose = {FACE_PROSE, 12, COLOUR_TEXT};
    /* Both rows decide alike, since they are equally long but for a digit or two. */
    if (text_fits(painter, code, row, format_phrase("%*s", formula_length + 22, "0").text) &&
        text_fits(painter, code, row, aligned.text))
        text_draw(painter, code, row, aligned.text);
    else
        text_draw(painter, prose, row,
                  text_fits(painter, prose, row, plain.text)
                      ? plain.text
                      : format_phrase("%s = %s", memory, size.text).text);
}

static void draw_figures(Painter *painter, const Chip *chip, Rect *area) {
    const Statistic figures[] = {
        figure(chip->code_bytes, "Code"), figure(chip->ro_bytes, "RO-data"),
        figure(chip->rw_bytes, "RW-data"), figure(chip->zi_bytes, "ZI-data")};
    int per_row = area->width < px(painter, 260) ? 2 : 4;
    for (size_t i = 0; i < COUNT_OF(figures); i += (size_t)per_row)
        widget_statistics(painter, rect_cut_top(area, px(painter, STATISTIC_UNITS)), figures + i,
                          per_row);
}

static void draw_program_size(const Scene *scene, Rect *area, bool roomy) {
    Painter *painter = scene->painter;
    const Chip *chip = scene->script->chip;
    if (roomy)
        widget_heading(painter, area, scene_words(scene, "Program size"));
    draw_figures(painter, chip, area);
    rect_cut_top(area, px(painter, roomy ? 12 : 2));
    const char *flash = chip_flash_formula(chip, painter->language);
    const char *ram = chip_ram_formula(chip, painter->language);
    int length = (int)MAX(strlen(flash), strlen(ram)), height = px(painter, roomy ? 22 : 18);
    draw_formula(painter, rect_cut_top(area, height), "Flash", flash, chip->flash_used_bytes,
                 length);
    draw_formula(painter, rect_cut_top(area, height), "RAM", ram, chip->ram_used_bytes, length);
    rect_cut_top(area, px(painter, roomy ? 20 : 4));
}

static void draw_largest(const Scene *scene, Rect area) {
    Painter *painter = scene->painter;
    const Chip *chip = scene->script->chip;
    int room = (area.height - px(painter, HEADING_UNITS - 8)) / px(painter, BAR_UNITS);
    Object largest[MOST_BARS];
    size_t count = chip_largest(chip, MEMORY_RAM, painter->language, largest,
                                (size_t)CLAMP(room, 0, MOST_BARS));
    if (count)
        widget_heading(painter, &area, scene_words(scene, "Largest in RAM"));
    for (const Object *object = largest; object < largest + count; object++)
        widget_bar(painter, rect_cut_top(&area, px(painter, BAR_UNITS)), object->name,
                   format_bytes(object->size_bytes).text,
                   (double)object->size_bytes / (double)largest[0].size_bytes,
                   object->address == UNKNOWN ? COLOUR_BLOCK_GREY
                                              : chip_colour_at(chip, object->address));
}

static void draw_two_heaps(const Scene *scene, Rect *area) {
    Painter *painter = scene->painter;
    Phrase remark = chip_two_heaps_remark(scene->script->chip, painter->language);
    int lines =
        text_line_count(painter, (TextStyle){FACE_PROSE, area->width < px(painter, 300) ? 12 : 14},
                        area->width - px(painter, 22), remark.text);
    int height = widget_note_height(painter, lines);
    if (height > area->height)
        return;
    widget_note(painter, rect_cut_bottom(area, height), TONE_CAUTION, FACE_PROSE_BOLD,
                scene_words(scene, "Two heaps"), remark.text);
    rect_cut_bottom(area, px(painter, 6));
}

Rect chip_side_card(const Scene *scene, Rect card) {
    Rect area = widget_card(scene->painter, card);
    /* It is narrow by design, and keeps the margins of its wide neighbour. */
    return chrome_is_compact(scene)
               ? area
               : rect_inset(card, px(scene->painter, 16), px(scene->painter, 13));
}

void chip_side_draw_sizes(const Scene *scene, Rect card) {
    Painter *painter = scene->painter;
    Rect area = chip_side_card(scene, card), rest = area;
    bool is_wide = area.width > area.height * 3 / 2;
    if (is_wide) {
        rest = rect_cut_right(&area, area.width * 45 / 100);
        rect_cut_right(&area, px(painter, 24));
    }
    draw_program_size(scene, &area, area.height >= px(painter, is_wide ? 230 : 400));
    if (chip_has_two_heaps(scene->script->chip))
        draw_two_heaps(scene, &area);
    draw_largest(scene, is_wide ? rest : area);
}
