#include "draw/rows/grid.h"

#include "base/arrays.h"
#include "draw/chrome.h"
#include "draw/rows/panel.h"

/* The grid whose cells come nearest to a panel's natural shape, a little wider than high. */
static int column_count(Rect area, int panel_count) {
    int best = 1, best_score = 0;
    for (int columns = 1; columns <= panel_count; columns++) {
        int rows = (panel_count + columns - 1) / columns;
        int score = MIN(area.width / columns * 4 / 5, area.height / rows);
        if (score > best_score) {
            best = columns;
            best_score = score;
        }
    }
    return best;
}

void grid_draw(const Scene *scene, Rect area) {
    int count = (int)scene->reel->panel_count, columns = column_count(area, count);
    if (count == 0)
        return;
    int rows = (count + columns - 1) / columns;
    int space = px(scene->painter, chrome_is_compact(scene) ? 7 : count > 2 ? 12 : 16);
    int width = (area.width + space) / columns - space,
        height = (area.height + space) / rows - space;
    for (int i = 0; i < count; i++) {
        int row = i / columns, in_row = MIN(count - row * columns, columns);
        int x = area.x + (columns - in_row) * (width + space) / 2 + i % columns * (width + space);
        panel_draw(scene, (size_t)i,
                   (Rect){x, area.y + row * (height + space), MAX(width, 0), MAX(height, 0)});
    }
}
