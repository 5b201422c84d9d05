#include "script/log/sites.h"

#include "base/arrays.h"

typedef struct {
    Site key;
} SiteSlot;

/* Nothing is ever deleted from the map, so a site's index in it serves as its id. */
struct Sites {
    SiteSlot *map;
};

Sites *sites_create(void) {
    Sites *sites = memory_zeroed(1, sizeof *sites);
    sites_intern(sites, &(Site){0});
    return sites;
}

void sites_destroy(Sites *sites) {
    if (sites)
        hmfree(sites->map);
    free(sites);
}

SiteId sites_intern(Sites *sites, const Site *site) {
    SiteSlot slot = {*site};
    hmputs(sites->map, slot);
    return (SiteId)hmgeti(sites->map, slot.key);
}

const Site *sites_get(const Sites *sites, SiteId id) {
    return &sites->map[id].key;
}

uint32_t sites_count(const Sites *sites) {
    return (uint32_t)hmlenu(sites->map);
}
