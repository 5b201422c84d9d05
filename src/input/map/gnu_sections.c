/* gnu_sections.c: a GNU map does not say which sections have contents or can be written. It even
 * prints a load address for .bss. This works both out from names and addresses. */
#include "base/arrays.h"
#include "input/map/gnu.h"

/* Gaps up to this size are alignment, and count with RO or ZI as they do in Keil's totals. */
enum { MAX_PADDING_BYTES = 4096 };

/* By its own name, or else by the named input sections that fill most of it. */
static SectionKind named_kind(const GnuOutput *output) {
    SectionKind most = GNU_UNNAMED;
    for (SectionKind kind = 0; kind < SECTION_KIND_COUNT; kind++)
        if (output->input_bytes[kind] > output->input_bytes[most])
            most = kind;
    return section_kind_by_name(output->name, most);
}

static bool is_relocated(const GnuOutput *output) {
    return output->load_address != output->region.address;
}

static bool has_image(const GnuOutput *output, const GnuOutput *end, const uint64_t *image_marks) {
    SectionKind kind = named_kind(output);
    if (!is_relocated(output) || (kind > SECTION_IMAGE && kind != GNU_UNNAMED))
        return false;
    /* What is loaded next starts after this section's image, or in its place if there is none. */
    for (const GnuOutput *next = output + 1; next < end; next++) {
        uint64_t distance = next->load_address - output->load_address;
        if (distance < output->region.size_bytes + MAX_PADDING_BYTES)
            return distance >= output->region.size_bytes;
    }
    for_each (mark, image_marks)
        if (*mark == output->load_address)
            return true;
    return kind != GNU_UNNAMED;
}

/* Attributes are optional, and many scripts call their Flash rwx; so names and contents beat them.
 */
static void classify_memories(Chip *chip, const GnuOutput *outputs) {
    for_each (output, outputs) {
        uint32_t memory = chip_memory_at(chip, output->region.address);
        SectionKind kind = named_kind(output);
        if (memory != NO_INDEX && output->region.size_bytes &&
            (is_relocated(output) || (kind >= SECTION_DATA && kind != GNU_UNNAMED)))
            chip->memories[memory].kind = MEMORY_RAM;
    }
    for_each (output, outputs) {
        uint32_t memory = chip_memory_at(chip, output->load_address);
        if (memory != NO_INDEX && memory != chip_memory_at(chip, output->region.address))
            chip->memories[memory].kind = MEMORY_FLASH;
    }
    for_each (memory, chip->memories)
        memory_kind_by_name(memory->name, &memory->kind);
}

static SectionKind decide_kind(const Chip *chip, const GnuOutput *output, bool copied) {
    SectionKind kind = named_kind(output);
    uint32_t memory = chip_memory_at(chip, output->region.address);
    if (memory != NO_INDEX && chip->memories[memory].kind == MEMORY_FLASH)
        return kind <= SECTION_CONSTANTS ? kind : SECTION_CONSTANTS;
    if (copied)
        return kind == SECTION_CODE ? kind : SECTION_DATA;
    if (kind == GNU_UNNAMED)
        return memory == NO_INDEX && !is_relocated(output) ? SECTION_CONSTANTS
                                                           : SECTION_UNINITIALISED;
    return is_relocated(output) && kind <= SECTION_DATA ? SECTION_UNINITIALISED : kind;
}

static uint64_t used_bytes(const Chip *chip, MemoryKind kind) {
    uint64_t sum = 0;
    for_each (memory, chip->memories)
        if (memory->kind == kind)
            sum += memory->used_bytes;
    return sum;
}

static void take_total(uint64_t *total, uint64_t used, uint64_t *padded_part) {
    if (used - *total <= MAX_PADDING_BYTES)
        *padded_part += used - *total;
    *total = used;
}

/* As ld's own --print-memory-usage counts: each memory up to the end of its last section. */
static void total_up(Chip *chip, const GnuOutput *outputs, bool lists_memories) {
    chip_sum_sections(chip);
    for_each (output, outputs) { /* Many scripts put constants into .text. */
        uint64_t constants =
            output->input_bytes[SECTION_CONSTANTS] + output->input_bytes[SECTION_VECTORS];
        if (named_kind(output) == SECTION_CODE && constants <= chip->code_bytes) {
            chip->code_bytes -= constants;
            chip->ro_bytes += constants;
        }
    }
    if (!lists_memories)
        return;
    uint64_t ram_code_bytes = chip_ram_code_bytes(chip);
    chip->ram_used_bytes += ram_code_bytes;
    take_total(&chip->flash_used_bytes, used_bytes(chip, MEMORY_FLASH), &chip->ro_bytes);
    take_total(&chip->ram_used_bytes, used_bytes(chip, MEMORY_RAM), &chip->zi_bytes);
}

bool gnu_add_sections(Linked *linked, const GnuOutput *outputs, const uint64_t *image_marks,
                      Error *error) {
    Chip *chip = linked->chip;
    if (!linked_check_limits(arrlenu(outputs), arrlenu(chip->memories), error))
        return false;
    bool lists_memories = chip->memories;
    classify_memories(chip, outputs);
    for_each (output, outputs) {
        bool copied = has_image(output, outputs + arrlen(outputs), image_marks);
        linked_add_section(linked, word_of(output->name), decide_kind(chip, output, copied),
                           output->region, copied ? output->load_address : UNKNOWN);
        if (copied)
            linked_add_image(linked, output->name,
                             (Region){output->load_address, output->region.size_bytes});
    }
    if (!linked_place_sections(linked, error))
        return false;
    total_up(chip, outputs, lists_memories);
    return true;
}
