/* Reads flat scenarios: directives, captions, marks, and one malloc or free to a statement. */
#include "base/arrays.h"
#include "input/constant.h"
#include "input/reader.h"

#include <string.h>

typedef struct {
    Script *script;
    unsigned line;
    struct {
        char *key;
        uint32_t value;
    } *blocks;
} Scenario;

static void *create(Script *script, Error *error) {
    (void)error;
    Scenario *scenario = memory_zeroed(1, sizeof *scenario);
    scenario->script = script;
    script->kind = SCRIPT_SCENARIO;
    sh_new_arena(scenario->blocks);
    shdefault(scenario->blocks, NO_CALL);
    return scenario;
}

static TextId intern(Script *script, const char *text) {
    return script_intern(script, text, strlen(text));
}

static bool run(Scenario *scenario, const char *text, Error *error) {
    Script *script = scenario->script;
    char name[256], function[256], value[1024];
    Call call = call_make(CALL_ALLOCATE, scenario->line);
    if (sscanf(text, "%255[^ =(\"] = %255[^(](%1023[^)]", name, function, value) == 3) {
        if (!constant_evaluate(value, &call.size_bytes, error))
            return false;
        uint32_t index = script_call_count(script);
        shput(scenario->blocks, name, index);
    } else if (sscanf(text, "%255[^ (](%255[^)]", function, name) == 2) {
        call.kind = CALL_FREE;
        call.target = shget(scenario->blocks, name);
    } else if (sscanf(text, "%255s \"%1023[^\"]", name, value) == 2 ||
               sscanf(text, "%255s %1023[^/]", name, value) == 2) {
        SettingId id = 0;
        if (setting_find(name, strlen(name), &id))
            return settings_parse(&script->settings, id, value, ORIGIN_INPUT, error);
        Cue cue = {strcmp(name, "say") ? CUE_MARK : CUE_SAY, script_call_count(script),
                   intern(script, value)};
        arrput(script->cues, cue);
        return true;
    } else {
        return true;
    }
    call.name = intern(script, name);
    call.statement = intern(script, text);
    return script_add_call(script, &call, error);
}

static bool feed(void *reader, const char *bytes, size_t length, Error *error) {
    Scenario *scenario = reader;
    char *copy = memory_copy_text(bytes, length), *rest = copy;
    bool ok = true;
    while (ok && rest && *rest) {
        char *line = strsep(&rest, "\n");
        scenario->line++;
        while (ok && line) {
            char *text = strsep(&line, strchr(line, '"') ? "" : ";");
            text += strspn(text, " \t");
            ok = *text == '/' || run(scenario, text, error);
        }
    }
    free(copy);
    return ok || error_place(error, scenario->script->file, scenario->line);
}

static bool finish(void *reader, Error *error) {
    (void)reader, (void)error;
    return true;
}

static void destroy(void *reader) {
    Scenario *scenario = reader;
    if (scenario)
        shfree(scenario->blocks);
    free(scenario);
}

const Reader scenario_reader = {"scenario", false, create, feed, finish, destroy};
