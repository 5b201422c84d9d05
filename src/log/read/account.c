#include "log/read/account.h"

#include "base/arrays.h"

static TextId intern(Script *script, const char *text) {
    return script_intern(script, text, strlen(text));
}

static const char *meaning_of(const LineTally *tally) {
    if (tally->use != LINE_CALL)
        return tally->use == LINE_ECHO ? "repeats a call" : "totals";
    switch (tally->meaning) {
    case SAYS_FREE:
        return "free";
    case SAYS_REALLOC:
        return "realloc";
    case SAYS_FIRST_HALF:
    case SAYS_SECOND_HALF:
        return "half of a call";
    case SAYS_ALLOCATE_AND_FREE:
        return "malloc and free";
    case SAYS_EITHER:
        return "malloc or free";
    default:
        return tally->lacks_address ? "failure" : "malloc";
    }
}

/* Statements that differ only in their owner have one template. */
static void add_template(Script *script, HashTable *places, const LineTally *tally) {
    LogTemplate template = {intern(script, tally->text.text), intern(script, meaning_of(tally)),
                            tally->use, 0, tally->first_line};
    uint32_t *place = table_at(places, (uint64_t) template.text << 32 | template.meaning);
    if (!*place) {
        arrput(script->account.templates, template);
        *place = (uint32_t)arrlenu(script->account.templates);
    }
    script->account.templates[*place - 1].count += tally->count;
}

static void account_lines(const LineReader *reader, uint32_t ignored_lines) {
    Script *script = reader->script;
    uint32_t *counts = script->account.line_counts, counted = 0;
    HashTable places = {0};
    counts[LINE_IGNORED] = ignored_lines;
    for_each (tally, reader->tallies) {
        /* Beside a failure that was read, more words about one change nothing. */
        bool is_told = tally->meaning == SAYS_FAILED && reader->has_failure &&
                       rule_on(reader->template_index->rules, RULE_FAILURE_TOLD_TWICE);
        counts[is_told ? LINE_ECHO : tally->use] += tally->count;
        counts[tally->meaning == SAYS_UNPLACED ? LINE_CALL : LINE_ECHO] += tally->made_good;
        if (!tally->count || tally->use == LINE_DETAIL || is_told)
            continue;
        UnreadKind kind = tally->meaning == SAYS_FAILED   ? UNREAD_FAILURE
                          : tally->meaning == SAYS_ASSERT ? UNREAD_ASSERT
                                                          : UNREAD_CALL;
        if (tally->use == LINE_UNREAD)
            arrput(script->account.unread, ((UnreadLines){kind, intern(script, tally->text.text),
                                                          tally->count, tally->first_line}));
        else
            add_template(script, &places, tally);
    }
    table_clear(&places);

    for (size_t use = 0; use < LINE_USE_COUNT; use++)
        counted += counts[use];
    /* One compact record may stand for several lines. */
    counts[LINE_CHATTER] = script->log.line_count - MIN(counted, script->log.line_count);
}

static void size_heap_of_rep(Script *script, const LogFindings *findings) {
    enum { LEAST_PEAK_BYTES = 32 }; /* A smaller heap could not hold its own markers. */
    uint64_t peak_bytes = CLAMP(findings->peak_bytes, LEAST_PEAK_BYTES, MAX_HEAP_BYTES / 2);
    settings_put(&script->settings, SETTING_HEAP, 2 * peak_bytes, ORIGIN_INFERRED);
}

static void finish_run(const LineReader *reader, Script *run) {
    const Script *script = reader->script;
    run->ended = true;
    run->log.time_in_seconds = script->log.time_in_seconds;
    run->log.run_count = script->log.run_count;
    run->account.lists_unfreed = script->account.lists_unfreed;
    run->account.from_image = script->account.from_image;
    if (run != script->account.c_library) {
        RunLines lines = runs_lines(reader->runs, run->log.run);
        totals_account(&reader->totals, run, lines.first, lines.end);
    }
}

bool account_finish(LineReader *reader, uint32_t ignored_lines, Error *error) {
    Script *script = reader->script;
    if (!runs_finish(reader->runs, error))
        return false;
    const LogFindings *findings = runs_findings(reader->runs);
    LogAccount *account = &script->account;
    *account = reader->trace.account;
    reader->trace.account = (LogAccount){0};
    account->other_runs = runs_take_others(reader->runs);
    account->lost_line_count = MAX(findings->told_losses.count,
                                   findings->lost_frees.count + findings->lost_allocations.count);
    if (account->from_image && !reader->trace.has_ended)
        arrput(account->unseen,
               ((TracedGap){intern(script, "the rest of the run, whose trace is cut off")}));
    account->lists_unfreed = reader->decisions->format == FORMAT_ESP_DUMP && !reader->lists_frees;
    for_each (tally, reader->tallies)
        account->lists_unfreed &=
            tally->meaning != SAYS_FREE && tally->meaning != SAYS_ALLOCATE_AND_FREE;
    account->c_library = reader->c_library;
    reader->c_library = NULL;
    account_lines(reader, ignored_lines);
    finish_run(reader, script);
    for_each (run, account->other_runs)
        finish_run(reader, *run);
    if (account->c_library)
        finish_run(reader, account->c_library);
    if (!script->log.has_addresses)
        size_heap_of_rep(script, findings);
    return true;
}
