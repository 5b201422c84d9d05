#include "analysis/chip/facts.h"

#include "base/arrays.h"

/* Keeps the list in order, and at most `most` long. */
static size_t insert(Object *largest, size_t count, size_t most, Object object) {
    size_t at = count;
    for (; at && largest[at - 1].size_bytes <= object.size_bytes; at--)
        if (at < most)
            largest[at] = largest[at - 1];
    if (at < most)
        largest[at] = object;
    return MIN(count + 1, most);
}

static bool is_listed(const Object *largest, size_t count, const Object *object) {
    for (size_t i = 0; i < count; i++)
        if (largest[i].address == object->address)
            return true;
    return false;
}

size_t chip_largest(const Chip *chip, MemoryKind kind, Language language, Object *largest,
                    size_t most) {
    size_t count = 0;
    for (size_t i = 0; i < arrlenu(chip->objects) && count < most; i++) {
        const Object *object = &chip->objects[i];
        uint32_t memory = chip_memory_at(chip, object->address);
        if (memory == NO_INDEX || chip->memories[memory].kind != kind ||
            is_listed(largest, count, object) || reserve_holds(chip->ucheap, object->address))
            continue;
        const Section *section = chip_section_at(chip, object->address);
        if (section && section->kind < SECTION_C_HEAP)
            largest[count++] = *object;
    }
    const Object reserves[] = {
        {words(language, "C heap"), "", chip->c_heap.address, chip->c_heap.size_bytes},
        {words(language, "main stack"), "", chip->main_stack.address, chip->main_stack.size_bytes},
        {"ucHeap", "", chip->ucheap.address, chip->ucheap.size_bytes},
    };
    for (size_t i = 0; kind == MEMORY_RAM && i < COUNT_OF(reserves); i++)
        if (reserves[i].size_bytes && reserves[i].size_bytes != UNKNOWN)
            count = insert(largest, count, most, reserves[i]);
    return count;
}

uint64_t chip_capacity(const Chip *chip, MemoryKind kind) {
    uint64_t sum = 0;
    for_each (memory, chip->memories) {
        if (memory->kind != kind || (chip->tool && !memory->used_bytes))
            continue;
        if (memory->size_bytes == UNKNOWN)
            return UNKNOWN;
        sum += memory->size_bytes;
    }
    return sum ? sum : UNKNOWN;
}

Figure chip_percentage(uint64_t part, uint64_t whole) {
    Figure figure = {""};
    if (!whole || whole == UNKNOWN)
        return figure;
    double share = 100.0 * (double)part / (double)whole;
    if (part && share < 0.5)
        return (Figure){"<1%"};
    format_append(figure.text, sizeof figure.text, "%.0f%%", part < whole ? MIN(share, 99) : share);
    return figure;
}

const char *chip_flash_formula(const Chip *chip, Language language) {
    uint64_t sum = chip->code_bytes + chip->ro_bytes + chip->rw_bytes;
    if (chip->rw_bytes == UNKNOWN || chip->flash_used_bytes == sum)
        return "Code + RO + RW";
    if (chip->flash_used_bytes > sum)
        return words(language, "Code + RO + RW + gaps");
    return chip->flash_used_bytes < chip->code_bytes + chip->ro_bytes
               ? words(language, "what is loaded there")
               : words(language, "Code + RO + packed RW");
}

const char *chip_ram_formula(const Chip *chip, Language language) {
    if (chip->rw_bytes == UNKNOWN || chip->ram_used_bytes == chip->rw_bytes + chip->zi_bytes)
        return "RW + ZI";
    return chip->ram_code_bytes ? words(language, "RW + ZI + code in RAM")
                                : words(language, "RW + ZI + gaps");
}

bool chip_has_two_heaps(const Chip *chip) {
    return region_is_placed(chip->ucheap) && chip->c_heap.size_bytes &&
           chip->c_heap.size_bytes != UNKNOWN;
}

Phrase chip_two_heaps_remark(const Chip *chip, Language language) {
    return format_phrase(words(language, "pvPortMalloc uses ucHeap, %s of used RAM. malloc and "
                                         "printf use the separate C heap."),
                         chip_percentage(chip->ucheap.size_bytes, chip->ram_used_bytes).text);
}

Phrase chip_section_title(const Section *section, Language language) {
    return format_phrase(section->kind == SECTION_IMAGE ? words(language, "%s image") : "%s",
                         section->name);
}
