#include "log/read/read_lines.h"

#include "base/arrays.h"
#include "log/read/line/formats.h"
#include "log/read/line/numeral.h"
#include "log/read/line/shape.h"
#include "log/read/trace_header.h"

Scribe scribe_create(Script *script, const Ruling *ruling, const Settings *given) {
    const FormatInfo *format = &format_infos[ruling->format];
    script->log = (LogFacts){.format = format->title,
                             .has_addresses = ruling->format != FORMAT_REP,
                             .from_freertos = format->from_freertos,
                             .first_gap = NO_CALL};
    script_restart(script);
    return (Scribe){
        .script = script, .ruling = ruling, .given = given, .runs = runs_create(script, given)};
}

void scribe_destroy(Scribe *scribe) {
    runs_destroy(scribe->runs);
    table_clear(&scribe->owners);
}

static bool take_puzzle(Scribe *scribe, const LogLine *line) {
    leftovers_add_puzzle(&scribe->leftovers, line->text, line->number);
    scribe->script->log.puzzling_line_count++;
    return true;
}

static bool take_header(Scribe *scribe, const LogLine *line, Error *error) {
    Settings settings;
    settings_copy(&settings, scribe->given);
    bool ok =
        trace_header_apply(line->text, line->layout->verb.offset, &settings, scribe->script, error)
            ? runs_announce(scribe->runs, &settings, error)
            : error_place(error, scribe->script->file, line->number);
    settings_destroy(&settings);
    scribe->has_header = true;
    return ok;
}

static TextId owner_id(Scribe *scribe, Slice line, Field field) {
    if (!field.length)
        return 0;
    Slice name = field_text(line, field);
    uint64_t key = field_fits_word(line, field) ? field_word(line, field) >> 8 * (8 - field.length)
                                                : text_key(name);
    uint32_t *id = table_at(&scribe->owners, key);
    if (!*id)
        *id = script_intern(scribe->script, name.start, name.length);
    return *id;
}

/* Fills in what the line leaves to the one before it. */
static void complete(const Scribe *scribe, const LineReading *fields, Entry *entry) {
    if (entry->meaning == SAYS_FREE && !fields->address.length)
        entry->address = scribe->latest_address;

    /* Such a trace numbers its blocks from 0, which is not NULL. */
    if (!scribe->script->log.has_addresses) {
        entry->address++;
        entry->old_address += entry->meaning == SAYS_REALLOC;
    }
}

/* Where a log prints the NULL that malloc returned, "malloc failed" adds nothing. */
static bool repeats_failure(Scribe *scribe, const LineReading *fields, const Entry *entry) {
    if (entry->meaning != SAYS_ALLOCATE || entry->address)
        return false;
    scribe->has_failure = true;
    scribe->has_null_result |= fields->address.length > 0;
    return scribe->has_null_result && !fields->address.length;
}

static bool take_half(Scribe *scribe, const LogLine *line, Entry *entry, Error *error) {
    if (entry->meaning == SAYS_FIRST_HALF) {
        scribe->first_half = scribe->waiting_halves++ ? (Entry){0} : *entry;
        scribe->latest_address = 0;
        return true;
    }
    Entry first = scribe->first_half;
    scribe->first_half = (Entry){0};
    scribe->waiting_halves -= scribe->waiting_halves > 0;
    /* realloc(NULL, n) may have called malloc, whose line has told of the block. */
    if (entry->address && entry->address == scribe->latest_address && first.line)
        return true;
    entry->meaning = first.old_address ? SAYS_REALLOC : SAYS_ALLOCATE;
    entry->old_address = first.old_address;
    if (entry->size_bytes == UNKNOWN && !first.line)
        return take_puzzle(scribe, line);
    entry->size_bytes = entry->size_bytes == UNKNOWN ? first.size_bytes : entry->size_bytes;
    return runs_add(scribe->runs, entry, error);
}

static bool take_call(Scribe *scribe, const LogLine *line, uint16_t choice, Error *error) {
    const LineLayout *layout = line->layout;
    const Habits *habits = &scribe->ruling->habits;
    LogFacts *facts = &scribe->script->log;
    Entry entry;
    if (!layout_read(layout, choice, *habits, line->text, &entry))
        return take_puzzle(scribe, line);
    if (repeats_failure(scribe, &layout->readings[0], &entry))
        return true;
    if (layout->hides_a_call)
        take_puzzle(scribe, line);
    complete(scribe, &layout->readings[0], &entry);
    entry.line = line->number;
    entry.banner_signs = line->banner_signs;
    entry.time = layout_read_time(line->text, layout_time(layout, choice, habits->time_style),
                                  &facts->time_in_seconds);
    entry.owner = owner_id(scribe, line->text, layout->owners[habits->owner_style]);
    facts->call_line_count++;
    if (entry.meaning == SAYS_FIRST_HALF || entry.meaning == SAYS_SECOND_HALF)
        return take_half(scribe, line, &entry, error);
    if (entry.meaning != SAYS_FREE)
        scribe->latest_address = entry.address;
    return runs_add(scribe->runs, &entry, error);
}

bool scribe_take(Scribe *scribe, const LogLine *line, Error *error) {
    const Wording *wording = &scribe->ruling->wordings[line->layout->wording];
    LineMeaning meaning = line->layout->meaning;
    if (wording->use == WORDING_IGNORED || scribe->has_ended)
        return true;
    if (wording->use == WORDING_ECHO) {
        scribe->leftovers.echo_count++;
        return true;
    }
    if (meaning == SAYS_FAILED)
        return scribe->has_failure || take_puzzle(scribe, line);
    if (wording->use == WORDING_PUZZLING || meaning == SAYS_PUZZLE)
        return take_puzzle(scribe, line);
    if (meaning >= SAYS_ALLOCATE)
        return take_call(scribe, line, wording->choice, error);
    if (meaning == SAYS_HEADER)
        return take_header(scribe, line, error);
    scribe->has_ended = meaning == SAYS_END;
    return scribe->has_ended || runs_announce(scribe->runs, NULL, error);
}

bool scribe_finish(Scribe *scribe, Error *error) {
    enum { LEAST_PEAK_BYTES = 32 }; /* A smaller heap could not hold its own markers. */
    Script *script = scribe->script;
    if (!runs_finish(scribe->runs, error))
        return false;
    const LogFindings *findings = runs_findings(scribe->runs);
    if (!script->log.has_addresses) {
        uint64_t peak_bytes = CLAMP(findings->peak_bytes, LEAST_PEAK_BYTES, MAX_HEAP_BYTES / 2);
        settings_put(&script->settings, SETTING_HEAP, 2 * peak_bytes, ORIGIN_INFERRED);
    }
    remarks_on_run(script, findings);
    return true;
}
