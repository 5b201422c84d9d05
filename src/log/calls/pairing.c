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
                  .name = entry->name,
                  .owner = entry->owner,
                  .site = entry->site,
                  .kind = kind,
                  .role = entry->old_address ? ROLE_REALLOC : entry->role,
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
    implied.name = implied.role = 0;
    return call_for(ledger, CALL_FREE, &implied);
}

static bool release(Ledger *ledger, Call *call, uint32_t allocation, Error *error) {
    call->target = allocation;
    if (!ledger->script->log.has_addresses)
        ledger->findings.live_bytes -= ledger->script->calls[allocation].size_bytes;
    return script_add_call(ledger->script, call, error);
}

/* A lost allocation and a double free look alike. But a link that loses allocations loses frees as
 * well, and those show; so each loss that shows excuses a few second frees. */
static bool losses_excuse(const Ledger *ledger, size_t second_frees) {
    enum { EXCUSED_BY_A_LOSS = 3 };
    const LogFindings *findings = &ledger->findings;
    return findings->excused_frees + second_frees <=
           (uint64_t)EXCUSED_BY_A_LOSS * (findings->lost_frees.count + findings->sure_losses);
}

static Stray explain_stray(Ledger *ledger, const Call *call, uint32_t earlier_free) {
    enum { MOST_STRAYS_EXAMINED = 100 }; /* Each may take a pass over all calls. */
    const Script *script = ledger->script;
    bool had_block = earlier_free != NO_CALL && script->calls[earlier_free].target != NO_CALL;
    if (ledger->is_whole)
        return had_block ? STRAY_DOUBLE_FREE : STRAY_BAD_POINTER;
    if (had_block && ledger->findings.told_losses.count)
        return earlier_free >= ledger->told_loss_at ? STRAY_DOUBLE_FREE : STRAY_LOST_LINE;
    if (had_block ||
        (script->log.first_gap == NO_CALL && ledger->strays_examined++ < MOST_STRAYS_EXAMINED))
        return stray_explain(script, call, earlier_free, ledger->from_boot);
    return script->log.starts_late && earlier_free == NO_CALL ? STRAY_LATE_START : STRAY_LOST_LINE;
}

static bool add_stray_free(Ledger *ledger, Call *call, uint32_t earlier_free, Error *error) {
    Script *script = ledger->script;
    LogFindings *findings = &ledger->findings;
    Stray stray = explain_stray(ledger, call, earlier_free);
    findings->sure_losses += stray == STRAY_LOST_LINE;
    if (stray == STRAY_DOUBLE_FREE && !ledger->is_whole && !findings->told_losses.count) {
        if (losses_excuse(ledger, arrlenu(ledger->double_frees) + 1)) {
            stray = STRAY_LOST_LINE;
            findings->excused_frees++;
        } else {
            arrput(ledger->double_frees, next_call(ledger));
        }
    }
    if (stray == STRAY_DOUBLE_FREE)
        call->target = script->calls[earlier_free].target;
    if (stray == STRAY_LOST_LINE || stray == STRAY_LATE_START) {
        script->log.starts_late |= stray == STRAY_LATE_START;
        sight(stray == STRAY_LATE_START ? &findings->older_blocks : &findings->lost_allocations,
              call->line);
        mark_gap(ledger);
    }
    return script_add_call(script, call, error);
}

void ledger_reconsider(Ledger *ledger) {
    Script *script = ledger->script;
    while (arrlen(ledger->double_frees) && arrlast(ledger->double_frees) >= next_call(ledger))
        (void)arrpop(ledger->double_frees);
    if (!arrlen(ledger->double_frees) || !losses_excuse(ledger, arrlenu(ledger->double_frees)))
        return;
    Sightings *lost = &ledger->findings.lost_allocations;
    for_each (index, ledger->double_frees) {
        Call *call = &script->calls[*index];
        call->target = NO_CALL;
        sight(lost, call->line);
        lost->first_line = MIN(lost->first_line, call->line);
        ledger->findings.excused_frees++;
    }
    script->log.first_gap = MIN(script->log.first_gap, ledger->double_frees[0]);
    arrclear(ledger->double_frees);
    LedgerMark now = ledger_mark(ledger);
    ledger_rewind(ledger, &now);
}

void ledger_lose(Ledger *ledger, uint32_t count, uint32_t line) {
    sight(&ledger->findings.told_losses, line);
    ledger->findings.told_losses.count += MAX(count, 1) - 1;
    ledger->told_loss_at = next_call(ledger);
    ledger->script->log.starts_late |= !next_call(ledger);
    mark_gap(ledger);
}

uint32_t ledger_live_block(const Ledger *ledger, uint64_t address) {
    uint32_t record = address ? table_get(&ledger->blocks, address) : 0;
    return is_live(record) ? call_of(record) : NO_CALL;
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
    call.owner = call.name = call.site = 0;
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

/* Nearly every entry frees a live block or takes a free address. Its Call is written in place,
 * since copying one that was just filled in stalls the processor. */
static inline bool add_if_ordinary(Ledger *ledger, const Entry *entry) {
    Script *script = ledger->script;
    bool frees = entry->meaning == SAYS_FREE;
    if ((!frees && entry->meaning != SAYS_ALLOCATE) || !entry->address ||
        !script->log.has_addresses || next_call(ledger) == MAX_CALLS)
        return false;
    uint32_t *record = table_at(&ledger->blocks, entry->address);
    if (is_live(*record) != frees)
        return false;
    ledger->released = frees ? call_of(*record) : NO_CALL;
    *record = 2 * (next_call(ledger) + 1) + frees;
    Call *call = arraddnptr(script->calls, 1);
    *call = call_for(ledger, frees ? CALL_FREE : CALL_ALLOCATE, entry);
    call->target = ledger->released;
    return true;
}

bool ledger_add(Ledger *ledger, const Entry *entry, Error *error) {
    ledger->released = ledger->displaced = NO_CALL;
    if (add_if_ordinary(ledger, entry))
        return true;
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
    arrfree(ledger->double_frees);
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
