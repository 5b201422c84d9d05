#include "draw/chrome.h"

#include "base/arrays.h"
#include "draw/headings.h"
#include "draw/paint/widgets.h"
#include "draw/rows/charts/overview.h"
#include "draw/rows/heap_map.h"

bool chrome_is_compact(const Scene *scene) {
    return scene->painter->surface.height < px(scene->painter, 620);
}

static int spacing(const Scene *scene) {
    return px(scene->painter, chrome_is_compact(scene) ? 7 : 12);
}

void chrome_draw_title(const Scene *scene, Rect *area, const char *title, const char *remark) {
    Painter *painter = scene->painter;
    bool compact = chrome_is_compact(scene), upright = area->height > area->width * 9 / 10;
    TextStyle style = {FACE_PROSE_BOLD, compact ? 18 : 24, COLOUR_TEXT};
    Rect row = rect_cut_top(area, px(painter, compact ? 24 : 34));
    while (style.size > 16 && !text_fits(painter, style, row, title))
        style.size -= 2;
    rect_cut_left(&row, text_draw(painter, style, row, title) + px(painter, 20));

    TextStyle quiet = {FACE_PROSE, compact ? 12 : 14, COLOUR_QUIET, ALIGN_RIGHT};
    Phrase shown = format_phrase("%s", remark);
    if (upright && !text_fits(painter, quiet, row, remark)) {
        row = rect_cut_top(area, px(painter, 22));
        quiet.align = ALIGN_LEFT;
    }
    if (!text_fits(painter, quiet, row, remark))
        quiet.size = 12;
    headings_shorten(painter, quiet, row, &shown);
    text_draw(painter, quiet, row, shown.text);
    rect_cut_top(area, spacing(scene) * 3 / 4);
}

static TextStyle statement_style(const Scene *scene) {
    return (TextStyle){FACE_CODE_BOLD, chrome_is_compact(scene) ? 15 : 19, COLOUR_BAR_TEXT};
}

static TextStyle caption_style(const Scene *scene) {
    return (TextStyle){FACE_PROSE, chrome_is_compact(scene) ? 14 : 16,
                       scene->moment.asks ? COLOUR_QUESTION : COLOUR_BAR_TEXT};
}

static Phrase counter_text(const Scene *scene, uint32_t step) {
    return format_phrase("%s / %s", format_count(step).text,
                         format_count(reel_step_count(scene->reel)).text);
}

static int counter_width(const Scene *scene) {
    return text_width(scene->painter, (TextStyle){FACE_CODE, 13},
                      counter_text(scene, reel_step_count(scene->reel)).text) +
           px(scene->painter, 18);
}

static void plan_bar(const Scene *scene, BarPlan *plan, int width) {
    enum { MEASURED = 300 }; /* Enough to see the kinds of line that a long run repeats. */
    Painter *painter = scene->painter;
    *plan = (BarPlan){scene->story->revision, width, painter->scale};
    int statement = 0, caption = 0;
    for (uint32_t step = 1; step <= MIN(reel_step_count(scene->reel), MEASURED); step++)
        statement = MAX(statement, text_width(painter, statement_style(scene),
                                              headings_statement(scene, step).text));
    const Cue *cues = scene->script->cues;
    for (size_t i = 0; i < MIN(arrlenu(cues), MEASURED); i++) {
        if (cues[i].kind != CUE_SAY && cues[i].kind != CUE_ASK)
            continue;
        const char *text = script_text(scene->script, cues[i].text);
        caption = MAX(caption, text_width(painter, caption_style(scene), text));
        plan->caption_lines =
            MAX(plan->caption_lines, text_line_count(painter, caption_style(scene), width, text));
    }
    plan->caption_lines = MIN(plan->caption_lines, 3);
    int room = width - counter_width(scene) - px(painter, 24);
    if (caption == 0 || statement + caption <= room)
        plan->statement_width = MAX(room - caption, 1);
}

void chrome_draw_bar(const Scene *scene, Rect *area, BarPlan *plan) {
    Painter *painter = scene->painter;
    bool compact = chrome_is_compact(scene);
    int margin = px(painter, compact ? 10 : 18), width = area->width - 2 * margin;
    if (plan->revision != scene->story->revision || plan->width != width ||
        plan->scale != painter->scale)
        plan_bar(scene, plan, width);
    int row_height = px(painter, compact ? 22 : 28), padding = px(painter, compact ? 4 : 10);
    int below = plan->statement_width
                    ? 0
                    : plan->caption_lines * text_line_height(painter, caption_style(scene));
    if (below && !compact)
        padding = px(painter, 7);
    Rect bar = rect_cut_top(area, row_height + below + 2 * padding);
    rect_cut_top(area, spacing(scene));
    paint_rounded(painter, bar, px(painter, 9), COLOUR_BAR, COLOUR_BAR);

    Rect inside = rect_inset(bar, margin, padding), row = rect_cut_top(&inside, row_height);
    text_draw(painter, (TextStyle){FACE_CODE, 13, COLOUR_BAR_QUIET},
              rect_cut_left(&row, counter_width(scene)),
              counter_text(scene, scene->moment.step).text);
    TextStyle caption = caption_style(scene), statement = statement_style(scene);
    Phrase code = headings_moment(scene), where = headings_whereabouts(scene);
    const char *words_shown =
        scene->moment.caption ? script_text(scene->script, scene->moment.caption) : where.text;
    if (below) {
        text_draw_wrapped(painter, caption, inside, words_shown);
    } else if (scene->moment.caption || text_width(painter, caption, words_shown) +
                                                text_width(painter, statement, code.text) <
                                            row.width - margin) {
        caption.align = ALIGN_RIGHT;
        rect_cut_right(&row, text_draw(painter, caption, row, words_shown) + margin);
    }
    while (statement.size > 13 && !text_fits(painter, statement, row, code.text))
        statement.size -= 2;
    text_draw(painter, statement, row, code.text);
}

/* False, with nothing drawn, if the row has no room for it. */
static bool legend_entry(const Scene *scene, Rect *row, const char *label, Rect *swatch) {
    Painter *painter = scene->painter;
    bool tight = row->height < px(painter, 20) || painter->surface.width < px(painter, 900);
    TextStyle style = {FACE_PROSE, tight ? 12 : 13, COLOUR_QUIET};
    int swatch_width = px(painter, tight ? 15 : 22), space = px(painter, tight ? 5 : 7);
    if (swatch_width + space + text_width(painter, style, label) > row->width)
        return false;
    *swatch = rect_inset(rect_cut_left(row, swatch_width), 0, (row->height - px(painter, 14)) / 2);
    rect_cut_left(row, space);
    rect_cut_left(row, text_draw(painter, style, *row, label) + px(painter, tight ? 12 : 22));
    return true;
}

void chrome_draw_legend(const Scene *scene, Rect *area) {
    Painter *painter = scene->painter;
    Rect row = rect_cut_bottom(area, px(painter, chrome_is_compact(scene) ? 16 : 20)), swatch;
    rect_cut_bottom(area, spacing(scene) * 3 / 4);
    /* Where colours stand for owners, and nothing else names them, they replace plain "data". */
    bool with_owners = arrlen(scene->story->colours.groups) && !overview_suits(scene, *area);
    for (int kind = with_owners; kind < SPAN_KIND_COUNT; kind++) {
        if (!scene->story->has_kind[kind] ||
            !legend_entry(scene, &row, widget_bytes_name(scene->painter, kind), &swatch))
            continue;
        widget_bytes(painter, swatch, kind, COLOUR_BLOCK, 0);
        if (kind == SPAN_FREE || kind == SPAN_UNKNOWN)
            paint_outline(painter, swatch, 1, COLOUR_LINE);
        if (kind == SPAN_FREE && scene->story->has_kind[SPAN_HEADER])
            paint_fill(painter, rect_cut_left(&swatch, swatch.width / 4), COLOUR_HOLE_HEADER);
    }
    if (scene->story->has_leaks && !(scene->hidden & PART_LEAKS) &&
        legend_entry(scene, &row, scene_words(scene, "leaked"), &swatch)) {
        paint_fill(painter, swatch, COLOUR_BLOCK);
        heap_map_paint_leak(painter, swatch);
    }
    const Colours *colours = &scene->story->colours;
    const Leak *suspect = arrlen(scene->story->suspects) && !(scene->hidden & PART_LEAKS)
                              ? scene->story->suspects
                              : NULL;
    for (ptrdiff_t i = 0; with_owners && i < arrlen(colours->groups); i++) {
        uint32_t group = colours->groups[i];
        Phrase label = format_phrase(
            suspect && suspect->group == group ? scene_words(scene, "%s (leak?)") : "%s",
            owners_name(&scene->story->owners, group));
        if (legend_entry(scene, &row, label.text, &swatch))
            paint_fill(painter, swatch, colours->of_owner[group]);
    }
}
