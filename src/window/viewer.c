#include "window/viewer.h"

#include "analysis/log_notes.h"
#include "base/arrays.h"
#include "base/text/utf8.h"
#include "window/play.h"

static const double MESSAGE_S = 6;

const Settings *viewer_settings(const Viewer *viewer) {
    return &viewer_script(viewer)->settings;
}

void viewer_say(Viewer *viewer, Phrase message) {
    viewer->message = message;
    viewer->message_left_s = MESSAGE_S;
    viewer->needs_drawing = true;
}

void viewer_refuse(Viewer *viewer, const Error *error) {
    viewer->refusal = *error;
    viewer->shows_refusal = viewer->needs_drawing = true;
    viewer->message_left_s = 0;
}

static void print_new_notes(Viewer *viewer) {
    char **notes = viewer_script(viewer)->notes;
    notes_print(notes, viewer->notes_printed);
    viewer->notes_printed = arrlenu(notes);
    const Reel *reel = viewer->source->showing.reel;
    if (reel && reel->script->ended && !viewer->log_notes_printed) {
        log_notes_print(reel);
        viewer->log_notes_printed = true;
    }
}

static void check_glyphs(Viewer *viewer) {
    Error error;
    if (!picture_check_glyphs(viewer_picture(viewer), &error))
        viewer_refuse(viewer, &error);
}

/* Brings all that depends on the take up to date with it. */
static void catch_up(Viewer *viewer) {
    const Showing *showing = &viewer->source->showing;
    viewer->needs_drawing = true;
    print_new_notes(viewer);
    if (!showing->picture) {
        viewer->player.story = NULL;
        return;
    }
    bool is_new = !viewer->player.story || viewer->readings_seen != viewer->source->reading_count;
    if (is_new || viewer->reel_generation != showing->reel->generation) {
        troubles_destroy(&viewer->troubles);
        player_attach(&viewer->player, showing->story);
    }
    if (is_new)
        check_glyphs(viewer);
    viewer->readings_seen = viewer->source->reading_count;
    viewer->reel_generation = showing->reel->generation;
    player_extend(&viewer->player);
    troubles_update(&viewer->troubles, showing->reel);
}

void viewer_replace_source(Viewer *viewer, Watched *source) {
    source_close(viewer->source);
    viewer->source = source;
    viewer->player.story = NULL;
    catch_up(viewer);
}

static void start(Viewer *viewer, Watched *source, bool paused) {
    viewer->player.step = 0;
    viewer->player.playing = !paused;
    viewer->notes_printed = 0;
    viewer->log_notes_printed = false;
    viewer_replace_source(viewer, source);
    if (source->has_error)
        error_print(&source->error, stderr);
    viewer->view = view_from_settings(viewer_settings(viewer));
    viewer->player.speed = viewer_settings(viewer)->of[SETTING_SPEED].real;
    if (viewer->player.story && !paused)
        player_play_from(&viewer->player, source->is_open ? UINT32_MAX : 0);
}

static bool check_steps(const Watched *source, Error *error) {
    return source->is_open || schedule_range(source->showing.reel, &(StepRange){0}, error);
}

Viewer *viewer_create(const char *path, const Settings *given, bool paused, Error *error) {
    Viewer *viewer = memory_zeroed(1, sizeof *viewer);
    *viewer = (Viewer){given, .playground = path ? NULL : playground_create(given)};
    viewer->spare_painter = painter_create(settings_value(given, SETTING_THEME),
                                           settings_value(given, SETTING_LANG), error);
    Watched *source = NULL;
    if (viewer->spare_painter)
        source = path ? source_open(path, given, error) : play_read(viewer->playground, error);
    if (source && check_steps(source, error)) {
        start(viewer, source, paused);
        return viewer;
    }
    source_close(source);
    viewer_destroy(viewer);
    return NULL;
}

void viewer_destroy(Viewer *viewer) {
    if (!viewer)
        return;
    source_close(viewer->source);
    playground_destroy(viewer->playground);
    player_destroy(&viewer->player);
    painter_destroy(viewer->spare_painter);
    troubles_destroy(&viewer->troubles);
    free(viewer);
}

void viewer_open(Viewer *viewer, const char *path) {
    Error error;
    Watched *source = source_open(path, viewer->given, &error);
    if (!source) {
        viewer_refuse(viewer, &error);
        return;
    }
    viewer->shows_refusal = false;
    start(viewer, source, false);
    playground_destroy(viewer->playground);
    viewer->playground = NULL;
}

static void announce(Viewer *viewer, News news) {
    const Watched *source = viewer->source;
    if (news == NEWS_ERROR)
        error_print(&source->error, stderr);
    if (news == NEWS_REWRITTEN && !source->has_error)
        viewer_say(viewer, format_phrase(viewer_words(viewer, "Reloaded %s"), source->name));
    if (news == NEWS_ENDED && source->is_port) {
        utf8_print(stderr, "note: %s was disconnected\n", source->name);
        viewer_say(viewer,
                   format_phrase(viewer_words(viewer, "%s was disconnected"), source->name));
    }
}

/* A run that failed stays on show after a reboot, and any other makes way. Neither is obvious. */
static void announce_restart(Viewer *viewer, uint32_t old_run_count) {
    const Script *script = viewer_script(viewer);
    if (script->log.run_count > MAX(old_run_count, 1))
        viewer_say(viewer,
                   format_phrase(viewer_words(viewer, "The input restarted. This is run %u of %u."),
                                 script->log.run, script->log.run_count));
}

void viewer_take_news(Viewer *viewer) {
    Player *player = &viewer->player;
    const Watched *source = viewer->source;
    bool was_open = source->is_open, was_at_end = !player->story || player_is_at_end(player);
    uint32_t run_count = viewer_script(viewer)->log.run_count;
    News news = source_poll(viewer->source);
    if (news == NEWS_NONE)
        return;
    catch_up(viewer);
    /* Whoever has gone back in a stream is left there. A file that starts to grow becomes one. */
    bool follows = was_open ? was_at_end : news == NEWS_GREW;
    if (player->story && player->playing && follows)
        player_seek(player, player->range.last);
    announce(viewer, news);
    announce_restart(viewer, run_count);
}

void viewer_advance(Viewer *viewer, double elapsed_s) {
    if (viewer->player.story && viewer->pointer.drag != DRAG_TIMELINE)
        viewer->needs_drawing |= player_advance(&viewer->player, elapsed_s);
    if (viewer->playground)
        viewer->playground->idle_s += elapsed_s;
    if (viewer->message_left_s > 0) {
        viewer->message_left_s -= elapsed_s;
        viewer->needs_drawing |= viewer->message_left_s <= 0;
    }
}

Phrase viewer_title(const Viewer *viewer) {
    const Watched *source = viewer->source;
    const char *at = os_path_name(source->name);
    char name[200] = "", *out = name;
    for (const char *end = at + strlen(at); at < end && out + 4 < name + sizeof name;)
        out += utf8_put(utf8_harmless(utf8_next(&at, end)), out);
    if (!viewer->player.story)
        return format_phrase("%s - %s - heapreel", name, source->has_error ? "error" : "waiting");
    return format_phrase("%s - %u / %u%s%s - heapreel", name, viewer->player.step,
                         reel_step_count(source->showing.reel),
                         viewer->player.playing ? "" : " - paused",
                         source->has_error ? " - error" : "");
}
