#include "support/transcript.h"

#include "base/arrays.h"

static char result[8192];

void transcript_settings(Settings *settings, const char *text) {
    char words[512], *rest = words;
    Error error;
    settings_init(settings);
    snprintf(words, sizeof words, "%s", text);
    for (char *word; (word = strsep(&rest, " ")) && *word;) {
        SettingId id = 0;
        size_t length = strcspn(word, "=");
        assert_true(setting_find(word, length, &id));
        assert_ok(settings_parse(settings, id, word + length + 1, ORIGIN_FLAG, &error), error);
    }
}

static Input *try_loading(const char *scenario, const char *text, Error *error) {
    Settings settings;
    transcript_settings(&settings, text);
    assert_true(settings_parse(&settings, SETTING_FROM, "scenario", ORIGIN_FLAG, error));
    Input *input = input_load_text("test.heap", scenario, &settings, error);
    settings_destroy(&settings);
    return input;
}

Input *transcript_load(const char *scenario, const char *settings) {
    Error error;
    Input *input = try_loading(scenario, settings, &error);
    if (!input)
        fail_msg("%u:%u: %s, in:\n%s", error.line, error.column, error.message, scenario);
    return input;
}

const char *transcript_of_script(const Script *script) {
    const Loss *loss = script->losses;
    *result = '\0';
    for (uint32_t i = 0; i <= script_call_count(script); i++) {
        const Call *call = i < script_call_count(script) ? &script->calls[i] : NULL;
        if (call && call->kind == CALL_FREE)
            format_append(result, sizeof result, " -%s", script_text(script, call->name));
        else if (call)
            format_append(result, sizeof result, " %s=%llu", script_text(script, call->name),
                          (unsigned long long)call->size_bytes);
        for (; script->calls && loss && loss <= &arrlast(script->losses) && loss->call == i; loss++)
            format_append(result, sizeof result, " !%s",
                          script_text(script, script->calls[loss->allocation].name));
    }
    return result + (*result == ' ');
}

const char *transcript(const char *scenario, const char *settings) {
    Input *input = transcript_load(scenario, settings);
    const char *text = transcript_of_script(input_script(input));
    input_destroy(input);
    return text;
}

const char *transcript_notes(const char *scenario, const char *settings) {
    Input *input = transcript_load(scenario, settings);
    *result = '\0';
    for_each (note, input_script(input)->notes)
        format_append(result, sizeof result, "%s\n", *note);
    input_destroy(input);
    return result;
}

const char *transcript_error(const char *scenario, const char *settings) {
    Error error;
    if (try_loading(scenario, settings, &error))
        fail_msg("accepted:\n%.2000s", scenario);
    snprintf(result, sizeof result, "%u:%u: %s; %s", error.line, error.column, error.message,
             error.hint);
    return result;
}
