#include "analysis/call_sites.h"

#include "base/arrays.h"
#include "base/text/prefix.h"
#include "firmware/debug_info.h"

#include <ctype.h>
#include <inttypes.h>

/* By name and address, in order of insertion. */
struct PlaceSlot {
    char *key;
    CallPlace value;
};

/* The allocations with one stack. */
struct SiteUse {
    uint32_t count;
    uint64_t least_bytes, most_bytes;
};

/* The allocations whose stack has one return address, and goes on above it. */
struct FrameSlot {
    uint64_t key;
    uint64_t caller; /* The first that was seen. */
    bool has_several_callers;
    uint32_t count;
    uint64_t lowest_most_bytes, highest_least_bytes; /* Of the stacks' ranges of sizes. */
};

/* A name like sample_new or frame_alloc is the program's own code, and the place to look. */
static bool is_wrapper_name(const char *function) {
    static const char *const parts[] = {
        "malloc",       "calloc",        "realloc",          "zalloc",    "memalign",
        "strdup",       "strndup",       "mem_alloc",        "memalloc",  "heap_alloc",
        "operator new", "new_allocator", "allocator_traits", "vportfree", "operator delete"};
    static const char *const starts[] = {"_znw",
                                         "_zdl",
                                         "_zda",
                                         "_free_r",
                                         "_zna",
                                         "__wrap_",
                                         "heapreel_",
                                         "xtaskcreate",
                                         "prvcreatetask",
                                         "prvcreateidle",
                                         "prvcheckforvalid",
                                         "prvinitialisenewtimer",
                                         "prvallocatetcb",
                                         "xtaskgenericcreate",
                                         "vtaskstartscheduler",
                                         "oskernelstart",
                                         "sys_sem_new",
                                         "sys_mbox_new",
                                         "sys_mutex_new",
                                         "sys_thread_new",
                                         "xqueuegeneric",
                                         "xqueuecreate",
                                         "xtimercreate",
                                         "xeventgroupcreate",
                                         "xstreambuffergeneric",
                                         "osthread",
                                         "osmessage",
                                         "osmail",
                                         "osmutex",
                                         "ossemaphore",
                                         "ostimer",
                                         "oseventflags",
                                         "ospool",
                                         "osmemorypool",
                                         "std::",
                                         "_znst",
                                         "_znkst",
                                         "_zn9__gnu_cxx"};
    char name[128] = "";
    for (size_t i = 0; function[i] && function[i] != '.' && i < sizeof name - 1; i++)
        name[i] = (char)tolower((unsigned char)function[i]);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strstr(name, parts[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (has_prefix(name, starts[i]))
            return true;
    return strcmp(name, "alloc") == 0 || strcmp(name, "free") == 0;
}

static void count_uses(CallSites *sites, const Script *script) {
    while (arrlenu(sites->uses) < sites_count(script->sites))
        arrput(sites->uses, ((struct SiteUse){0, UINT64_MAX, 0}));
    for (; sites->calls_done < script_call_count(script); sites->calls_done++) {
        const Call *call = &script->calls[sites->calls_done];
        struct SiteUse *use = &sites->uses[call->site];
        if (call->kind != CALL_ALLOCATE)
            continue;
        sites->allocations++;
        use->count++;
        use->least_bytes = MIN(use->least_bytes, call->size_bytes);
        use->most_bytes = MAX(use->most_bytes, call->size_bytes);
    }
}

static void note_frames(CallSites *sites, const Site *site, const struct SiteUse *use) {
    for (uint32_t i = 0; i + 1 < site->frame_count && use->count; i++) {
        struct FrameSlot *frame = hmgetp_null(sites->frames, site->frames[i]);
        if (!frame) {
            hmputs(sites->frames, ((struct FrameSlot){site->frames[i], site->frames[i + 1],
                                                      .lowest_most_bytes = UINT64_MAX}));
            frame = hmgetp(sites->frames, site->frames[i]);
        }
        frame->has_several_callers |= frame->caller != site->frames[i + 1];
        frame->count += use->count;
        frame->lowest_most_bytes = MIN(frame->lowest_most_bytes, use->most_bytes);
        frame->highest_least_bytes = MAX(frame->highest_least_bytes, use->least_bytes);
    }
}

/* Its callers choose the size, or nearly all allocations pass through it. */
static bool acts_as_wrapper(CallSites *sites, uint64_t address) {
    enum { SPARE_BYTES = 16 }; /* By which the logged blocks of one request can differ. */
    const struct FrameSlot *frame = hmgetp_null(sites->frames, address);
    return frame && frame->has_several_callers &&
           ((frame->highest_least_bytes > frame->lowest_most_bytes &&
             frame->highest_least_bytes - frame->lowest_most_bytes > SPARE_BYTES) ||
            frame->count > sites->allocations - sites->allocations / 10);
}

static CallPlace choose_place(CallSites *sites, const Script *script, const Site *site) {
    if (site->function || site->file)
        return (CallPlace){site->frames[0],
                           site->function ? script_text(script, site->function) : NULL,
                           site->file ? script_text(script, site->file) : NULL, site->line};
    CallPlace place = {0};
    for (uint32_t i = 0; i < site->frame_count; i++) {
        CodePlace code[MAX_CODE_PLACES] = {0};
        size_t count = debug_info_call_places(debug_info_of(script), site->frames[i], code);
        for (const CodePlace *at = code; at < code + MAX(count, 1U); at++) {
            place = (CallPlace){site->frames[i], at->function, at->file, at->line, at->or_after};
            place.is_wrapper = (at->function && is_wrapper_name(at->function)) ||
                               (count < 2 && acts_as_wrapper(sites, place.address));
            if (!place.is_wrapper)
                return place;
        }
    }
    return place;
}

static uint32_t intern(CallSites *sites, CallPlace place) {
    /* A line that the compiler has copied is still one place. */
    Phrase key = format_phrase("%" PRIx64 " %s", place.line ? 0 : place.address,
                               call_place_name(&place).text);
    ptrdiff_t index = shgeti(sites->places, key.text);
    return (uint32_t)(index >= 0 ? index : shputi(sites->places, key.text, place));
}

void call_sites_update(CallSites *sites, const Script *script) {
    if (!sites->places) {
        sh_new_arena(sites->places);
        intern(sites, (CallPlace){0});
        arrput(sites->place_of_site, 0);
    }
    SiteId first = (SiteId)arrlenu(sites->place_of_site), count = sites_count(script->sites);
    if (first == count)
        return;
    count_uses(sites, script);
    for (SiteId id = first; id < count; id++)
        note_frames(sites, sites_get(script->sites, id), &sites->uses[id]);
    for (SiteId id = first; id < count; id++)
        arrput(sites->place_of_site,
               intern(sites, choose_place(sites, script, sites_get(script->sites, id))));
}

void call_sites_destroy(CallSites *sites) {
    arrfree(sites->place_of_site);
    arrfree(sites->uses);
    shfree(sites->places);
    hmfree(sites->frames);
    *sites = (CallSites){0};
}

const CallPlace *call_sites_get(const CallSites *sites, uint32_t place) {
    return &sites->places[place].value;
}

Phrase call_place_name(const CallPlace *place) {
    Phrase name = format_phrase("%.130s%s", place->function ? place->function : "",
                                place->or_after ? " or a static function after it" : "");
    if (place->file)
        format_append(name.text, sizeof name, "%s%.120s", *name.text ? ", " : "", place->file);
    if (place->line)
        format_append(name.text, sizeof name, "%s%" PRIu32,
                      place->file  ? ":"
                      : *name.text ? ", line "
                                   : "line ",
                      place->line);
    if (!*name.text && place->address)
        return format_phrase("caller %s", format_address(place->address).text);
    return name;
}
