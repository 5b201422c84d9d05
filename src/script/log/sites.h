/* sites.h: where in the program a call was made. Equal sites have equal ids. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef uint32_t SiteId; /* 0 is the site of which nothing is known. */

enum { MAX_SITE_FRAMES = 8 };

/* A log gives return addresses, or names, or both. What it does not give is 0. */
typedef struct {
    /* As logged, so with the Thumb bit. The allocator's direct caller is first. */
    uint64_t frames[MAX_SITE_FRAMES];
    uint32_t frame_count;
    uint32_t function, file; /* TextIds. */
    uint32_t line;
} Site;

typedef struct Sites Sites;

Sites *sites_create(void);
void sites_destroy(Sites *sites); /* Accepts NULL. */

SiteId sites_intern(Sites *sites, const Site *site);
/* Valid until the next sites_intern. */
const Site *sites_get(const Sites *sites, SiteId id);
uint32_t sites_count(const Sites *sites); /* Ids run from 0 to one below this. */
