#include "log/calls/runs.h"

#include "base/arrays.h"
#include "log/calls/reboot.h"

struct Runs {
    Script *script;
    Script *scratch; /* Takes the runs after the chosen one, which are only counted; else NULL. */
    LogFindings chosen_findings;
    Settings settings;
    bool announced; /* The next call begins a run. One with no calls is not worth choosing. */
    Ledger ledger;
    RebootWatch watch;
};

static void replace_settings(Settings *settings, const Settings *others) {
    settings_destroy(settings);
    settings_copy(settings, others);
}

static void open_ledger(Runs *runs, bool from_boot) {
    Script *script = runs->scratch ? runs->scratch : runs->script;
    if (script->calls)
        script_restart(script);
    script->log.starts_late = false;
    replace_settings(&script->settings, &runs->settings);
    ledger_destroy(&runs->ledger);
    runs->ledger = (Ledger){.script = script, .from_boot = from_boot};
    arrfree(runs->watch.suspicion.entries);
    runs->watch = (RebootWatch){0};
}

Runs *runs_create(Script *script, const Settings *settings) {
    Runs *runs = memory_zeroed(1, sizeof *runs);
    runs->script = script;
    settings_copy(&runs->settings, settings);
    script->log.run = script->log.run_count = 1;
    open_ledger(runs, false);
    return runs;
}

void runs_destroy(Runs *runs) {
    if (!runs)
        return;
    ledger_destroy(&runs->ledger);
    arrfree(runs->watch.suspicion.entries);
    script_destroy(runs->scratch);
    settings_destroy(&runs->settings);
    free(runs);
}

static bool is_chosen(const Runs *runs) {
    if (settings_given(&runs->settings, SETTING_RUN))
        return settings_value(&runs->settings, SETTING_RUN) == runs->script->log.run;
    return runs->ledger.findings.failures.count > 0;
}

static void begin_run(Runs *runs) {
    LogFacts *facts = &runs->script->log;
    if (!runs->scratch && is_chosen(runs)) {
        runs->chosen_findings = runs->ledger.findings;
        runs->scratch = script_create(runs->script->file, &runs->settings);
        runs->scratch->log = *facts;
    }
    facts->run_count++;
    facts->run += !runs->scratch;
    open_ledger(runs, true);
    runs->ledger.script->log.first_gap = NO_CALL;
}

/* Moves the suspected entries into a run of their own. They are fewer at each level of recursion.
 */
static bool split_at_reboot(Runs *runs, Error *error) {
    Suspicion *suspicion = &runs->watch.suspicion;
    Entry *entries = suspicion->entries;
    suspicion->entries = NULL;
    ledger_rewind(&runs->ledger, &suspicion->mark);
    begin_run(runs);
    bool ok = true;
    for_each (entry, entries)
        ok = ok && runs_add(runs, entry, error);
    arrfree(entries);
    return ok;
}

static bool settle_suspicions(Runs *runs, Error *error) {
    while (reboot_check_at_end(&runs->watch))
        if (!split_at_reboot(runs, error))
            return false;
    return true;
}

bool runs_add(Runs *runs, const Entry *entry, Error *error) {
    if (runs->announced) {
        runs->announced = false;
        begin_run(runs);
    }
    if (!runs->script->log.has_addresses)
        return ledger_add(&runs->ledger, entry, error);
    while (reboot_check_before(&runs->watch, &runs->ledger, entry))
        if (!split_at_reboot(runs, error))
            return false;
    return ledger_add(&runs->ledger, entry, error) &&
           (!reboot_check_after(&runs->watch, &runs->ledger) || split_at_reboot(runs, error));
}

bool runs_announce(Runs *runs, const Settings *settings, Error *error) {
    if (!settle_suspicions(runs, error))
        return false;
    if (settings)
        replace_settings(&runs->settings, settings);
    runs->announced = script_call_count(runs->ledger.script) > 0;
    if (!runs->announced) {
        /* Other tools may be switched on at any time; the header comes before the first call. */
        open_ledger(runs, settings != NULL);
        script_restart(runs->ledger.script);
    }
    return true;
}

bool runs_finish(Runs *runs, Error *error) {
    if (!settle_suspicions(runs, error))
        return false;
    uint32_t count = runs->script->log.run_count;
    uint64_t wanted = settings_value(&runs->settings, SETTING_RUN);
    if (wanted <= count)
        return true;
    error_set(error, "there is no run %s: the log holds %s", format_count(wanted).text,
              count == 1 ? "only one" : format_count(count).text);
    return error_hint(error, "runs are counted from 1, and each reboot begins one");
}

const LogFindings *runs_findings(const Runs *runs) {
    return runs->scratch ? &runs->chosen_findings : &runs->ledger.findings;
}
