#include "firmware/dump/walk.h"

#include "base/arrays.h"
#include "chip/chip.h"
#include "firmware/dump/headers.h"
#include "script/panels.h"
#include "script/timeline.h"

static bool settle_size(Script *script, Error *error) {
    Settings *settings = &script->settings;
    settings_put(settings, SETTING_HEAP, arrlenu(script->dump), ORIGIN_INFERRED);
    for (unsigned i = 0; i < settings->of[SETTING_SCHEME].count; i++) {
        uint64_t scheme = settings->of[SETTING_SCHEME].values[i];
        if (scheme != SCHEME_RECORDED && !schemes[scheme]->links_in_header) {
            error_usage(error, "a dump of %s cannot be read: it has no headers that can be walked",
                        schemes[scheme]->name);
            return error_hint(error, "dumps of heap_2, heap_4 and heap_5 can be read");
        }
    }
    return true;
}

/* Where a dump that is larger than the heap starts: at the start of the heap's RAM, if a map tells
 * that, and else at the base. */
static uint64_t dump_address(const Script *script, const HeapConfig *config) {
    uint64_t first = config->regions[0].address;
    uint32_t memory = script->chip ? chip_memory_at(script->chip, first) : NO_INDEX;
    if (memory != NO_INDEX)
        return script->chip->memories[memory].address;
    return settings_given(&script->settings, SETTING_BASE)
               ? settings_value(&script->settings, SETTING_BASE)
               : first;
}

/* A dump of just the heap's size holds its regions one after another. */
static bool cut_out(const Script *script, const HeapConfig *config, HeapImage *image,
                    Error *error) {
    Region dumped = {dump_address(script, config), arrlenu(script->dump)};
    bool exact = dumped.size_bytes == heap_config_bytes(config);
    *image = (HeapImage){.memory = exact ? NULL : script->dump, .memory_region = dumped};
    uint64_t offset = 0;
    for (size_t i = 0; i < config->region_count; offset += config->regions[i++].size_bytes) {
        Region region = config->regions[i];
        offset = exact ? offset : region.address - dumped.address;
        if (offset > dumped.size_bytes || region.size_bytes > dumped.size_bytes - offset) {
            error_set(
                error,
                "the dump has %s, and taken to start at %s it does not hold the heap's %s at %s",
                format_bytes(dumped.size_bytes).text, format_address(dumped.address).text,
                format_bytes(region.size_bytes).text, format_address(region.address).text);
            error_hint(error, "dump exactly the heap or, with --map, the RAM from its start");
            return error_place(error, script->file, 0);
        }
        image->regions[i] = script->dump + offset;
    }
    return true;
}

/* Whether other settings read the whole image; the base is then corrected by the links. */
static bool parses(PanelPlan *plan, const HeapImage *image) {
    Refusal refusal;
    Heap *empty = heap_create(schemes[plan->scheme], &plan->config, &refusal);
    Walk walk = empty ? headers_walk(empty, image) : (Walk){.fault = ""};
    plan->config.regions[0].address += walk.shift;
    headers_destroy(&walk);
    heap_destroy(empty);
    return !walk.fault;
}

static bool parses_near_base(PanelPlan *plan, const HeapImage *image) {
    uint64_t base = plan->config.regions[0].address;
    for (uint32_t step = 0; step < plan->config.align_bytes; step++) {
        /* The nearest first: 0, -1, +1, -2 and so on. */
        plan->config.regions[0].address = step % 2 ? base - step / 2 - 1 : base + step / 2;
        if (parses(plan, image))
            return true;
    }
    return false;
}

/* The fewer changes the better, so what was given comes first in each list. */
static bool find_settings(const PanelPlan *given, const HeapImage *image, PanelPlan *found) {
    const HeapConfig *own = &given->config;
    const Platforms platforms =
        platforms_to_try((Platform){own->target - targets, own->align_bytes});
    /* heap_2 has three layouts. */
    const struct {
        uint64_t scheme;
        Kernel kernel;
    } layouts[] = {{given->scheme, own->kernel},      {SCHEME_HEAP_4, own->kernel},
                   {SCHEME_HEAP_2, own->kernel},      {SCHEME_HEAP_2, DEFAULT_KERNEL},
                   {SCHEME_HEAP_2, KERNEL(10, 4, 3)}, {SCHEME_HEAP_2, KERNEL(10, 4, 6)}};
    size_t layout_count = own->region_count > 1 ? 1 : COUNT_OF(layouts);
    for (size_t i = 0; i < platforms.count * layout_count; i++) {
        *found = *given;
        found->scheme = layouts[i % layout_count].scheme;
        found->config.kernel = layouts[i % layout_count].kernel;
        found->config.align_bytes = platforms.of[i / layout_count].align_bytes;
        found->config.target = &targets[platforms.of[i / layout_count].target];
        if (parses_near_base(found, image))
            return true;
    }
    return false;
}

static bool suggest(const PanelPlan *given, const PanelPlan *found, bool base_given, Error *error) {
    char flags[200] = "";
    if (found->scheme != given->scheme)
        format_append(flags, sizeof flags, " --scheme %s", schemes[found->scheme]->name);
    if (found->config.kernel != given->config.kernel)
        format_append(flags, sizeof flags, " --kernel %s", kernel_name(found->config.kernel).text);
    if (found->config.target != given->config.target)
        format_append(flags, sizeof flags, " --target %s", found->config.target->name);
    if (found->config.align_bytes != given->config.align_bytes)
        format_append(flags, sizeof flags, " --align %u", found->config.align_bytes);
    if (!base_given || found->config.regions[0].address != given->config.regions[0].address)
        format_append(flags, sizeof flags, " --base %s",
                      format_address(found->config.regions[0].address).text);
    return error_hint(error, "the whole dump parses with%s", flags);
}

static bool is_blank(const Script *script) {
    for_each (byte, script->dump)
        if (*byte)
            return false;
    return true;
}

/* A walk that stopped may only have had the wrong settings; that is said before "corrupt". */
static bool accept_walk(const Script *script, const PanelPlan *plan, const HeapImage *image,
                        const Walk *walk, Error *error) {
    bool base_given =
        settings_given(&script->settings, SETTING_BASE) || script->settings.region_count;
    if (base_given && !walk->fault && !walk->shift)
        return true;
    PanelPlan found;
    bool has_other = find_settings(plan, image, &found);
    if (base_given && walk->fault && !has_other && arrlen(walk->headers))
        return true;
    if (!base_given) {
        error_usage(error, "a dump does not say where it was taken, so it needs --base");
        error_hint(error, "give the address of ucHeap, or a --map that has it");
    } else if (!walk->fault) {
        error_set(error, "the dump's links do not lead to its headers, so it was not taken at %s",
                  format_address(plan->config.regions[0].address).text);
    } else if (is_blank(script)) {
        error_set(error, "the dump holds only zeros: the heap is set up by its first allocation");
    } else {
        error_set(error, "the %sheader, at %s, is %s: %s", arrlen(walk->headers) ? "" : "first ",
                  format_address(walk->bad_address).text,
                  has_other ? "bad under these settings" : "corrupt", walk->fault);
        error_hint(error, "it parses under no other base, kernel or scheme: something wrote over "
                          "the heap's start, or this is not ucHeap");
    }
    if (has_other)
        suggest(plan, &found, base_given, error);
    return error_place(error, script->file, 0);
}

/* Holes go in as if freed, which puts them in the order of the scheme's list. */
static void fill_timeline(Timeline *timeline, const Walk *walk) {
    Heap *heap = timeline->heap;
    holes_destroy(&heap->holes);
    holes_init(&heap->holes);
    heap->asleep = false;
    for_each (header, walk->headers) {
        Placement place = {header->address, header->size_bytes,
                           .header_bytes = (uint16_t)heap->header_bytes,
                           .pointer_offset = (uint16_t)heap->header_bytes};
        placement_forget_request(&place);
        if (header->used)
            arrput(timeline->blocks, ((Block){place, NO_CALL, NO_CALL, NO_CALL}));
        else
            heap_release(heap, &place, (Sink){0});
    }
    heap->min_free_bytes = heap->holes.total_bytes;
    heap_destroy(timeline->checkpoints[0].heap);
    timeline->checkpoints[0].heap = heap_clone(heap);
    timeline->corrupt_header = walk->bad_address;
}

static void note_findings(Script *script, const Walk *walk) {
    if (walk->guessed)
        script_note(
            script,
            "heap_2 before 10.5.0 does not mark blocks in use, so the free ones were found by "
            "their links; the smallest of them may really be in use");
    if (!walk->fault)
        return;
    const Header *before = &arrlast(walk->headers);
    script_note(script,
                "the header at %s is corrupt: %s. The suspect is the %sblock before it, %s at %s",
                format_address(walk->bad_address).text, walk->fault, before->used ? "" : "freed ",
                format_bytes(before->size_bytes).text, format_address(before->address).text);
}

static Timeline *walk_heap(Script *script, const PanelPlan *plan, Error *error) {
    Timeline *timeline = timeline_create(script, schemes[plan->scheme], &plan->config, error);
    if (!timeline) {
        panels_blame(script, error);
        return NULL;
    }
    HeapImage image;
    bool ok = cut_out(script, &timeline->config, &image, error);
    Walk walk = ok ? headers_walk(timeline->heap, &image) : (Walk){0};
    ok = ok && accept_walk(script, plan, &image, &walk, error);
    if (ok) {
        fill_timeline(timeline, &walk);
        note_findings(script, &walk);
    }
    headers_destroy(&walk);
    if (!ok)
        timeline_destroy(timeline);
    return ok ? timeline : NULL;
}

bool dump_walk(Script *script, Error *error) {
    PanelPlans plans;
    if (!settle_size(script, error) || !panels_plan(script, &plans, error))
        return false;
    for (size_t i = 0; i < plans.count; i++) {
        Timeline *timeline = walk_heap(script, &plans.of[i], error);
        if (!timeline)
            return false;
        arrput(script->facts.dumped, timeline);
    }
    return true;
}
