#include "log/infer/heap_extent.h"

#include "base/arrays.h"

static void add_calls(Survey *survey, const Script *script) {
    for (uint32_t count = script_call_count(script); survey->calls_done < count;) {
        const Call *call = &script->calls[survey->calls_done++];
        if (call->kind == CALL_ALLOCATE && call->address && call->size_bytes < MAX_HEAP_BYTES / 2)
            stretches_add(&survey->stretches, call->address, call->size_bytes);
    }
}

/* Each verdict costs at most a replay, so asking again after a quarter more calls stays linear. */
static void judge(Survey *survey, const Script *script, bool has_new_stretch) {
    enum { FEW_STRETCHES = 8 };
    uint32_t unjudged = survey->calls_done - survey->calls_judged;
    bool due = unjudged > survey->calls_judged / 4 || (unjudged && script->ended) ||
               (has_new_stretch && survey->stretches.count <= FEW_STRETCHES);
    if (survey->calls_judged && !due)
        return;
    Verdict verdict = verdict_reach(script, &survey->stretches);
    survey->revision += !verdict_equals(&verdict, &survey->verdict);
    survey->verdict = verdict;
    survey->calls_judged = survey->calls_done;
}

static bool is_placed(const Settings *settings) {
    return settings_given(settings, SETTING_REGION) || settings_given(settings, SETTING_BASE);
}

static bool touches(Region region, uint64_t start, uint64_t end) {
    return region.address < end &&
           (start <= region.address || start - region.address < region.size_bytes);
}

/* Whether some addresses reach into the heap whose place was given. Without its size, a megabyte
 * from the base is as likely to be the heap as not, and stays in. */
static bool touches_given_heap(const Settings *settings, uint64_t start, uint64_t end) {
    enum { UNSIZED_REACH_BYTES = 1 << 20 };
    if (settings_given(settings, SETTING_REGION)) {
        for (size_t i = 0; i < settings->region_count; i++)
            if (touches(settings->regions[i], start, end))
                return true;
        return false;
    }
    uint64_t size_bytes = settings_given(settings, SETTING_HEAP)
                              ? settings_value(settings, SETTING_HEAP)
                              : UNSIZED_REACH_BYTES;
    return touches(
        (Region){settings_value(settings, SETTING_BASE), MAX(size_bytes, STRETCH_REACH_BYTES)},
        start, end);
}

static bool spans_regions(const Script *script) {
    const Setting *named = &script->settings.of[SETTING_SCHEME];
    bool several = script->survey->verdict.scheme == SCHEME_HEAP_5;
    for (unsigned i = 0; i < named->count; i++)
        several |= named->values[i] == SCHEME_HEAP_5;
    return several;
}

/* If no block at all lies in the given heap, the user has moved it, and every block comes along. */
static void set_apart(Survey *survey, const Script *script) {
    Stretches *stretches = &survey->stretches;
    Stretch home = {0, UINT64_MAX};
    if (stretches->count && survey->verdict.modelled && !spans_regions(script))
        home = stretches_cluster(stretches, stretches_busiest(stretches));
    bool apart[MAX_REGIONS];
    size_t apart_count = 0;
    for (size_t i = 0; i < stretches->count; i++) {
        const Stretch *stretch = &stretches->of[i];
        apart[i] = is_placed(&script->settings)
                       ? !touches_given_heap(&script->settings, stretch->start, stretch->end)
                       : !stretch_holds(&home, stretch->start);
        apart_count += apart[i];
    }
    apart_count = apart_count < stretches->count ? apart_count : 0;
    for (size_t i = 0; i < stretches->count; i++)
        stretches->of[i].apart = apart_count && apart[i];
    survey->revision += (apart_count > 0) != (survey->apart_count > 0) ||
                        (apart_count && script->ended && apart_count != survey->apart_count);
    survey->apart_count = apart_count;
}

static void infer(Settings *settings, SettingId id, uint64_t value, bool is_default) {
    if (!settings_given(settings, id))
        settings->of[id] =
            (Setting){is_default ? ORIGIN_DEFAULT : ORIGIN_INFERRED, .count = 1, .values = {value}};
}

/* The highest aligned base from which the first block would land on a stretch's start. */
static uint64_t base_of(const Verdict *verdict, uint64_t pointer) {
    uint64_t base =
        (pointer - MIN(pointer, verdict->lead_bytes)) & ~(uint64_t)(verdict->align_bytes - 1);
    return MAX(base, 1);
}

/* A region ends just after its last block, with room for a marker; the last has the rest. */
static void infer_regions(Settings *settings, const Survey *survey) {
    const Verdict *verdict = &survey->verdict;
    uint64_t rest_bytes = settings_value(settings, SETTING_HEAP);
    settings->region_count = 0;
    for (size_t i = 0; i < survey->stretches.count; i++) {
        const Stretch *stretch = &survey->stretches.of[i];
        uint64_t base = base_of(verdict, stretch->start);
        uint64_t size_bytes =
            stretch->end - base +
            (verdict->sizes == SIZES_BLOCK ? 0 : verdict->header_bytes + verdict->align_bytes - 1);
        bool is_last =
            i + 1 == survey->stretches.count || size_bytes + STRETCH_REACH_BYTES > rest_bytes;
        settings->regions[settings->region_count++] =
            (Region){base, is_last ? rest_bytes : size_bytes};
        if (is_last)
            break;
        rest_bytes -= size_bytes;
    }
    settings->of[SETTING_REGION].origin = ORIGIN_INFERRED;
}

static void infer_place(Script *script) {
    const Survey *survey = script->survey;
    Settings *settings = &script->settings;
    if (is_placed(settings) || !survey->stretches.count)
        return;
    bool several = survey->stretches.count > 1 && survey->verdict.scheme == SCHEME_HEAP_5;
    const Stretch *first = several ? survey->stretches.of : stretches_busiest(&survey->stretches);
    infer(settings, SETTING_BASE,
          base_of(&survey->verdict, stretches_cluster(&survey->stretches, first).start), false);
    settings->region_count = 0;
    settings->of[SETTING_REGION].origin = ORIGIN_DEFAULT;
    if (several && settings_given(settings, SETTING_HEAP) && settings->of[SETTING_HEAP].count == 1)
        infer_regions(settings, survey);
}

static void infer_settings(Script *script) {
    const Verdict *verdict = &script->survey->verdict;
    Settings *settings = &script->settings;
    /* A trace may name its scheme without knowing its size; it can then still be shown. */
    bool sized = settings_given(settings, SETTING_HEAP) || settings_given(settings, SETTING_REGION);
    if (settings->of[SETTING_SCHEME].origin <= (sized ? ORIGIN_INFERRED : ORIGIN_INPUT))
        settings->of[SETTING_SCHEME] =
            (Setting){ORIGIN_DEFAULT, .count = 1, .values = {SCHEME_RECORDED}};
    infer(settings, SETTING_TARGET, verdict->target, verdict->target == TARGET_CORTEX_M);
    infer(settings, SETTING_KERNEL, verdict->kernel, verdict->kernel == DEFAULT_KERNEL);
    const Target *target = &targets[settings_value(settings, SETTING_TARGET)];
    bool same_chip = target == &targets[verdict->target];
    infer(settings, SETTING_ALIGN, same_chip ? verdict->align_bytes : target->default_align,
          !same_chip || verdict->align_bytes == target->default_align);
    infer(settings, SETTING_SIZES, verdict->sizes, !verdict->sizes_shown);
    infer_place(script);
}

void survey_update(Script *script) {
    if (script->kind != SCRIPT_LOG || !script->log.has_addresses)
        return;
    if (!script->survey)
        script->survey = memory_zeroed(1, sizeof *script->survey);
    Survey *survey = script->survey;
    size_t stretch_count = survey->stretches.count;
    add_calls(survey, script);
    judge(survey, script, survey->stretches.count > stretch_count);
    set_apart(survey, script);
    infer_settings(script);
}

bool survey_is_outside(const Script *script, uint64_t pointer) {
    const Survey *survey = script->survey;
    if (!survey || !pointer)
        return false;
    const Stretch *stretch = stretches_find(&survey->stretches, pointer);
    if (stretch)
        return stretch->apart;
    /* Only a free of a block that the log never showed gets here. */
    return is_placed(&script->settings) &&
           !touches_given_heap(&script->settings, pointer, pointer + 1);
}

bool survey_misses_first_blocks(const Script *script) {
    const Survey *survey = script->survey;
    const Settings *settings = &script->settings;
    if (!survey->verdict.modelled || !settings_given(settings, SETTING_BASE))
        return false;
    uint64_t base = settings_value(settings, SETTING_BASE);
    for (size_t i = 0; i < survey->stretches.count; i++) {
        const Stretch *stretch = &survey->stretches.of[i];
        if (touches_given_heap(settings, stretch->start, stretch->end))
            return base_of(&survey->verdict, stretch->start) > base + survey->verdict.align_bytes;
    }
    return false;
}

enum { LEAST_ENCLOSED_BYTES = 256 };

static Region enclose_stretch(const Script *script, Stretch stretch) {
    const Verdict *verdict = &script->survey->verdict;
    uint32_t header_bytes = verdict->modelled ? verdict->header_bytes : 0;
    uint64_t start = stretch.start - MIN(stretch.start, header_bytes);
    uint64_t size_bytes = stretch.end - start + (verdict->modelled ? verdict->align_bytes : 0);
    if (!script->ended) {
        size_bytes = doubled_until(LEAST_ENCLOSED_BYTES, MIN(size_bytes, MAX_HEAP_BYTES));
        /* Only where blocks may yet turn up below the lowest so far. */
        if (!verdict->modelled || script->log.first_gap != NO_CALL) {
            start &= ~(size_bytes - 1);
            size_bytes *= 2;
        }
    }
    return (Region){start, MIN(size_bytes, UINT64_MAX - start)};
}

void survey_enclose(const Script *script, HeapConfig *config) {
    const Stretches *stretches = &script->survey->stretches;
    uint64_t total_bytes = 0;
    config->region_count = 0;
    for (const Stretch *at = stretches->of; at < stretches->of + stretches->count;) {
        Stretch cluster = script->survey->verdict.scheme == SCHEME_HEAP_5
                              ? *at
                              : stretches_cluster(stretches, at);
        while (at < stretches->of + stretches->count && at->start < cluster.end)
            at++;
        Region region = enclose_stretch(script, cluster);
        Region *before = config->region_count ? &config->regions[config->region_count - 1] : NULL;
        if (region.size_bytes > MAX_HEAP_BYTES - total_bytes)
            continue; /* Its blocks are counted apart. */
        total_bytes += region.size_bytes;
        if (before && region.address <= before->address + before->size_bytes)
            before->size_bytes =
                MAX(before->size_bytes, region.address + region.size_bytes - before->address);
        else
            config->regions[config->region_count++] = region;
    }
    if (!config->region_count) /* Nothing has been allocated yet. */
        config->regions[config->region_count++] = (Region){0, LEAST_ENCLOSED_BYTES};
}
