#include "scenario/config.h"

#include "base/text/sniff.h"
#include "scenario/kernel/options.h"
#include "script/reading/precedence.h"
#include "script/reading/whole_file.h"

static const FileKind config_file = {"the configuration", 16 << 20};

bool config_read(Script *script, Error *error) {
    const char *path = settings_text(&script->settings, SETTING_CONFIG);
    arrfree(script->config_text);
    if (!whole_file_read(script, path, config_file, &script->config_text, error))
        return false;
    Slice text = {script->config_text, arrlenu(script->config_text)};
    if (head_is_elf(text) || bytes_look_binary(text)) {
        error_set(error, "this is not text, so it cannot be a FreeRTOSConfig.h");
        return error_place(error, path, 0);
    }
    text_append(&script->config_text, "\n", 1);
    return true;
}

static void note_overridden(Script *script) {
    static const SettingId from_files[] = {SETTING_HEAP, SETTING_BASE};
    for (size_t i = 0; i < COUNT_OF(from_files); i++) {
        SettingId id = from_files[i];
        Setting own = {ORIGIN_INPUT, .count = 1, .values = {script->settings.own[id].value}};
        if (script->settings.own[id].given)
            precedence_note(script, id, &own, &script->settings.of[id]);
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
