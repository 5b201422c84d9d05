/* apply.c: --map, which takes a heap's place and size from the firmware's own link. */
#include "chip/chip.h"
#include "firmware/map/map.h"
#include "script/reading/precedence.h"

/* avr-ld tells data from code by adding this to every address in RAM. */
enum { AVR_DATA_OFFSET = 0x800000 };

static bool refuse(const Chip *chip, const char *path, Error *error) {
    error_set(error, "it shows no ucHeap, so it cannot give the heap's address and size");
    error_hint(error, "%s",
               chip->ucheap_doubt
                   ? chip->ucheap_doubt
                   : "heap_3 and heap_5 have none, and a linker drops an unused one; "
                     "give --heap and --base, or --region, instead");
    return error_place(error, path, 0);
}

static void take(Script *script, SettingId id, uint64_t value) {
    Setting offered = {ORIGIN_MAP, .count = 1, .values = {value}};
    precedence_note(script, id, &script->settings.of[id], &offered);
    settings_put(&script->settings, id, value, ORIGIN_MAP);
}

bool map_apply(Script *script, Error *error) {
    const char *path = settings_text(&script->settings, SETTING_MAP);
    if (!path || script->kind == SCRIPT_MAP)
        return true;
    if (!script->chip && !map_load(script, path, error))
        return false;
    const Chip *chip = script->chip;
    if (!chip->tool)
        return error_set(error, "a scenario with its own memories cannot also take a map");
    if (!region_is_placed(chip->ucheap))
        return refuse(chip, path, error);
    if (chip->ucheap_doubt)
        script_note(script, "%s", chip->ucheap_doubt);
    uint64_t base = chip->ucheap.address;
    if (settings_value(&script->settings, SETTING_TARGET) == TARGET_AVR && base >= AVR_DATA_OFFSET)
        base -= AVR_DATA_OFFSET;
    take(script, SETTING_BASE, base);
    take(script, SETTING_HEAP, chip->ucheap.size_bytes);
    return true;
}
