#include "log/calls/pairing.h"

#include "base/arrays.h"
#include "log/calls/stray_free.h"

static void sight(Sightings *sightings, uint32_t line) {
    if (sightings->count++ == 0)
        sightings->first_line = line;
}

static uint32_t next_call(const Ledger *ledger) {
    return (uint32_t)arrlenu(ledger->script->calls);
}

/* The next call is the first after something that the log lacks. */
static void mark_gap(Ledger *ledger) {
    LogFacts *facts = &ledger->script->log;
    if (facts->has_addresses)
        facts->first_gap = MIN(facts->first_gap, next_call(ledger));
}

static inline Call call_for(const Ledger *ledger, CallKind kind, const Entry *entry) {
    bool sized = entry->size_bytes != UNKNOWN;
    return (Call){.size_bytes = sized ? entry->size_bytes : 0,
                  .address = ledger->script->log.has_addresses ? entry->address : 0,
                  .time = entry->time,
                  .target = NO_CALL,
                  .after = NO_CALL,
                  .line = entry->line,
                  .owner = entry->owner,
                  .kind = kind,
                  .role = entry->old_address ? ROLE_REALLOC : ROLE_PLAIN,
                  .flags = sized ? 0 : CALL_SIZE_UNKNOWN};
}

static bool is_live(uint32_t record) {
    return record && record % 2 == 0;
}

static uint32_t call_of(uint32_t record) {
    return record ? record / 2 - 1 : NO_CALL;
}

/* A free, with no size of its own, that the entry implies. */
static Call implied_free(const Ledger *ledger, const Entry *entry, uint64_t address) {
    Entry implied = *entry;
    implied.address = address;
    implied.size_bytes = UNKNOWN;
    return call_for(ledger, CALL_FREE, &implied);
}

static bool release(Ledger *ledger, Call *call, uint32_t allocation, Error *error) {
    call->target = allocation;
    if (!ledger->script->log.has_addresses)
        ledger->findings.live_bytes -= ledger->script->calls[allocation].size_bytes;
    return script_add_call(ledger->script, call, error);
}

static bool add_stray_free(Ledger *ledger, Call *call, uint32_t earlier_free, Error *error) {
    enum { MOST_STRAYS_EXAMINED = 100 }; /* Each may take a pass over all calls. */
    Script *script = ledger->script;
    bool examined = script->log.first_gap == NO_CALL &&
                    (earlier_free != NO_CALL || ledger->strays_examined++ < MOST_STRAYS_EXAMINED);
    Stray stray =
        examined ? stray_explain(script, call, earlier_free, ledger->from_boot) : STRAY_LOST_LINE;
    if (!examined && earlier_free != NO_CALL && earlier_free + 1 == next_call(ledger))
        stray = STRAY_DOUBLE_FREE;
    if (stray == STRAY_DOUBLE_FREE)
        call->target = script->calls[earlier_free].target;
    if (stray == STRAY_LOST_LINE || stray == STRAY_LATE_START) {
        script->log.starts_late |= stray == STRAY_LATE_START;
        sight(&ledger->findings.unseen_blocks, call->line);
        mark_gap(ledger);
    }
    return script_add_call(script, call, error);
}

static inline bool add_free(Ledger *ledger, Call *call, uint64_t address, Error *error) {
    if (!address)
        return script_add_call(ledger->script, call, error);
    uint32_t *record = table_at(&ledger->blocks, address), earlier = *record;
    *record = 2 * (next_call(ledger) + 1) + 1;
    if (!is_live(earlier))
        return add_stray_free(ledger, call, call_of(earlier), error);
    ledger->released = call_of(earlier);
    return release(ledger, call, ledger->released, error);
}

static bool add_lost_free(Ledger *ledger, const Entry *entry, uint32_t allocation, Error *error) {
    Call call = implied_free(ledger, entry, entry->address);
    call.flags |= CALL_UNLOGGED;
    call.role = ROLE_PLAIN;
    call.owner = 0;
    ledger->displaced = allocation;
    sight(&ledger->findings.lost_frees, entry->line);
    mark_gap(ledger);
    return release(ledger, &call, allocation, error);
}

static inline bool add_allocation(Ledger *ledger, const Entry *entry, Error *error) {
    uint32_t *record = table_at(&ledger->blocks, entry->address);
    if (is_live(*record) && !add_lost_free(ledger, entry, call_of(*record), error))
        return false;
    *record = 2 * (next_call(ledger) + 1);
    LogFindings *findings = &ledger->findings;
    if (!ledger->script->log.has_addresses) {
        findings->live_bytes += entry->size_bytes;
        findings->peak_bytes = MAX(findings->peak_bytes, findings->live_bytes);
    }
    Call call = call_for(ledger, CALL_ALLOCATE, entry);
    return script_add_call(ledger->script, &call, error);
}

static bool add_failure(Ledger *ledger, const Entry *entry, Error *error) {
    Script *script = ledger->script;
    Call call = call_for(ledger, CALL_ALLOCATE, entry);
    /* From 11.2.0 the kernel's hook logs every failure with size 0. */
    if (entry->size_bytes == UNKNOWN || (!entry->size_bytes && !log_is_from_a_tool(script))) {
        bool given = settings_given(&script->settings, SETTING_FAILED_SIZE);
        call.size_bytes = given ? settings_value(&script->settings, SETTING_FAILED_SIZE) : 0;
        call.flags = given ? CALL_SIZE_GIVEN : CALL_SIZE_UNKNOWN;
    }
    sight(&ledger->findings.failures, entry->line);
    Call give_back = implied_free(ledger, entry, 0);
    give_back.target = give_back.after = next_call(ledger);
    give_back.condition = WHEN_SUCCEEDED;
    give_back.role = ROLE_NEVER_HELD;
    return script_add_call(script, &call, error) && script_add_call(script, &give_back, error);
}

static bool overlaps_old_block(Ledger *ledger, const Entry *entry) {
    uint32_t old = *table_at(&ledger->blocks, entry->old_address);
    uint64_t old_bytes = is_live(old) ? ledger->script->calls[call_of(old)].size_bytes : 0;
    return entry->address <= entry->old_address
               ? entry->old_address - entry->address < MAX(entry->size_bytes, 1)
               : entry->address - entry->old_address < old_bytes;
}

static bool add_realloc(Ledger *ledger, const Entry *entry, Error *error) {
    Call call = implied_free(ledger, entry, entry->old_address);
    if (!entry->address && entry->size_bytes == 0)
        return add_free(ledger, &call, entry->old_address, error);
    if (!entry->address)
        return add_failure(ledger, entry, error);
    if (ledger->script->log.has_addresses && overlaps_old_block(ledger, entry))
        return add_free(ledger, &call, entry->old_address, error) &&
               add_allocation(ledger, entry, error);
    call.condition = WHEN_SUCCEEDED;
    call.after = next_call(ledger);
    if (entry->address != entry->old_address) {
        call.after += is_live(*table_at(&ledger->blocks, entry->address)); /* Its lost free. */
        return add_allocation(ledger, entry, error) &&
               add_free(ledger, &call, entry->old_address, error);
    }
    /* A trace with no addresses keeps the block's number. */
    uint32_t *record = table_at(&ledger->blocks, entry->address), old = *record;
    *record = 0;
    return add_allocation(ledger, entry, error) &&
           (!is_live(old) || release(ledger, &call, call_of(old), error));
}

bool ledger_add(Ledger *ledger, const Entry *entry, Error *error) {
    ledger->released = ledger->displaced = NO_CALL;
    if (entry->meaning == SAYS_FREE || (entry->meaning == SAYS_EITHER && entry->address &&
                                        is_live(*table_at(&ledger->blocks, entry->address)))) {
        Call call = call_for(ledger, CALL_FREE, entry);
        return add_free(ledger, &call, entry->address, error);
    }
    if (entry->old_address)
        return add_realloc(ledger, entry, error);
    if (!entry->address)
        return add_failure(ledger, entry, error);
    if (!add_allocation(ledger, entry, error))
        return false;
    if (entry->meaning != SAYS_ALLOCATE_AND_FREE)
        return true;
    Call call = implied_free(ledger, entry, entry->address);
    return add_free(ledger, &call, entry->address, error);
}

void ledger_destroy(Ledger *ledger) {
    table_clear(&ledger->blocks);
}

LedgerMark ledger_mark(const Ledger *ledger) {
    const LogFacts *facts = &ledger->script->log;
    return (LedgerMark){next_call(ledger), facts->first_gap, facts->starts_late, ledger->findings};
}

void ledger_rewind(Ledger *ledger, const LedgerMark *mark) {
    Script *script = ledger->script;
    Call *calls = script->calls;
    script->calls = NULL;
    script_restart(script);
    arrsetlen(calls, mark->call_count);
    script->calls = calls;
    script->log.first_gap = mark->first_gap;
    script->log.starts_late = mark->starts_late;
    ledger->findings = mark->findings;
}
