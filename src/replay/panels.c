#include "replay/panels.h"

#include "base/arrays.h"

bool panels_blame(const Script *script, Error *error) {
    static const SettingId suspects[] = {SETTING_REGION, SETTING_BLOCK,  SETTING_HEAP,
                                         SETTING_BASE,   SETTING_TARGET, SETTING_SCHEME,
                                         SETTING_KERNEL, SETTING_ALIGN};
    unsigned line = 0;
    for (size_t i = 0; i < COUNT_OF(suspects); i++) {
        const Setting *setting = &script->settings.of[suspects[i]];
        error->usage |= setting->origin == ORIGIN_FLAG;
        line = line ? line : setting->line;
    }
    return !error->usage && error_place(error, script->file, line);
}

static uint64_t largest_request(const Script *script) {
    uint64_t largest = 1;
    for_each (call, script->calls)
        if (call->kind == CALL_ALLOCATE)
            largest = MAX(largest, call->size_bytes);
    return largest;
}

/* Regions and a heap size are two ways to say the same; the stronger origin wins. */
static bool uses_regions(const Settings *settings) {
    return settings->region_count &&
           settings->of[SETTING_REGION].origin >= settings->of[SETTING_HEAP].origin;
}

static bool check_regions(const Settings *settings, Error *error) {
    if (!settings->region_count)
        return true;
    Origin origin = settings->of[SETTING_REGION].origin;
    if (settings->of[SETTING_HEAP].origin >= origin &&
        (settings->of[SETTING_HEAP].origin == ORIGIN_FLAG ||
         origin == settings->of[SETTING_HEAP].origin)) {
        error_set(error,
                  "a heap size cannot apply where regions are given: their sizes are the heap");
        return error_hint(error, "leave out the heap size, or change the regions");
    }
    return true;
}

/* The n-th digit of a number that counts through all the combinations. */
static uint64_t pick(const Settings *settings, SettingId id, size_t *combination) {
    const Setting *setting = &settings->of[id];
    if (setting->count < 2)
        return settings_value(settings, id);
    uint64_t value = setting->values[*combination % setting->count];
    *combination /= setting->count;
    return value;
}

static void set_regions(HeapConfig *config, const Region *regions, size_t count) {
    config->region_count = count;
    memcpy(config->regions, regions, count * sizeof *regions);
}

static PanelPlan plan_combination(const Script *script, size_t combination) {
    const Settings *settings = &script->settings;
    PanelPlan plan = {.config.target = &targets[settings_value(settings, SETTING_TARGET)]};
    Region array = {settings_value(settings, SETTING_BASE), 0};
    if (!uses_regions(settings))
        array.size_bytes = pick(settings, SETTING_HEAP, &combination);
    plan.config.align_bytes = (uint32_t)pick(settings, SETTING_ALIGN, &combination);
    plan.config.kernel = (Kernel)pick(settings, SETTING_KERNEL, &combination);
    plan.scheme = pick(settings, SETTING_SCHEME, &combination);
    if (plan.scheme == SCHEME_POOL)
        plan.config.block_bytes = settings_given(settings, SETTING_BLOCK)
                                      ? settings_value(settings, SETTING_BLOCK)
                                      : largest_request(script);
    if (uses_regions(settings)) {
        set_regions(&plan.config, settings->regions, settings->region_count);
        if (plan.scheme == SCHEME_RECORDED || schemes[plan.scheme]->takes_regions)
            return plan;
        array.size_bytes = heap_config_bytes(&plan.config);
        if (!settings_given(settings, SETTING_BASE))
            array.address = settings->regions[0].address;
    }
    set_regions(&plan.config, &array, 1);
    return plan;
}

static size_t list_length(const Settings *settings, SettingId id) {
    return MAX(settings->of[id].count, 1U);
}

bool panels_plan(const Script *script, PanelPlans *plans, Error *error) {
    const Settings *settings = &script->settings;
    plans->count = 0;
    for_each (heap, script->chip_heaps) {
        PanelPlan *plan = &plans->of[plans->count++];
        *plan = plan_combination(script, 0);
        plan->scheme = heap->scheme;
        plan->chip_heap = heap;
        set_regions(&plan->config, heap->regions, heap->region_count);
    }
    if (script->chip_heaps || script->kind == SCRIPT_MAP)
        return true;
    if (!check_regions(settings, error))
        return panels_blame(script, error);

    size_t variants = list_length(settings, SETTING_KERNEL) * list_length(settings, SETTING_ALIGN) *
                      (uses_regions(settings) ? 1 : list_length(settings, SETTING_HEAP));
    for (size_t i = 0; i < variants * list_length(settings, SETTING_SCHEME); i++) {
        PanelPlan plan = plan_combination(script, i);
        if (plan.scheme == SCHEME_RECORDED && i % variants)
            continue;
        if (plans->count == MAX_PANELS) {
            error_set(error,
                      "the lists of schemes, kernels, alignments and sizes combine into "
                      "more than the %d panels that a picture can have",
                      MAX_PANELS);
            return panels_blame(script, error);
        }
        plans->of[plans->count++] = plan;
    }
    return true;
}
