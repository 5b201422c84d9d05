#include "window/controls/keys.h"

#include "base/arrays.h"
#include "window/play.h"
#include "window/save.h"

#include <ctype.h>

static const double SLOWEST = 1.0 / 16, FASTEST = 1 << 20;
static const double LONE_LETTER_S = 0.8; /* Longer than a typist takes to the next letter. */

/* `which` is the place of the key among its binding's keys. */
typedef void Action(Viewer *viewer, int which);

static void play_or_pause(Viewer *viewer, int which) {
    (void)which;
    Player *player = &viewer->player;
    if (player->story && player_is_at_end(player) && !viewer->source->is_open) {
        player_play_from(player, 0);
        return;
    }
    player->playing = !player->playing;
    player->stepping = false;
}

/* Even places go back, odd ones forward. */
static void step(Viewer *viewer, int which) {
    (which % 2 ? player_step_forward : player_step_back)(&viewer->player);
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
        player_seek(player, found);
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

static void toggle_help(Viewer *viewer, int which) {
    (void)which;
    viewer->shows_help = !viewer->shows_help;
}

static void quit(Viewer *viewer, int which) {
    (void)which;
    viewer->wants_to_quit = true;
}

typedef enum { NEEDS_NOTHING, NEEDS_PICTURE, NEEDS_PLAYGROUND, NEEDS_INPUT } Need;

typedef struct {
    KeyHelp help;
    Need need;
    Action *action;
    uint32_t keys[5];
} Binding;

// clang-format off
static const Binding bindings[] = {
    {{WORDS("Space"), WORDS("play or pause")}, NEEDS_NOTHING, play_or_pause, {' '}},
    {{"← →", WORDS("step back, forward")}, NEEDS_PICTURE, step, {KEY_LEFT, KEY_RIGHT, KEY_PAGE_UP, KEY_PAGE_DOWN}},
    {{"Home End", WORDS("first, last step")}, NEEDS_PICTURE, go_to_an_end, {KEY_HOME, KEY_END}},
    {{"n p", WORDS("next, previous failure")}, NEEDS_PICTURE, go_to_trouble, {'n', 'p'}},
    {{"+ -", WORDS("faster, slower")}, NEEDS_NOTHING, change_speed, {'-', '+', '='}},
    {{WORDS("wheel"), WORDS("zoom; drag to pan")}, NEEDS_NOTHING},
    {{"0", WORDS("fit the heap again")}, NEEDS_NOTHING, fit, {'0'}},
    {{WORDS("click"), WORDS("go to a block's allocation")}, NEEDS_INPUT},
    {{WORDS("right click"), WORDS("go to a block's free")}, NEEDS_INPUT},
    {{WORDS("click"), WORDS("free a block")}, NEEDS_PLAYGROUND},
    {{"1 … 5", WORDS("show or hide heap_1 to heap_5")}, NEEDS_PLAYGROUND, toggle_scheme, {'1', '2', '3', '4', '5'}},
    {{"u Ctrl+Z", WORDS("undo")}, NEEDS_PLAYGROUND, undo, {'u', KEY_CONTROL | 'z'}},
    {{"w Ctrl+S", WORDS("save as a scenario")}, NEEDS_PLAYGROUND, write_scenario, {'w', KEY_CONTROL | 's'}},
    {{"Esc", WORDS("stop typing: letters are keys")}, NEEDS_PLAYGROUND},
    {{"s g", WORDS("save a PNG, a GIF")}, NEEDS_PICTURE, save, {'s', 'g'}},
    {{"f F11", WORDS("full screen")}, NEEDS_NOTHING, toggle_full_screen, {'f', KEY_F11}},
    {{"?", WORDS("these keys")}, NEEDS_NOTHING, toggle_help, {'?'}},
    {{"q", WORDS("quit")}, NEEDS_NOTHING, quit, {'q'}},
};
// clang-format on

static bool applies(const Viewer *viewer, const Binding *binding) {
    const bool met[] = {[NEEDS_NOTHING] = true,
                        [NEEDS_PICTURE] = viewer->player.story != NULL,
                        [NEEDS_PLAYGROUND] = viewer->playground != NULL,
                        [NEEDS_INPUT] = viewer->playground == NULL};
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

/* Closes one thing, the innermost. */
static void escape(Viewer *viewer) {
    Playground *playground = viewer->playground;
    if (viewer->shows_help)
        viewer->shows_help = false;
    else if (playground && playground->line[0])
        playground_clear_line(playground);
    else if (playground && playground->is_typing)
        playground->is_typing = false;
    else
        viewer->wants_full_screen = false;
}

static void obey_line(Viewer *viewer) {
    for (const char *letter = viewer->playground->line; *letter; letter++)
        obey(viewer, (unsigned char)*letter);
    playground_clear_line(viewer->playground);
    viewer->needs_drawing = true;
}

static void enter(Viewer *viewer) {
    Playground *playground = viewer->playground;
    const char *line = playground->line;
    if (line[0] && !line[1] && obey(viewer, (unsigned char)line[0]))
        playground_clear_line(playground);
    else if (line[0])
        play_run_line(viewer);
    playground->is_typing = true;
    playground->may_be_keys = false;
}

/* Not f, u and w, which start `free`, `uint8_t` and `while`; n and p only if they have a use. */
static bool acts_alone(const Viewer *viewer, uint32_t key) {
    return is_letter(key) && strchr(arrlen(viewer->troubles.steps) ? "qsgnp" : "qsg", (int)key);
}

static void type(Viewer *viewer, uint32_t key) {
    Playground *playground = viewer->playground;
    playground->may_be_keys =
        (playground->may_be_keys || !playground->line[0]) && acts_alone(viewer, key);
    playground_type(playground, key);
    playground->is_typing = true;
    viewer->shows_help = false;
}

static void press_in_playground(Viewer *viewer, uint32_t key) {
    Playground *playground = viewer->playground;
    bool is_character = key < KEY_LEFT;
    bool continues = playground->line[0] || (playground->is_typing && is_letter(key));
    playground->idle_s = 0;
    if (key == KEY_ENTER)
        enter(viewer);
    else if (key == KEY_BACKSPACE)
        playground_backspace(playground);
    else if (!is_character)
        obey(viewer, key);
    else if (continues || !obey(viewer, key))
        type(viewer, key);
}

void keys_settle(Viewer *viewer) {
    const Playground *playground = viewer->playground;
    if (playground && playground->may_be_keys && playground->idle_s >= LONE_LETTER_S)
        obey_line(viewer);
}

void keys_press(Viewer *viewer, uint32_t key) {
    viewer->needs_drawing = true;
    viewer->shows_refusal = false;
    if (key == KEY_ESCAPE)
        escape(viewer);
    else if (viewer->playground)
        press_in_playground(viewer, key);
    else
        obey(viewer, key);
}
