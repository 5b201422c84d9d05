/* owners.h: who holds the heap. A block belongs to the owner on the call that allocated it or,
 * failing that, to its own name. Names that differ only in trailing digits or in an index are one
 * group: http1 and http2, rx[0] and rx[1]. */
#pragma once

#include "replay/snapshot.h"

/* Groups are numbered in order of their first allocation; this one has blocks with no name. */
enum { GROUP_NOBODY = 0 };

/* Start from {0}. Threads may share it while nobody updates it. */
typedef struct {
    const Script *script;
    unsigned generation;
    uint32_t calls_done;
    uint32_t *group_of_text; /* stb_ds, by TextId. */
    struct OwnerGroup *groups;
} Owners;

/* Catches up with a Script that has grown or restarted; the cost follows what is new. */
void owners_update(Owners *owners, const Script *script);
void owners_destroy(Owners *owners); /* Leaves it empty, and fit to be updated again. */

uint32_t owners_count(const Owners *owners);
/* The name of the group's only member, or what its members share; "" for GROUP_NOBODY. */
const char *owners_name(const Owners *owners, uint32_t group);
/* The text that decides an allocation's group. */
static inline TextId owners_text(const Call *call) {
    return call->owner ? call->owner : call->name;
}
static inline uint32_t owners_group_of_text(const Owners *owners, TextId text) {
    return owners->group_of_text[text];
}
/* The group of an allocation. NO_CALL, as on a dump's block, gives GROUP_NOBODY. */
static inline uint32_t owners_group(const Owners *owners, uint32_t call) {
    return call == NO_CALL
               ? GROUP_NOBODY
               : owners_group_of_text(owners, owners_text(&owners->script->calls[call]));
}

typedef struct {
    uint32_t group, blocks;
    uint64_t bytes; /* Whole blocks, with their headers. */
} Holding;

/* What each group holds in a snapshot, most bytes first, without those that hold nothing.
 * An stb_ds array, which the caller frees. */
Holding *owners_holdings(const Owners *owners, const Timeline *timeline, const Snapshot *snapshot);
