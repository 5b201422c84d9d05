/* viewer.h: the window's state, without the window. keys.h and pointer.h change it, time moves it
 * on, and compose.h turns it into a canvas. */
#pragma once

#include "window/player.h"
#include "window/source/watched.h"
#include "window/troubles.h"
#include "window/typing/playground.h"

typedef enum { DRAG_NONE, DRAG_PRESSED, DRAG_PAN, DRAG_TIMELINE } Drag;

typedef struct {
    bool is_inside;
    int x, y; /* In the canvas's pixels. */
    Drag drag;
    int press_x, press_y;
    bool holds_byte; /* The press was on `address`. */
    uint64_t address;
} Pointer;

/* Where the controls were drawn last. */
typedef struct {
    Rect play, timeline, help;
} Controls;

/* The scenario and its stop, while a "what if" is on show. */
typedef struct {
    Watched *source;
    Player player;
} Bookmark;

/* Inputs that play in turn. */
typedef struct {
    const char *const *paths; /* Borrowed. */
    size_t count, current;
} Playlist;

typedef struct {
    const Settings *given; /* Borrowed. */
    Watched *source;
    Playground *playground; /* Or NULL. */
    Player player;          /* Its story is NULL while there is no picture. */
    View view;
    Bookmark left;
    Playlist playlist;
    Troubles troubles;
    unsigned readings_seen, reel_generation;
    size_t notes_printed;
    bool log_notes_printed;

    Pointer pointer;
    Controls controls;
    Painter *spare_painter; /* For when there is no picture to borrow one from. */
    int width, height;      /* Of the last canvas. */
    bool shows_help;
    bool hides_footer; /* For a host with controls of its own. */
    Phrase message;
    double message_left_s;
    bool shows_refusal; /* Until the next key or click. */
    Error refusal;      /* Why the last thing asked for was not done. */

    /* For whoever runs the window. */
    bool needs_drawing, wants_full_screen, wants_gif, wants_to_quit;
} Viewer;

/* Without a path it is a playground. Borrows the settings. */
Viewer *viewer_create(const char *path, const Settings *given, bool paused, Error *error);
void viewer_destroy(Viewer *viewer); /* Accepts NULL. */
/* Shows another input; if that cannot be read, says why and stays with this one. */
void viewer_open(Viewer *viewer, const char *path);
/* The viewer shows the first of these. False, with the error, if another cannot be read. */
bool viewer_set_playlist(Viewer *viewer, const char *const *paths, size_t count, Error *error);
/* To the next stop (direction 1) or the one before (-1), from one input of the playlist into the
 * next. */
void viewer_step(Viewer *viewer, int direction);
/* Takes over a new reading of the same input, and keeps the position. */
void viewer_replace_source(Viewer *viewer, Watched *source);

void viewer_advance(Viewer *viewer, double elapsed_s);
/* Takes in what the input has gained, or reads it again if it was rewritten. */
void viewer_take_news(Viewer *viewer);

/* The last step whose result the controls may give away. Those from an open question on are kept
 * back. */
uint32_t viewer_last_step_to_tell(const Viewer *viewer);

void viewer_say(Viewer *viewer, Phrase message);
void viewer_refuse(Viewer *viewer, const Error *error);
/* The input's own settings once it has any, else the command line's. */
const Settings *viewer_settings(const Viewer *viewer);
Phrase viewer_title(const Viewer *viewer); /* "my.heap - 12 / 18 - paused - heapreel" */

static inline const Script *viewer_script(const Viewer *viewer) {
    return input_script(viewer->source->showing.input);
}

static inline Picture *viewer_picture(const Viewer *viewer) {
    return viewer->source->showing.picture;
}

static inline const char *__attribute__((format_arg(2)))
viewer_words(const Viewer *viewer, const char *english) {
    return words(settings_value(viewer_settings(viewer), SETTING_LANG), english);
}
