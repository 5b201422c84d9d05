#include "support/reading.h"

#include "base/arrays.h"
#include "support/check.h"

#include <inttypes.h>

Input *reading_start(const char *flags, Error *error) {
    Settings settings;
    settings_init(&settings);
    char copy[1024];
    snprintf(copy, sizeof copy, "%s", flags ? flags : "");
    for (char *rest = flags ? copy : NULL; rest;) {
        char *value = strsep(&rest, "\n"), *name = strsep(&value, "=");
        SettingId id = 0;
        assert_true(setting_find(name, strlen(name), &id));
        assert_ok(settings_parse(&settings, id, value, ORIGIN_FLAG, error), *error);
    }
    Input *input = input_create("test", &settings, error);
    settings_destroy(&settings);
    return input;
}

Input *reading_try(const char *bytes, size_t length, size_t piece_bytes, const char *flags,
                   Error *error) {
    Input *input = reading_start(flags, error);
    bool ok = input != NULL;
    for (size_t done = 0; ok && done < length; done += piece_bytes)
        ok = input_feed(input, bytes + done, MIN(piece_bytes, length - done), error) &&
             (piece_bytes >= length || input_flush(input, error));
    if (ok && input_finish(input, error))
        return input;
    input_destroy(input);
    return NULL;
}

Input *reading_ok(const char *text, const char *flags) {
    Error error = {0};
    Input *input = reading_try(text, strlen(text), strlen(text), flags, &error);
    if (!input)
        fail_msg("line %u: %s, in:\n%.400s", error.line, error.message, text);
    return input;
}

Error reading_error(const char *text, const char *flags) {
    Error error = {0};
    if (reading_try(text, strlen(text), strlen(text), flags, &error))
        fail_msg("this was accepted:\n%.400s", text);
    return error;
}

static void append_call(Digest *digest, const Call *call) {
    char size[24] = "";
    if (call->kind == CALL_ALLOCATE)
        snprintf(size, sizeof size, call->flags & CALL_SIZE_UNKNOWN ? ":?" : ":%" PRIu64,
                 call->size_bytes);
    bool aimless = call->kind == CALL_FREE && call->target == NO_CALL;
    format_append(digest->text, sizeof digest->text, "%s%c%" PRIx64 "%s%s%s",
                  digest->text[0] ? " " : "", call->kind == CALL_FREE ? '-' : '+', call->address,
                  size, aimless ? "?" : "", call->flags & CALL_UNLOGGED ? "!" : "");
}

Digest reading_calls(Input *input) {
    Digest digest = {""};
    for_each (call, input_script(input)->calls)
        if (call->role != ROLE_NEVER_HELD)
            append_call(&digest, call);
    return digest;
}

Digest reading_notes(Input *input) {
    Digest digest = {""};
    for_each (note, input_script(input)->notes)
        format_append(digest.text, sizeof digest.text, "%s\n", *note);
    return digest;
}

void assert_calls(const char *text, const char *flags, const char *expected) {
    Input *input = reading_ok(text, flags);
    Digest calls = reading_calls(input);
    input_destroy(input);
    if (strcmp(calls.text, expected) != 0)
        fail_msg("expected %s\nbut read %s\nfrom:\n%.600s", expected, calls.text, text);
}
