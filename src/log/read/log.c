#include "log/read/log.h"

#include "base/arrays.h"
#include "base/text/lines.h"
#include "log/read/layout_cache.h"
#include "log/read/line/shape.h"
#include "log/read/read_lines.h"
#include "script/reader.h"

enum { SAMPLE_LINES = 8192, BANNER_LINES = 4, MAX_LOG_LINES = 100000000 };

typedef struct {
    Script *script;
    Settings given;
    Catalogue catalogue;
    Ruling ruling;
    Scribe scribe;
    uint32_t line_count;
    /* Until the ruling stands, every line that may be a call. */
    SampleLine *sample;
    size_t judged_count, judged_wording_count, scribed_count;
    bool settled;
    /* The first lines of chatter, if they come before the first call. */
    uint64_t banner_keys[BANNER_LINES];
    size_t banner_length;
    uint8_t banner_signs;
    Likeliest likeliest;
} LogReader;

static void *create(Script *script, Error *error) {
    Formats *formats = formats_create(&script->settings, error);
    if (!formats)
        return NULL;
    LogReader *log = memory_zeroed(1, sizeof *log);
    script->kind = SCRIPT_LOG;
    log->script = script;
    settings_copy(&log->given, &script->settings);
    log->catalogue = (Catalogue){.formats = formats,
                                 .ruling = &log->ruling,
                                 .has_patterns = settings_given(&log->given, SETTING_PATTERN)};
    ruling_reach(&log->ruling, NULL, formats_demanded(formats));
    log->scribe = scribe_create(script, &log->ruling, &log->given);
    return log;
}

static void clear_sample(LogReader *log) {
    for_each (line, log->sample)
        free((char *)line->text.start);
    arrfree(log->sample);
    log->judged_count = log->scribed_count = 0;
}

static void destroy(void *reader) {
    LogReader *log = reader;
    if (!log)
        return;
    clear_sample(log);
    scribe_destroy(&log->scribe);
    catalogue_destroy(&log->catalogue);
    arrfree(log->ruling.wordings);
    settings_destroy(&log->given);
    free(log);
}

static void reconsider(LogReader *log) {
    log->judged_count = arrlenu(log->sample);
    log->judged_wording_count = arrlenu(log->ruling.wordings);
    if (!ruling_reach(&log->ruling, log->sample, formats_demanded(log->catalogue.formats)))
        return;
    scribe_destroy(&log->scribe);
    log->scribe = scribe_create(log->script, &log->ruling, &log->given);
    log->scribed_count = 0;
}

static bool scribe_sample(LogReader *log, Error *error) {
    while (log->scribed_count < arrlenu(log->sample)) {
        const SampleLine *kept = &log->sample[log->scribed_count++];
        LogLine line = {kept->text, &kept->layout, kept->number, kept->banner_signs};
        if (!scribe_take(&log->scribe, &line, error))
            return false;
    }
    return true;
}

static bool has_understood(const LogReader *log) {
    return log->script->log.call_line_count || log->scribe.has_header;
}

static bool add_to_sample(LogReader *log, const LogLine *line, Error *error) {
    SampleLine kept = {*line->layout,
                       {memory_copy_text(line->text.start, line->text.length), line->text.length},
                       line->number,
                       line->banner_signs};
    arrput(log->sample, kept);
    if (arrlen(log->sample) < SAMPLE_LINES)
        return true;
    reconsider(log);
    bool ok = scribe_sample(log, error);
    log->settled = has_understood(log);
    if (!log->settled)
        clear_sample(log);
    return ok;
}

static void take_chatter(LogReader *log, Slice text, const LineLayout *layout) {
    uint64_t key = text_key(text);
    bool repeats = false;
    for (size_t i = 0; i < log->banner_length; i++)
        repeats |= key == log->banner_keys[i];
    log->banner_signs = MAX(log->banner_signs, repeats + (layout->meaning == SAYS_BOOT));
    if (!log->sample && log->banner_length < BANNER_LINES)
        log->banner_keys[log->banner_length++] = key;
}

static bool take_line(LogReader *log, Slice text, const char *buffer_end, Error *error) {
    if (text.length > LOG_LINE_BYTES)
        text = (Slice){text.start + text.length - LOG_LINE_BYTES, LOG_LINE_BYTES};
    const LineLayout *layout = catalogue_layout(&log->catalogue, text, buffer_end);
    if (!has_understood(log))
        likeliest_offer(&log->likeliest, text, log->line_count, layout);
    if (layout->meaning < SAYS_PUZZLE) {
        take_chatter(log, text, layout);
        return true;
    }
    LogLine line = {text, layout, log->line_count, log->banner_signs};
    if (layout->looks >= LOOKS_TERSE)
        log->banner_signs = 0;
    return log->settled ? scribe_take(&log->scribe, &line, error)
                        : add_to_sample(log, &line, error);
}

/* Often at first, and then ever more rarely, so that a live stream costs no more than a file. */
static bool is_time_to_reconsider(const LogReader *log) {
    enum { FEW = 64 };
    size_t count = arrlenu(log->sample);
    return !log->settled && count > log->judged_count &&
           (count < FEW || count >= 4 * log->judged_count ||
            arrlenu(log->ruling.wordings) > log->judged_wording_count);
}

static bool feed(void *reader, const char *bytes, size_t length, Error *error) {
    LogReader *log = reader;
    Slice text = {bytes, length};
    for (Slice line; lines_next(&text, &line);) {
        if (++log->line_count > MAX_LOG_LINES)
            return error_set(error, "there are more than %s lines, which is the limit",
                             format_count(MAX_LOG_LINES).text);
        if (line.length && !take_line(log, line, bytes + length, error))
            return false;
    }
    if (is_time_to_reconsider(log))
        reconsider(log);
    log->script->log.line_count = log->line_count;
    return scribe_sample(log, error);
}

static bool finish(void *reader, Error *error) {
    LogReader *log = reader;
    if (!log->settled)
        reconsider(log);
    log->script->log.line_count = log->line_count;
    if (!scribe_sample(log, error))
        return false;
    if (!has_understood(log))
        return remarks_no_call(log->script, &log->likeliest, error);
    remarks_on_reading(log->script, &log->ruling, log->sample, &log->scribe.leftovers);
    return scribe_finish(&log->scribe, error);
}

const Reader log_reader = {"log", false, create, feed, finish, destroy};
