/* reboot.h: notices that the firmware has started again in the middle of a log.
 *
 * A call that looks like a first one raises a suspicion, and the calls after it settle the matter:
 * a new run hands out blocks that the old one still holds, and can never free one of them. */
#pragma once

#include "log/calls/pairing.h"

enum { OPENING_LENGTH = 8 };

typedef struct {
    Entry *entries;   /* stb_ds: since the suspicion arose; empty while there is none. */
    PairingMark mark; /* From just before them. */
    bool time_fell;
    uint8_t banner_signs;
    bool at_start; /* It begins with the run's first block again, or below all others. */
    bool below_all;
    size_t repeated; /* How many of the entries are the run's opening again. */
    unsigned conflicts;
} Suspicion;

/* Watches one run. Start with it zeroed. */
typedef struct {
    Entry opening[OPENING_LENGTH];
    size_t opening_length;
    uint64_t lowest_address;
    double latest_time;
    bool has_frees;
    Suspicion suspicion;
} RebootWatch;

/* Each of these returns true if the suspicion's entries belong to a new run. */

/* Before the pairing takes the entry. On true, the entry has not been looked at. */
bool reboot_check_before(RebootWatch *watch, const Pairing *pairing, const Entry *entry);
bool reboot_check_after(RebootWatch *watch, const Pairing *pairing);
/* When the run has no more entries. */
bool reboot_check_at_end(const RebootWatch *watch);
