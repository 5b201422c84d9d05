/* report.c: `heapreel report`, where the heap went and what went wrong. */
#include "cli/report/report.h"

#include "analysis/chip/stack.h"
#include "base/arrays.h"
#include "cli/command.h"
#include "cli/map.h"
#include "cli/print/chip_story.h"

#include <inttypes.h>

enum { FLAG_JSON, FLAG_CHECK };

static void add_setting(UsedSetting **used, const Timeline *timeline, SettingId id, Phrase value) {
    Origin origin =
        timeline->chip_heap && id != SETTING_KERNEL && id != SETTING_ALIGN && id != SETTING_TARGET
            ? ORIGIN_INPUT
            : timeline->script->settings.of[id].origin;
    arrput(*used, ((UsedSetting){setting_info(id)->name, value, origin}));
}

static void add_place(UsedSetting **used, const Timeline *timeline) {
    const HeapConfig *config = &timeline->config;
    const Settings *settings = &timeline->script->settings;
    if (!known_size(timeline)) {
        if (settings->of[SETTING_BASE].origin != ORIGIN_DEFAULT && known_headers(timeline))
            add_setting(used, timeline, SETTING_BASE,
                        format_phrase("0x%" PRIx64, settings_value(settings, SETTING_BASE)));
    } else if (settings->region_count) {
        Phrase regions = {""};
        for (size_t i = 0; i < settings->region_count; i++)
            format_append(regions.text, sizeof regions, "%s0x%" PRIx64 ":%" PRIu64, i ? " " : "",
                          settings->regions[i].address, settings->regions[i].size_bytes);
        add_setting(used, timeline, SETTING_REGION, regions);
    } else {
        add_setting(used, timeline, SETTING_HEAP,
                    format_phrase("%" PRIu64, heap_config_bytes(config)));
        add_setting(used, timeline, SETTING_BASE,
                    format_phrase("0x%" PRIx64, config->regions[0].address));
    }
}

UsedSetting *report_settings(const Timeline *timeline) {
    const HeapConfig *config = &timeline->config;
    UsedSetting *used = NULL;
    add_setting(&used, timeline, SETTING_SCHEME, format_phrase("%s", timeline->heap->scheme->name));
    if (known_headers(timeline)) {
        add_setting(&used, timeline, SETTING_KERNEL,
                    format_phrase("%s", kernel_name(config->kernel).text));
        add_setting(&used, timeline, SETTING_TARGET, format_phrase("%s", config->target->name));
        add_setting(&used, timeline, SETTING_ALIGN, format_phrase("%u", config->align_bytes));
    }
    add_place(&used, timeline);
    if (config->block_bytes)
        add_setting(&used, timeline, SETTING_BLOCK, format_phrase("%" PRIu64, config->block_bytes));
    if (timeline->script->facts.recorded)
        add_setting(&used, timeline, SETTING_SIZES,
                    format_phrase("%s", known_requests(timeline) ? "requested" : "block"));
    return used;
}

const Block *report_suspect_block(const Timeline *timeline) {
    const Block *last = arrlen(timeline->blocks) ? &arrlast(timeline->blocks) : NULL;
    return last && last->place.address + last->place.size_bytes == timeline->corrupt_header ? last
                                                                                            : NULL;
}

/* Returns whether anything is amiss. */
static bool print_report(const Reel *reel, bool as_json) {
    Report report = {reel};
    owners_update(&report.owners, reel->script);
    bool trouble = chip_has_overflow(reel);
    for (size_t i = 0; i < reel->panel_count; i++) {
        report.heaps[i] = summary_create(reel->panels[i], &report.owners);
        trouble |= summary_has_trouble(&report.heaps[i]);
    }
    (as_json ? report_print_json : report_print_text)(&report);
    for (size_t i = 0; i < reel->panel_count; i++)
        summary_destroy(&report.heaps[i]);
    owners_destroy(&report.owners);
    return trouble;
}

static Status run(const Arguments *arguments, Error *error) {
    Loaded loaded;
    Status status = command_load(arguments, &loaded, error) ? STATUS_DONE : STATUS_BAD_INPUT;
    bool as_json = arguments->flags[FLAG_JSON];
    if (status == STATUS_DONE && loaded.script->kind == SCRIPT_MAP)
        (as_json ? map_print_json : map_print_text)(loaded.script);
    else if (status == STATUS_DONE && print_report(loaded.reel, as_json) &&
             arguments->flags[FLAG_CHECK])
        status = STATUS_CHECK_FAILED;
    command_unload(&loaded);
    return status;
}

const Command report_command = {
    .name = "report",
    .operand = "INPUT",
    .summary = "Explain where the heap went, why a request failed and who leaks",
    .examples = "  heapreel report uart.log\n"
                "  heapreel report uart.log --heap 20K --scheme recorded,heap_2,heap_4\n"
                "  heapreel report ucheap.bin --from dump --base 0x20000300\n"
                "  heapreel report my.heap --check\n",
    .groups = GROUP_HEAP | GROUP_READING,
    .flags = {[FLAG_JSON] = {"json", 0, NULL, "print JSON"},
              [FLAG_CHECK] = {"check", 0, NULL, "exit with 3 on a failure, a fault or a leak"}},
    .run = run,
};
