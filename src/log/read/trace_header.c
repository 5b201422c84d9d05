#include "log/read/trace_header.h"

#include "base/arrays.h"
#include "script/reading/precedence.h"

enum { TRACE_VERSION = 1 };

/* A trace describes its heap. It cannot name files to read, nor direct the picture. */
static bool trace_may_set(SettingId id) {
    return id == SETTING_SIZES ||
           (setting_info(id)->group == GROUP_HEAP && id != SETTING_CONFIG && id != SETTING_MAP);
}

/* Other words are left for later releases to give a meaning. */
static bool apply_word(const char *word, Settings *settings, Script *script, Error *error) {
    const char *equals = strchr(word, '=');
    SettingId id = 0;
    if (!equals || !setting_find(word, (size_t)(equals - word), &id) || !trace_may_set(id))
        return true;
    Settings own = {0};
    if (settings_parse(&own, id, equals + 1, ORIGIN_INPUT, error))
        precedence_note(script, id, &own.of[id], &settings->of[id]);
    settings_destroy(&own);
    return settings_parse(settings, id, equals + 1, ORIGIN_INPUT, error);
}

static bool check_version(const char *word, Error *error) {
    if (strtoul(word, NULL, 10) <= TRACE_VERSION)
        return true;
    error_set(error, "this trace has format version %s, and this heapreel reads version %d", word,
              TRACE_VERSION);
    return error_hint(error, "install a newer heapreel");
}

bool trace_header_apply(Slice line, size_t offset, Settings *settings, Script *script,
                        Error *error) {
    static const char separators[] = " \t\033";
    char *copy = memory_copy_text(line.start, line.length), *rest = copy + offset;
    strsep(&rest, separators);
    const char *word = strsep(&rest, separators);
    bool ok = check_version(word, error);
    while (ok && rest)
        ok = apply_word(word = strsep(&rest, separators), settings, script, error);
    if (!ok)
        error_quote(error, line.start, line.length, (size_t)(word - copy));
    free(copy);
    return ok;
}
