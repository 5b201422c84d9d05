/* pairing.h: turns one run's entries into Calls, pairing each free with its allocation, and notices
 * where the log must have lost a line. */
#pragma once

#include "log/read/hash_table.h"
#include "log/read/line/layout.h"

typedef struct {
    uint32_t count, first_line;
} Sightings;

typedef struct {
    Sightings failures;
    Sightings unseen_blocks;         /* Freed, but never allocated in the log. */
    Sightings lost_frees;            /* The address was handed out while still live. */
    uint64_t live_bytes, peak_bytes; /* Kept only for a trace with no addresses. */
} LogFindings;

/* Start with {.script = script}, whose LogFacts already describe the format. */
typedef struct {
    Script *script;
    bool from_boot;   /* A header or a reboot shows that no call came before the first. */
    HashTable blocks; /* Address -> twice the number of the latest call on it, plus 1 for a free. */
    uint32_t strays_examined;
    LogFindings findings;
    /* The allocations that the latest entry freed, and took the place of; or NO_CALL. */
    uint32_t released, displaced;
} Ledger;

/* False past MAX_CALLS. */
bool ledger_add(Ledger *ledger, const Entry *entry, Error *error);
void ledger_destroy(Ledger *ledger);

/* A moment to which the Script can be taken back. */
typedef struct {
    uint32_t call_count, first_gap;
    bool starts_late;
    LogFindings findings;
} LedgerMark;

LedgerMark ledger_mark(const Ledger *ledger);
/* Afterwards the ledger takes no more entries. */
void ledger_rewind(Ledger *ledger, const LedgerMark *mark);
