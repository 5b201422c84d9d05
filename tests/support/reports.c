#include "support/reports.h"

#include "base/arrays.h"
#include "support/check.h"
#include "support/shell.h"

const char *report_of(const char *arguments, const char *filter) {
    return shell_ok(
        "heapreel report %s --json > report.json && jq -cj '.heaps[0] | %s' report.json", arguments,
        filter);
}

void settings_from_words(Settings *settings, const char *words) {
    settings_init(settings);
    char *copy = memory_copy_text(words, strlen(words));
    for (char *rest = copy; rest && *rest;) {
        char *value = strsep(&rest, " "), *name = strsep(&value, "=");
        SettingId id;
        Error error;
        assert_true(setting_find(name, strlen(name), &id));
        assert_ok(settings_parse(settings, id, value, ORIGIN_FLAG, &error), error);
    }
    free(copy);
}

Replayed replay_text(const char *text, const char *flag_words) {
    Settings settings;
    settings_from_words(&settings, flag_words);
    Error error;
    Replayed replayed = {input_load_text("test", text, &settings, &error)};
    settings_destroy(&settings);
    assert_ok(replayed.input, error);
    replayed.reel = reel_create(input_script(replayed.input), &error);
    assert_ok(replayed.reel, error);
    replayed.timeline = replayed.reel ? replayed.reel->panels[0] : NULL;
    return replayed;
}

Replayed replay_file(const char *path, const char *flag_words) {
    char *text = read_file(path, NULL);
    Replayed replayed = replay_text(text, flag_words);
    free(text);
    return replayed;
}

void replayed_destroy(Replayed *replayed) {
    reel_destroy(replayed->reel);
    input_destroy(replayed->input);
}

void assert_spans_tile(const Snapshot *snapshot, const Timeline *timeline) {
    uint64_t totals[SPAN_KIND_COUNT] = {0};
    size_t next = 0;
    for (size_t i = 0; i < timeline->config.region_count; i++) {
        uint64_t at = timeline->config.regions[i].address,
                 end = at + timeline->config.regions[i].size_bytes;
        for (; at < end && next < arrlenu(snapshot->spans);
             at += snapshot->spans[next++].size_bytes) {
            assert_int_equal(snapshot->spans[next].address, at);
            assert_int_not_equal(snapshot->spans[next].size_bytes, 0);
            totals[snapshot->spans[next].kind] += snapshot->spans[next].size_bytes;
        }
        assert_int_equal(at, end);
    }
    assert_int_equal(next, arrlenu(snapshot->spans));
    assert_memory_equal(totals, snapshot->totals, sizeof totals);
}

void assert_snapshots_equal(const Snapshot *a, const Snapshot *b) {
    assert_int_equal(arrlenu(a->spans), arrlenu(b->spans));
    for (size_t i = 0; i < arrlenu(a->spans); i++)
        assert_true(a->spans[i].address == b->spans[i].address &&
                    a->spans[i].kind == b->spans[i].kind && a->spans[i].block == b->spans[i].block);
    assert_int_equal(arrlenu(a->events), arrlenu(b->events));
    for (size_t i = 0; i < arrlenu(a->events); i++)
        assert_true(a->events[i].kind == b->events[i].kind &&
                    a->events[i].address == b->events[i].address &&
                    a->events[i].size_bytes == b->events[i].size_bytes);
}
