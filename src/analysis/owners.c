#include "analysis/owners.h"

#include "base/arrays.h"

#include <ctype.h>

#define UNGROUPED UINT32_MAX

/* A string map from the stem, in order of insertion. */
struct OwnerGroup {
    char *key;
    TextId value; /* The only member so far; 0 once there are several. */
};

/* A caller's address is a name whose digits all matter. */
static size_t stem_length(const char *name) {
    size_t whole = strlen(name), length = whole;
    if (strstr(name, "0x"))
        return whole;
    if (strchr(name, '['))
        length = strcspn(name, "[");
    while (length && isdigit((unsigned char)name[length - 1]))
        length--;
    while (length && length < whole && strchr("_-#. ", name[length - 1]))
        length--;
    return length ? length : whole;
}

static uint32_t join_group(Owners *owners, TextId text) {
    const char *name = script_text(owners->script, text);
    char *stem = memory_copy_text(name, stem_length(name));
    ptrdiff_t group = shgeti(owners->groups, stem);
    if (group < 0)
        group = shputi(owners->groups, stem, text);
    else
        owners->groups[group].value = 0;
    free(stem);
    return (uint32_t)group;
}

static void meet(Owners *owners, TextId text) {
    while (arrlenu(owners->group_of_text) <= text)
        arrput(owners->group_of_text, UNGROUPED);
    if (owners->group_of_text[text] == UNGROUPED)
        owners->group_of_text[text] = join_group(owners, text);
}

void owners_update(Owners *owners, const Script *script) {
    if (owners->script != script || owners->generation != script->generation) {
        owners_destroy(owners);
        owners->script = script;
        owners->generation = script->generation;
        sh_new_arena(owners->groups);
        meet(owners, 0);
    }
    for (uint32_t count = script_call_count(script); owners->calls_done < count;) {
        const Call *call = &script->calls[owners->calls_done++];
        if (call->kind == CALL_ALLOCATE)
            meet(owners, owners_text(call));
    }
}

void owners_destroy(Owners *owners) {
    arrfree(owners->group_of_text);
    shfree(owners->groups);
    owners->script = NULL;
    owners->calls_done = 0;
}

uint32_t owners_count(const Owners *owners) {
    return (uint32_t)shlenu(owners->groups);
}

const char *owners_name(const Owners *owners, uint32_t group) {
    const struct OwnerGroup *entry = &owners->groups[group];
    return entry->value ? script_text(owners->script, entry->value) : entry->key;
}

static int compare_holdings(const void *left, const void *right) {
    const Holding *a = left, *b = right;
    return a->bytes != b->bytes ? COMPARE(b->bytes, a->bytes) : COMPARE(a->group, b->group);
}

Holding *owners_holdings(const Owners *owners, const Timeline *timeline, const Snapshot *snapshot) {
    Holding *by_group = memory_zeroed(owners_count(owners), sizeof *by_group), *holdings = NULL;
    for_each (index, snapshot->live) {
        const Block *block = &timeline->blocks[*index];
        Holding *holding = &by_group[owners_group(owners, block->call)];
        holding->blocks++;
        holding->bytes += block->place.size_bytes;
    }
    for (uint32_t group = 0; group < owners_count(owners); group++)
        if (by_group[group].blocks)
            arrput(holdings, ((Holding){group, by_group[group].blocks, by_group[group].bytes}));
    free(by_group);
    arrsort(holdings, compare_holdings);
    return holdings;
}
