#include "export/export.h"

#include "base/arrays.h"
#include "base/os/os.h"
#include "export/pipeline.h"

static const struct {
    const Encoder *encoder;
    bool is_animation;
} kinds[] = {
    [EXPORT_GIF] = {&gif_encoder, true},        [EXPORT_MP4] = {&mp4_encoder, true},
    [EXPORT_PNG] = {&png_encoder, false},       [EXPORT_FRAMES] = {&frames_encoder, true},
    [EXPORT_STILLS] = {&stills_encoder, false},
};

static const Settings *settings_of(const Story *story) {
    return &story->reel->script->settings;
}

Export export_from_settings(const Story *story, ExportKind kind, const char *path) {
    Export export = {
        .kind = kind, .path = path, .story = story, .view = view_from_settings(settings_of(story))};
    picture_size(story, &export.width, &export.height);
    return export;
}

static bool plan(const Export *export, Film *film, Error *error) {
    unsigned most_fps = kinds[export->kind].encoder->most_fps;
    film->fps = (unsigned)settings_value(settings_of(export->story), SETTING_FPS);
    film->fps = most_fps ? MIN(film->fps, most_fps) : film->fps;
    if (kinds[export->kind].is_animation)
        return schedule_animation(export->story, film->fps, &film->frames, error);
    if (export->kind == EXPORT_STILLS)
        return schedule_stills(export->story, &film->frames, error);
    arrput(film->frames, ((Frame){export->moment, 1}));
    return true;
}

static bool may_go_on(const Export *export, size_t done, size_t count, Error *error) {
    bool wanted = !export->progress || export->progress(export->context, done, count);
    return (wanted && !os_interrupted()) || error_set(error, "the export was stopped");
}

/* Holds each picture back until a different one comes, to know how long it stays. */
static bool write_pictures(const Export *export, const Film *film, Pipeline *pipeline, void *writer,
                           Error *error) {
    const Encoder *encoder = kinds[export->kind].encoder;
    size_t count = arrlenu(film->frames), held_since = 0;
    Encoded held = {0}, next = {0};
    pipeline_next(pipeline, &held);
    bool ok = true;
    for (size_t i = 1; ok && i <= count; i++) {
        if (i < count)
            pipeline_next(pipeline, &next);
        if (i == count || arrlen(next.bytes)) {
            ok = encoder->write(writer, &held, &film->frames[held_since], i - held_since, error);
            Encoded written = held;
            held = next;
            next = written;
            held_since = i;
        }
        ok = ok && may_go_on(export, i, count, error);
    }
    arrfree(held.bytes);
    arrfree(next.bytes);
    return ok;
}

static bool write_film(const Export *export, const Film *film, Picture *picture, Error *error) {
    const Encoder *encoder = kinds[export->kind].encoder;
    void *writer = encoder->open(film, error);
    if (!writer)
        return false;
    Pipeline *pipeline =
        pipeline_start(export->story, picture, &export->view, film, encoder, error);
    bool ok = pipeline && write_pictures(export, film, pipeline, writer, error);
    pipeline_stop(pipeline);
    return encoder->close(writer, ok, error) &&
           staging_commit(film->staging, encoder->is_stale, error);
}

/* A character that no font has is an error in a scenario, whose author can change the text. In a
 * log or map it is only a warning. */
static bool check_glyphs(const Export *export, Picture *picture, Error *warning, Error *error) {
    bool is_authored = export->story->reel->script->kind == SCRIPT_SCENARIO;
    return picture_check_glyphs(picture, is_authored ? error : warning) || !is_authored;
}

bool export_run(const Export *export, ExportResult *result, Error *error) {
    *result = (ExportResult){0};
    Film film = {export->width, export->height};
    Picture *picture = plan(export, &film, error) ? picture_create(export->story, error) : NULL;
    if (picture && check_glyphs(export, picture, &result->warning, error)) {
        film.theme = &picture_painter(picture)->theme;
        film.staging = kinds[export->kind].encoder->fills_folder
                           ? staging_open_folder(export->path, export->inputs, error)
                           : staging_open_file(export->path, export->inputs, error);
    }
    bool ok = film.staging && write_film(export, &film, picture, error);
    result->frame_count = frames_ticks(film.frames, arrlenu(film.frames));
    if (kinds[export->kind].is_animation)
        result->length_s = (double)result->frame_count / film.fps;
    staging_close(film.staging);
    picture_destroy(picture);
    arrfree(film.frames);
    return ok;
}

ExportName export_default_name(const Script *script) {
    enum { LONGEST_STEM_BYTES = 150 }; /* Leaves room for six schemes in a file name. */
    const char *stem = os_path_name(script->file);
    stem += strspn(stem, "<-");
    const char *dot = strrchr(stem, '.');
    size_t length = dot && dot > stem ? (size_t)(dot - stem) : strcspn(stem, ">");
    ExportName name = {""};
    format_append(name.text, sizeof name.text, "out/%.*s%s", (int)MIN(length, LONGEST_STEM_BYTES),
                  stem, length ? "" : "stdin");
    const Setting *chosen = &script->settings.of[SETTING_SCHEME];
    for (unsigned i = 0; chosen->origin == ORIGIN_FLAG && i < chosen->count; i++)
        format_append(name.text, sizeof name.text, "%s%s", i ? "_vs_" : "_",
                      settings_scheme_name(chosen->values[i]));
    return name;
}
