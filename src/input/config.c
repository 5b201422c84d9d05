#include "input/config.h"

#include "base/os.h"
#include "input/lines.h"
#include "input/scenario/options.h"

enum { MAX_CONFIG_BYTES = 16 << 20 };

static bool read_lines(OsStream *stream, Lines *lines, char **text, Error *error) {
    for (OsRead read = OS_READ_NOT_YET; read != OS_READ_END;) {
        char bytes[16384];
        size_t length = 0;
        Slice whole;
        read = os_stream_read(stream, bytes, sizeof bytes, &length, OS_WAIT_FOREVER, error);
        if (read == OS_READ_FAILED ||
            !lines_add(lines, (Slice){bytes, length}, read == OS_READ_END, &whole, error))
            return false;
        text_append(text, whole.length ? whole.start : "", whole.length);
        if (arrlen(*text) > MAX_CONFIG_BYTES)
            return error_set(error, "a FreeRTOSConfig.h may be at most %s long",
                             format_brief(MAX_CONFIG_BYTES).text);
    }
    return true;
}

/* --encoding is the input's, so the file may well be plain even where that is given. */
static bool read_text(const char *path, const char *encoding, char **text, Error *error) {
    arrfree(*text);
    OsStream *stream = os_stream_open(path, 0, error);
    Lines *lines = stream ? lines_create(encoding, error) : NULL;
    bool ok = lines && read_lines(stream, lines, text, error);
    if (!ok && lines)
        error_place(error, path, error->line);
    lines_destroy(lines);
    os_stream_close(stream);
    return ok;
}

bool config_read(Script *script, Error *error) {
    const char *path = settings_text(&script->settings, SETTING_CONFIG);
    const char *encoding = settings_text(&script->settings, SETTING_ENCODING);
    return read_text(path, NULL, &script->config_text, error) ||
           (encoding && read_text(path, encoding, &script->config_text, error));
}

static void note_overridden(Script *script) {
    static const SettingId from_files[] = {SETTING_HEAP, SETTING_BASE};
    for (size_t i = 0; i < COUNT_OF(from_files); i++) {
        SettingId id = from_files[i];
        Setting own = {ORIGIN_INPUT, .count = 1, .values = {script->settings.own[id].value}};
        if (script->settings.own[id].given)
            config_compare(script, id, &own, &script->settings.of[id]);
    }
}

bool config_apply(Script *script, Error *error) {
    const char *path = settings_text(&script->settings, SETTING_CONFIG);
    note_overridden(script);
    if (!path || script->config_text)
        return true;
    Program *program = program_create(script, error);
    if (program_runs(program))
        options_read_config(program);
    bool ok = program_runs(program);
    if (ok && !macro_find(program, intern_name(program, HEAP_SIZE_OPTION)))
        script_note(script, "%s does not define " HEAP_SIZE_OPTION, path);
    program_destroy(program);
    return ok;
}

void config_compare(Script *script, SettingId id, const Setting *a, const Setting *b) {
    const Setting *weak = a->origin < b->origin ? a : b, *strong = weak == a ? b : a;
    if (weak->origin < ORIGIN_INPUT || strong->origin == ORIGIN_FLAG ||
        weak->origin == strong->origin ||
        (weak->count == 1 && weak->values[0] == strong->values[0]))
        return;
    const char *files[] = {[ORIGIN_INPUT] = script->file,
                           [ORIGIN_CONFIG] = settings_text(&script->settings, SETTING_CONFIG),
                           [ORIGIN_MAP] = settings_text(&script->settings, SETTING_MAP)};
    Figure (*format)(uint64_t) = id == SETTING_BASE ? format_address : format_bytes;
    script_note(script, "%s gives %s %s, which overrides the %s of %s",
                files[strong->origin] ? files[strong->origin] : "-D", setting_info(id)->name,
                format(strong->values[0]).text, format(weak->values[0]).text,
                files[weak->origin] ? files[weak->origin] : "-D");
}
