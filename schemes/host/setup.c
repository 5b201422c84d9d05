#include "schemes/host/setup.h"

#include "schemes/host/complain.h"
#include "schemes/memory.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { DEFAULT_BLOCK_BYTES = 64, MAX_ALIGN = 32 };

static bool skip(const char **text, char character) {
    *text += strspn(*text, " \t\r");
    bool found = toupper((unsigned char)**text) == character;
    *text += found && character;
    return found;
}

/* Reads 10240, 0x2800, 10K or 10*1024, and moves past it. 0 if there is no such number. */
static uint64_t read_number(const char **text) {
    uint64_t product = 1;
    do {
        char *end = NULL;
        errno = 0;
        uint64_t factor = skip(text, '-') ? 0 : strtoull(*text, &end, 0);
        if (!factor || errno)
            return 0;
        *text = end;
        uint64_t unit = skip(text, 'K') ? 1 << 10 : skip(text, 'M') ? 1 << 20 : 1;
        if (__builtin_mul_overflow(product, factor, &product) ||
            __builtin_mul_overflow(product, unit, &product))
            return 0;
    } while (skip(text, '*'));
    return product;
}

static bool parse_number(const char *text, uint64_t *value) {
    *value = read_number(&text);
    return *value && skip(&text, '\0');
}

static bool parse_heap(Setup *setup, const char *text) {
    return parse_number(text, &setup->heap_bytes);
}

static bool parse_base(Setup *setup, const char *text) {
    return parse_number(text, &setup->base);
}

static bool parse_block(Setup *setup, const char *text) {
    return parse_number(text, &setup->config.block_bytes) &&
           setup->config.block_bytes <= MAX_HEAP_BYTES;
}

static bool parse_align(Setup *setup, const char *text) {
    uint64_t value = 0;
    bool valid = parse_number(text, &value) && MAX_ALIGN % value == 0;
    setup->config.align_bytes = (uint32_t)value;
    return valid;
}

static bool parse_kernel(Setup *setup, const char *text) {
    return kernel_parse(text, &setup->config.kernel);
}

static bool parse_target(Setup *setup, const char *text) {
    for (const Target *target = targets; target < targets + TARGET_COUNT; target++) {
        if (strcasecmp(text, target->name) == 0) {
            setup->config.target = target;
            return true;
        }
    }
    return false;
}

static void add_region(Setup *setup, Region region, void *array) {
    if (setup->config.region_count == MAX_REGIONS)
        give_up("there can be at most %d regions", MAX_REGIONS);
    setup->arrays[setup->config.region_count] = array;
    setup->config.regions[setup->config.region_count++] = region;
}

static bool parse_regions(Setup *setup, const char *text) {
    setup->config.region_count = 0;
    do {
        Region region = {.address = read_number(&text)};
        region.size_bytes = skip(&text, ':') ? read_number(&text) : 0;
        if (!region.address || !region.size_bytes)
            return false;
        add_region(setup, region, NULL);
    } while (skip(&text, ','));
    return skip(&text, '\0');
}

static bool parse_trace(Setup *setup, const char *text) {
    free(setup->trace_path);
    setup->trace_path = memory_copy_text(text, strlen(text));
    return true;
}

typedef struct {
    const char *variable;
    bool (*parse)(Setup *setup, const char *text);
    const char *expected;
} Row;

#define PREFIX "HEAPREEL_"
static const Row rows[] = {
    {PREFIX "HEAP", parse_heap, "a size such as 10240, 0x2800 or 10K"},
    {PREFIX "KERNEL", parse_kernel, "a FreeRTOS release that heapreel knows, such as 10.3.1"},
    {PREFIX "TARGET", parse_target, "cortex-m, host64 or avr"},
    {PREFIX "ALIGN", parse_align, "1, 2, 4, 8, 16 or 32"},
    {PREFIX "BASE", parse_base, "an address such as 0x20000000"},
    {PREFIX "REGION", parse_regions, "a list such as 0x20000000:4K,0x30000000:16K"},
    {PREFIX "BLOCK", parse_block, "a size such as 64"},
    {PREFIX "TRACE", parse_trace, "a path"},
    {0},
};

static void apply(Setup *setup, const Row *row, const char *name, const char *value) {
    if (!row->parse(setup, value))
        give_up("%s: \"%s\" is not %s", name, value, row->expected);
}

void setup_set(Setup *setup, const char *name, const char *value) {
    const Row *row = rows;
    while (row->variable && strcasecmp(row->variable + strlen(PREFIX), name) != 0)
        row++;
    if (!row->variable)
        give_up("heapreel_set: there is no setting \"%s\"", name);
    apply(setup, row, name, value);
}

/* A chip's addresses have 32 bits. The PC's own lie above that, or in the program's image. */
static bool is_on_this_pc(const void *start) {
    extern char image_data[] __asm__("etext"), image_end[] __asm__("_end");
    uint64_t address = (uintptr_t)start;
    return address > UINT32_MAX ||
           (address >= (uintptr_t)image_data && address < (uintptr_t)image_end);
}

void setup_add_region(Setup *setup, void *start, uint64_t size_bytes) {
    Region added = {(uintptr_t)start, size_bytes};
    for (size_t i = 0; i < setup->config.region_count; i++) {
        Region other = setup->config.regions[i];
        if (added.address - other.address < other.size_bytes ||
            other.address - added.address < added.size_bytes)
            give_up("vPortDefineHeapRegions: regions %zu and %zu overlap", i + 1,
                    setup->config.region_count + 1);
    }
    add_region(setup, added, is_on_this_pc(start) ? start : NULL);
}

/* The program's arrays get chip addresses: from the base up, in the order listed, aligned alike. */
static void move_arrays_to_chip(Setup *setup, uint64_t base) {
    HeapConfig *config = &setup->config;
    uint64_t spacing_bytes = config->target->size_max > UINT16_MAX ? 0x10000 : 0x100;
    uint64_t next = base - base % config->align_bytes;
    for (size_t i = 0; i < config->region_count; i++) {
        Region *region = &config->regions[i];
        if (setup->arrays[i])
            region->address = next + region->address % config->align_bytes;
        next = ((region->address + region->size_bytes) / spacing_bytes + 1) * spacing_bytes;
    }
}

static uint64_t or_default(uint64_t value, uint64_t default_value) {
    return value ? value : default_value;
}

void setup_finish(Setup *setup, const Scheme *scheme) {
    for (const Row *row = rows; row->variable; row++) {
        const char *value = getenv(row->variable);
        if (value && *value)
            apply(setup, row, row->variable, value);
    }
    HeapConfig *config = &setup->config;
    if (!config->target)
        config->target = &targets[TARGET_CORTEX_M];
    config->kernel = (Kernel)or_default(config->kernel, DEFAULT_KERNEL);
    config->align_bytes = (uint32_t)or_default(config->align_bytes, config->target->default_align);
    config->block_bytes = or_default(config->block_bytes, DEFAULT_BLOCK_BYTES);

    Region array = {or_default(setup->base, config->target->default_base),
                    or_default(setup->heap_bytes, DEFAULT_HEAP_BYTES)};
    if (config->region_count) {
        move_arrays_to_chip(setup, array.address);
        if (scheme->takes_regions)
            return;
        array = (Region){or_default(setup->base, config->regions[0].address),
                         heap_config_bytes(config)};
    }
    config->region_count = 0;
    add_region(setup, array, NULL);
}
