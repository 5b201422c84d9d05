#include "window/typing/line.h"

#include "base/arrays.h"
#include "base/text/utf8.h"

#include <assert.h>
#include <string.h>

void line_destroy(TypedLine *line) {
    for_each (text, line->history)
        free(*text);
    arrfree(line->history);
}

void line_insert(TypedLine *line, uint32_t character) {
    char bytes[4], *at = line->text + line->caret;
    size_t length = utf8_put(utf8_harmless(character), bytes);
    if (strlen(line->text) + length >= sizeof line->text)
        return;
    memmove(at + length, at, strlen(at) + 1);
    memcpy(at, bytes, length);
    line->caret += length;
}

static bool continues_character(char byte) {
    return (byte & 0xC0) == 0x80;
}

void line_move(TypedLine *line, int direction) {
    assert(line->caret <= strlen(line->text) && "the caret stays in the line");
    if (direction < 0 ? line->caret == 0 : !line->text[line->caret])
        return;
    do
        line->caret += direction;
    while (continues_character(line->text[line->caret]));
}

void line_delete(TypedLine *line, int direction) {
    size_t from = line->caret;
    line_move(line, direction);
    char *end = line->text + MAX(from, line->caret);
    line->caret = MIN(from, line->caret);
    memmove(line->text + line->caret, end, strlen(end) + 1);
}

void line_recall(TypedLine *line, int direction) {
    size_t count = arrlenu(line->history);
    if (line->steps_back == (direction < 0 ? count : 0))
        return;
    if (line->steps_back == 0)
        memcpy(line->draft, line->text, sizeof line->draft);
    line->steps_back -= direction;
    const char *text = line->steps_back ? line->history[count - line->steps_back] : line->draft;
    line->caret = strlen(text);
    memcpy(line->text, text, line->caret + 1);
}

void line_clear(TypedLine *line) {
    line->text[0] = '\0';
    line->caret = line->steps_back = 0;
}

void line_remember(TypedLine *line) {
    if (!arrlen(line->history) || strcmp(arrlast(line->history), line->text) != 0)
        arrput(line->history, memory_copy_text(line->text, strlen(line->text)));
    line_clear(line);
}
