/* A directive that is a setting, and what must follow at once from a few of them. */

#include "base/os/os.h"
#include "firmware/map/map.h"
#include "scenario/directives.h"
#include "scenario/kernel/options.h"

/* Leaves in program->scratch a path that was given relative to the scenario. */
static void resolve_path(Program *program, const char *path) {
    const char *file = program->script->file, *name = os_path_name(file);
    arrclear(program->scratch);
    text_append(&program->scratch, file, os_path_root_length(path) ? 0 : (size_t)(name - file));
    text_append(&program->scratch, "./", name == file && strcmp(path, "-") == 0 ? 2 : 0);
    text_append(&program->scratch, path, strlen(path));
    for (char *at = program->scratch + arrlen(program->scratch) - strlen(path);
         (at = strchr(at, '\\'));)
        *at = '/';
}

/* Sizes are worked out as statements run, so what they depend on must come first. */
static bool comes_too_late(const Program *program, SettingId id) {
    const Script *script = program->script;
    if (id == SETTING_TARGET)
        return program->target_mattered &&
               program->target != settings_value(&script->settings, SETTING_TARGET);
    for (uint32_t i = 0; id == SETTING_CONFIG && i < script_call_count(script); i++)
        if (script->calls[i].owner)
            return true;
    return false;
}

static void follow(Program *program, const Node *node, SettingId id) {
    Script *script = program->script;
    if (comes_too_late(program, id)) {
        fail_at(program, node, "sizes above this line already depend on the %s",
                setting_info(id)->name);
        hint(program, "move this line to the top");
        return;
    }
    program->revision++;
    program->target = (TargetId)settings_value(&script->settings, SETTING_TARGET);
    if (id == SETTING_SEED)
        program->random_state = settings_value(&script->settings, SETTING_SEED);
    else if (id == SETTING_CONFIG)
        options_read_config(program);
    else if (id == SETTING_MAP && !map_apply(script, program->error))
        program->state = PROGRAM_FAILED;
    if (program->state == PROGRAM_FAILED && !program->error->line)
        fail_as_reported(program, node->second->start);
}

Flow run_setting(Program *program, Node *node, const char *text) {
    SettingId id = (SettingId)node->slot;
    Setting *setting = &program->script->settings.of[id];
    if (id == SETTING_CONFIG || id == SETTING_MAP) {
        resolve_path(program, text);
        text = program->scratch;
    }
    program->operations += 1000; /* So that an endless loop of these is refused as quickly. */
    if (!settings_parse(&program->script->settings, id, text, ORIGIN_INPUT, program->error)) {
        fail_as_reported(program, node->second->start);
    } else if (setting->origin == ORIGIN_INPUT) {
        setting->line = node->line;
        follow(program, node, id);
    }
    return FLOW_ON;
}
