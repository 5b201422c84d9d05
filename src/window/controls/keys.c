#include "window/controls/keys.h"

#include "base/arrays.h"
#include "window/save.h"
#include "window/typing/play.h"

#include <ctype.h>

static const double SLOWEST = 1.0 / 16, FASTEST = 1 << 20;

/* `which` is the place of the key among its binding's keys. */
typedef void KeyAction(Viewer *viewer, int which);

static void play_or_pause(Viewer *viewer, int which) {
    (void)which;
    Player *player = &viewer->player;
    if (player->story && player_is_at_end(player) && !viewer->source->is_open &&
        viewer->playlist.current + 1 >= viewer->playlist.count) {
        player_play_from(player, 0);
        return;
    }
    player->playing = !player->playing;
    player->stepping = false;
}

/* Even places go back, odd ones forward. */
static void step(Viewer *viewer, int which) {
    viewer_step(viewer, which % 2 ? 1 : -1);
}

static void go_to_an_end(Viewer *viewer, int to_last) {
    player_seek(&viewer->player, to_last ? UINT32_MAX : 0);
    viewer->player.playing = to_last && viewer->source->is_open;
}

static void go_to_trouble(Viewer *viewer, int backward) {
    Player *player = &viewer->player;
    uint32_t found = backward ? troubles_before(&viewer->troubles, player->step)
                              : troubles_from(&viewer->troubles, player->step + 1);
    if (found && found >= player->range.first && found <= player->range.last) {
        player->playing = false;
        player_seek_fault(player, found);
    } else {
        viewer_say(viewer,
                   format_phrase("%s", backward ? viewer_words(viewer, "No earlier failure")
                                                : viewer_words(viewer, "No later failure")));
    }
}

static void change_speed(Viewer *viewer, int which) {
    viewer->player.speed = CLAMP(viewer->player.speed * (which ? 2 : 0.5), SLOWEST, FASTEST);
}

static void fit(Viewer *viewer, int which) {
    (void)which;
    View asked = view_from_settings(viewer_settings(viewer));
    viewer->view.from_address = asked.from_address;
    viewer->view.to_address = asked.to_address;
}

static void toggle_full_screen(Viewer *viewer, int which) {
    (void)which;
    viewer->wants_full_screen = !viewer->wants_full_screen;
}

static void save(Viewer *viewer, int as_gif) {
    if (as_gif)
        viewer->wants_gif = true;
    else
        save_picture(viewer);
}

static void toggle_scheme(Viewer *viewer, int which) {
    play_toggle_scheme(viewer, SCHEME_HEAP_1 + which);
}

static void undo(Viewer *viewer, int which) {
    (void)which;
    play_undo(viewer);
}

static void write_scenario(Viewer *viewer, int which) {
    (void)which;
    save_scenario(viewer);
}

static void what_if(Viewer *viewer, int which) {
    (void)which;
    play_begin_what_if(viewer);
}

static void go_back(Viewer *viewer, int which) {
    (void)which;
    play_end_what_if(viewer);
}

static void toggle_help(Viewer *viewer, int which) {
    (void)which;
    viewer->shows_help = !viewer->shows_help;
}

static void quit(Viewer *viewer, int which) {
    (void)which;
    viewer->wants_to_quit = true;
}

typedef enum {
    NEEDS_NOTHING,
    NEEDS_PICTURE,
    NEEDS_PROMPT,
    NEEDS_NO_PROMPT,
    NEEDS_SCENARIO,
    NEEDS_WHAT_IF,
    NEEDS_OWN_HEAP
} Need;

typedef struct {
    KeyHelp help;
    Need need;
    KeyAction *action;
    uint32_t keys[5];
    const char *words[2]; /* At a prompt, each does what the key at its place does. */
} Binding;

// clang-format off
static const Binding bindings[] = {
    {{"a = malloc(9)", WORDS("allocate; any line of C works")}, NEEDS_PROMPT},
    {{"free(a)", WORDS("free; or click the block")}, NEEDS_PROMPT},
    {{"↑ ↓", WORDS("recall a line")}, NEEDS_PROMPT},
    {{"undo Ctrl+Z", WORDS("take back a statement")}, NEEDS_PROMPT, undo, {'u', KEY_CONTROL | 'z'}, {"undo"}},
    {{"back Esc", WORDS("back to the lesson")}, NEEDS_WHAT_IF, go_back, {0}, {"back"}},
    {{"1 … 5", WORDS("show or hide heap_1 to heap_5")}, NEEDS_OWN_HEAP, toggle_scheme, {'1', '2', '3', '4', '5'}},
    {{"save Ctrl+S", WORDS("save as a scenario")}, NEEDS_OWN_HEAP, write_scenario, {'w', KEY_CONTROL | 's'}, {"save"}},
    {{WORDS("Space"), WORDS("play or pause")}, NEEDS_NOTHING, play_or_pause, {' '}},
    {{"← →", WORDS("previous, next stop")}, NEEDS_PICTURE, step, {KEY_LEFT, KEY_RIGHT, KEY_PAGE_UP, KEY_PAGE_DOWN}},
    {{"Enter", WORDS("what if? Type a statement here")}, NEEDS_SCENARIO, what_if, {KEY_ENTER}},
    {{"Home End", WORDS("first, last step")}, NEEDS_PICTURE, go_to_an_end, {KEY_HOME, KEY_END}},
    {{"n p", WORDS("next, previous failure")}, NEEDS_PICTURE, go_to_trouble, {'n', 'p'}},
    {{"+ -", WORDS("faster, slower")}, NEEDS_NOTHING, change_speed, {'-', '+', '='}},
    {{WORDS("wheel"), WORDS("zoom; drag to pan")}, NEEDS_NOTHING},
    {{"0", WORDS("fit the heap again")}, NEEDS_NOTHING, fit, {'0'}},
    {{WORDS("click"), WORDS("go to a block's allocation")}, NEEDS_NO_PROMPT},
    {{WORDS("right click"), WORDS("go to a block's free")}, NEEDS_NO_PROMPT},
    {{"s g", WORDS("save a PNG, a GIF")}, NEEDS_PICTURE, save, {'s', 'g'}, {"png", "gif"}},
    {{"f F11", WORDS("full screen")}, NEEDS_NOTHING, toggle_full_screen, {'f', KEY_F11}},
    {{"?", WORDS("these keys")}, NEEDS_NOTHING, toggle_help, {'?'}, {"help"}},
    {{"q", WORDS("quit")}, NEEDS_NOTHING, quit, {'q'}, {"quit", "exit"}},
    {{WORDS("one letter"), WORDS("is a key with Ctrl, or before Enter")}, NEEDS_PROMPT},
};
// clang-format on

static bool applies(const Viewer *viewer, const Binding *binding) {
    const Playground *playground = viewer->playground;
    const bool met[] = {[NEEDS_NOTHING] = true,
                        [NEEDS_PICTURE] = viewer->player.story != NULL,
                        [NEEDS_PROMPT] = playground != NULL,
                        [NEEDS_NO_PROMPT] = playground == NULL,
                        [NEEDS_SCENARIO] = play_can_ask_what_if(viewer),
                        [NEEDS_WHAT_IF] = playground && playground->scenario,
                        [NEEDS_OWN_HEAP] = playground && !playground->scenario};
    return met[binding->need];
}

void keys_list_help(const Viewer *viewer, KeyHelp **lines) {
    for (const Binding *binding = bindings; binding < bindings + COUNT_OF(bindings); binding++)
        if (applies(viewer, binding))
            arrput(*lines, binding->help);
}

static bool is_letter(uint32_t key) {
    return key < 128 && isalpha((int)key);
}

/* False if the key is no command here. */
static bool obey(Viewer *viewer, uint32_t key) {
    key = is_letter(key) ? (uint32_t)tolower((int)key) : key;
    for (const Binding *binding = bindings; binding < bindings + COUNT_OF(bindings); binding++) {
        for (int i = 0; i < (int)COUNT_OF(binding->keys) && binding->keys[i]; i++) {
            if (binding->keys[i] == key && applies(viewer, binding)) {
                binding->action(viewer, i);
                return true;
            }
        }
    }
    return key & KEY_CONTROL && obey(viewer, key & ~KEY_CONTROL);
}

/* A command may be spelt in any case, with spaces around it. */
static bool obey_line(Viewer *viewer, const char *line) {
    char word[16], rest;
    if (sscanf(line, "%15s %c", word, &rest) != 1)
        return false;
    for (const Binding *binding = bindings; binding < bindings + COUNT_OF(bindings); binding++) {
        for (int i = 0; i < (int)COUNT_OF(binding->words) && binding->words[i]; i++) {
            if (strcasecmp(binding->words[i], word) == 0 && applies(viewer, binding)) {
                binding->action(viewer, i);
                return true;
            }
        }
    }
    return !word[1] && obey(viewer, (unsigned char)word[0]);
}

/* Closes one thing, the innermost. */
static void escape(Viewer *viewer) {
    Playground *playground = viewer->playground;
    if (viewer->shows_help)
        viewer->shows_help = false;
    else if (playground && playground->line.text[0])
        line_clear(&playground->line);
    else if (playground && playground->scenario)
        play_end_what_if(viewer);
    else
        viewer->wants_full_screen = false;
}

static void enter(Viewer *viewer) {
    if (!viewer->playground->line.text[0])
        return;
    if (!obey_line(viewer, viewer->playground->line.text))
        play_run_line(viewer);
    else if (viewer->playground)
        line_clear(&viewer->playground->line);
}

/* False if the key does not edit the line as it now is. */
static bool edit(TypedLine *line, uint32_t key) {
    if (key == KEY_UP || key == KEY_DOWN)
        line_recall(line, key == KEY_UP ? -1 : 1);
    else if (key == KEY_BACKSPACE || key == KEY_DELETE)
        line_delete(line, key == KEY_BACKSPACE ? -1 : 1);
    else if (line->text[0] && (key == KEY_LEFT || key == KEY_RIGHT))
        line_move(line, key == KEY_LEFT ? -1 : 1);
    else if (line->text[0] && (key == KEY_HOME || key == KEY_END))
        line->caret = key == KEY_HOME ? 0 : strlen(line->text);
    else
        return false;
    return true;
}

static void press_at_prompt(Viewer *viewer, uint32_t key) {
    TypedLine *line = &viewer->playground->line;
    if (key == KEY_ENTER) {
        enter(viewer);
    } else if (key >= KEY_LEFT) {
        if (!edit(line, key))
            obey(viewer, key);
    } else if (line->text[0] || is_letter(key) || !obey(viewer, key)) {
        line_insert(line, key);
        viewer->shows_help = false;
    }
}

void keys_press(Viewer *viewer, uint32_t key) {
    viewer->needs_drawing = true;
    viewer->shows_refusal = false;
    if (key == KEY_ESCAPE)
        escape(viewer);
    else if (viewer->playground)
        press_at_prompt(viewer, key);
    else
        obey(viewer, key);
}
