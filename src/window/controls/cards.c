#include "window/controls/cards.h"

#include "base/arrays.h"
#include "draw/paint/text.h"
#include "window/controls/keys.h"

enum { MARGIN_UNITS = 16, SPACE_UNITS = 8, WIDEST_UNITS = 900 };

static Rect narrowed(Rect rect, int width) {
    return rect_inset(rect, MAX(rect.width - width, 0) / 2, 0);
}

static Rect cut_card(Painter *painter, Rect *area, int width, int height) {
    Rect card = narrowed(rect_cut_bottom(area, height), width);
    rect_cut_bottom(area, px(painter, SPACE_UNITS));
    return card;
}

static int wrapped_height(Painter *painter, TextStyle style, int width, const char *text) {
    return *text ? text_line_count(painter, style, width, text) * text_line_height(painter, style)
                 : 0;
}

void card_draw_message(Painter *painter, Rect *area, const char *message) {
    TextStyle style = {FACE_PROSE, 14, COLOUR_BAR_TEXT};
    int margin = px(painter, MARGIN_UNITS), space = px(painter, SPACE_UNITS);
    int width = MIN(text_width(painter, style, message) + space, area->width - 2 * margin);
    int height = wrapped_height(painter, style, width, message);
    Rect card = cut_card(painter, area, width + 2 * margin, height + 2 * space);
    paint_rounded(painter, card, space, COLOUR_BAR, COLOUR_BAR_QUIET);
    text_draw_wrapped(painter, style, rect_inset(card, margin, space), message);
}

static Phrase error_heading(const Painter *painter, const Error *error) {
    const char *file = os_path_name(error->file);
    if (error->line)
        return format_phrase(words(painter->language, "Error in %s, line %u"), file, error->line);
    if (*file)
        return format_phrase(words(painter->language, "Error in %s"), file);
    return format_phrase("%s", words(painter->language, "That did not work"));
}

/* The line at fault, with a bar under the place. */
static void draw_quote(Painter *painter, Rect box, const Error *error) {
    TextStyle code = {FACE_CODE, 14, COLOUR_TEXT};
    paint_rounded(painter, box, px(painter, 5), COLOUR_CARD, COLOUR_CARD);
    Rect line = rect_inset(box, px(painter, SPACE_UNITS), px(painter, 3));
    text_draw(painter, code, line, error->quote);
    int cell = text_width(painter, code, "m");
    Rect bar = {line.x + (int)error->caret * cell, rect_bottom(line) - px(painter, 3), cell,
                px(painter, 3)};
    paint_fill(painter, rect_intersect(bar, line), COLOUR_FAILURE);
}

void card_draw_error(Painter *painter, Rect *area, const Error *error) {
    TextStyle heading = {FACE_PROSE_BOLD, 15, COLOUR_FAILURE};
    TextStyle message = {FACE_PROSE, 15, COLOUR_TEXT}, hint = {FACE_PROSE, 14, COLOUR_TEXT};
    int margin = px(painter, MARGIN_UNITS), space = px(painter, SPACE_UNITS);
    int width = MIN(px(painter, WIDEST_UNITS), area->width) - 2 * margin;
    int heading_height = px(painter, 24), quote_height = error->quote[0] ? px(painter, 40) : 0;
    int message_height = wrapped_height(painter, message, width, error->message);
    int hint_height = wrapped_height(painter, hint, width, error->hint);
    Rect card = cut_card(painter, area, width + 2 * margin,
                         heading_height + message_height + quote_height + hint_height + 3 * space);
    paint_rounded(painter, card, space, COLOUR_FAILURE_TINT, COLOUR_FAILURE);
    Rect inside = rect_inset(card, margin, space * 3 / 2);
    text_draw(painter, heading, rect_cut_top(&inside, heading_height),
              error_heading(painter, error).text);
    text_draw_wrapped(painter, message, rect_cut_top(&inside, message_height), error->message);
    if (quote_height)
        draw_quote(painter, rect_inset(rect_cut_top(&inside, quote_height), 0, px(painter, 5)),
                   error);
    text_draw_wrapped(painter, hint, inside, error->hint);
}

static void draw_help_line(Painter *painter, Rect row, KeyHelp line, bool tight) {
    TextStyle keys = {FACE_CODE_BOLD, tight ? 12 : 14, COLOUR_QUESTION};
    TextStyle meaning = {FACE_PROSE, tight ? 12 : 14, COLOUR_BAR_TEXT};
    text_draw(painter, keys, rect_cut_left(&row, px(painter, tight ? 100 : 122)),
              words(painter->language, line.keys));
    text_draw(painter, meaning, row, words(painter->language, line.meaning));
}

void card_draw_help(const Viewer *viewer, Painter *painter, Rect area) {
    enum { COLUMN_UNITS = 380, TIGHT_COLUMN_UNITS = 295, ROW_UNITS = 28, HEADING_UNITS = 34 };
    KeyHelp *lines = NULL;
    keys_list_help(viewer, &lines);
    int margin = px(painter, MARGIN_UNITS), heading_height = px(painter, HEADING_UNITS);
    int columns = area.width >= 2 * px(painter, TIGHT_COLUMN_UNITS) + 2 * margin ? 2 : 1;
    int rows = MAX(((int)arrlen(lines) + columns - 1) / columns, 1);
    int row_height =
        MIN(px(painter, ROW_UNITS), (area.height - 2 * margin - heading_height) / rows);
    row_height = MAX(row_height, px(painter, 16));
    Rect card = narrowed(area, columns * px(painter, COLUMN_UNITS) + 2 * margin);
    card = rect_inset(card, 0,
                      MAX(area.height - rows * row_height - heading_height - 2 * margin, 0) / 2);
    paint_rounded(painter, card, px(painter, 10), COLOUR_BAR, COLOUR_BAR_QUIET);
    Rect inside = rect_inset(card, margin, margin), column = {0};
    text_draw(painter, (TextStyle){FACE_PROSE_BOLD, 18, COLOUR_BAR_TEXT},
              rect_cut_top(&inside, heading_height), words(painter->language, "Keys"));
    int column_width = inside.width / columns;
    bool tight = column_width < px(painter, COLUMN_UNITS - 10) || row_height < px(painter, 19);
    for (int i = 0; i < arrlen(lines); i++) {
        if (i % rows == 0)
            column = rect_cut_left(&inside, column_width);
        draw_help_line(painter, rect_cut_top(&column, row_height), lines[i], tight);
    }
    arrfree(lines);
}
