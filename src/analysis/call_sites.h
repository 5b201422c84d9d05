/* call_sites.h: from a call's stack to the one place in the program that answers for it.
 *
 * That is the innermost call that is not inside a wrapper. A wrapper is known by its name
 * (my_malloc, strdup, xTaskCreate) or, without names, by letting its callers choose the size. */
#pragma once

#include "script/script.h"

typedef struct {
    uint64_t address;            /* The return address, as logged; 0 if unknown. */
    const char *function, *file; /* NULL if unknown. They live as long as the Script. */
    uint32_t line;               /* 0 if unknown. */
    bool or_after;               /* See CodePlace. */
    bool is_wrapper;             /* And the stack does not show who called it. */
} CallPlace;

/* Start from {0}. The arrays are stb_ds's. */
typedef struct {
    uint32_t *place_of_site; /* By SiteId. Place 0 is the unknown one. */
    struct PlaceSlot *places;
    struct FrameSlot *frames;
    struct SiteUse *uses;
    uint32_t calls_done, allocations;
} CallSites;

/* Catches up with a Script that has grown. A site keeps the place that it was given. */
void call_sites_update(CallSites *sites, const Script *script);
void call_sites_destroy(CallSites *sites); /* Leaves it as {0}. */

static inline uint32_t call_sites_place(const CallSites *sites, const Call *call) {
    return call->site ? sites->place_of_site[call->site] : 0;
}
const CallPlace *call_sites_get(const CallSites *sites, uint32_t place);

/* "parse_frame, gateway.c:80", as far as known; at the least "caller 0x8007c05". */
Phrase call_place_name(const CallPlace *place);
