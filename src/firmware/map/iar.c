/* iar.c: the maps of IAR's ILINK. */
#include "base/arrays.h"
#include "firmware/map/linked.h"

#include <string.h>

typedef enum { PART_OTHER, PART_PLACEMENT, PART_ENTRIES } MapPart;

typedef struct {
    Linked *linked;
    MapPart part;
    Word block; /* The last "Init block", such as P2-1. */
    /* A block that is initialised by copy, and the bytes in Flash that it is made from. */
    struct Copy {
        Word block;
        size_t section;
    } * copies;
    struct Image {
        Word block;
        Region region;
    } * images;
    uint64_t ro_code_bytes, ro_data_bytes, rw_data_bytes;
    bool has_end;
} Iar;

/* place in [from 0x2000'0000 to 0x2001'7fff] | [from ...]; the kind follows from the contents. */
static void read_ranges(Iar *iar, const MapRow *row) {
    for (Word rest = row->all; (rest = word_after(rest, "[from ")).length;) {
        uint64_t first, last;
        if (!word_hex(rest, &first) || !word_hex(word_after(rest, " to "), &last) || last < first)
            continue;
        const Chip *chip = iar->linked->chip;
        uint32_t known = chip_memory_at(chip, first);
        if (known == NO_INDEX || chip->memories[known].size_bytes != last - first + 1)
            linked_add_memory(iar->linked, word_of(""), MEMORY_RAM,
                              (Region){first, last - first + 1});
    }
}

static bool same_words(Word a, Word b) {
    return a.length == b.length && (!a.length || memcmp(a.text, b.text, a.length) == 0);
}

/* ILINK orders by size, so code and constants mingle, and make one section here. */
static void add_read_only(Iar *iar, Word name, SectionKind kind, Region region) {
    Section *sections = iar->linked->chip->sections;
    if (section_kind_by_name(linked_name(iar->linked, name), kind) == SECTION_VECTORS) {
        linked_add_section(iar->linked, name, SECTION_VECTORS, region, UNKNOWN);
        return;
    }
    size_t count = arrlenu(sections);
    linked_extend_section(iar->linked, word_of(kind == SECTION_CODE ? ".text" : ".rodata"),
                          SECTION_CODE, region, UNKNOWN);
    Section *last = &arrlast(iar->linked->chip->sections);
    if (arrlenu(iar->linked->chip->sections) == count &&
        strcmp(last->name, kind == SECTION_CODE ? ".rodata" : ".text") == 0)
        last->name = ".text + .rodata";
}

static void add_copied(Iar *iar, Word name, Region region) {
    Chip *chip = iar->linked->chip;
    size_t count = arrlenu(chip->sections);
    bool is_code = word_starts(name, ".text");
    bool continues = iar->copies && same_words(arrlast(iar->copies).block, iar->block);
    (continues ? linked_extend_section
               : linked_add_section)(iar->linked, is_code ? name : word_of(".data"),
                                     is_code ? SECTION_CODE : SECTION_DATA, region, UNKNOWN);
    if (arrlenu(chip->sections) > count)
        arrput(iar->copies, ((struct Copy){iar->block, count}));
}

static void add_blank(Iar *iar, Word name, bool zeroed, Region region) {
    SectionKind kind = section_kind_by_name(linked_name(iar->linked, name), SECTION_ZEROED);
    if (zeroed || kind < SECTION_C_HEAP)
        kind = zeroed ? SECTION_ZEROED : SECTION_UNINITIALISED;
    linked_extend_section(iar->linked, zeroed ? word_of(".bss") : name, kind, region, UNKNOWN);
}

/* name [kind] address [alignment] size object */
static void read_placement(Iar *iar, const MapRow *row) {
    size_t at = 1;
    Region region;
    while (at < 5 && !word_hex(row->words[at], &region.address))
        at++;
    size_t size_at = at + 1 + !word_starts(row->words[at + 1], "0x");
    if (at == 5 || !word_hex(row->words[size_at], &region.size_bytes) || !region.size_bytes ||
        region_end(region) < region.address || region_end(region) == UNKNOWN)
        return;
    Word name = row->words[0], kind = row->words[at - 1], object = row_rest(row, size_at + 1);
    if (word_starts(object, "<for "))
        arrput(iar->images, ((struct Image){word_until(word_after(object, " "), " >"), region}));
    else if (word_starts(object, "<Init block>"))
        iar->block = name;
    else if (word_is(kind, "inited") || (at > 1 && word_is(row->words[at - 2], "rw")))
        add_copied(iar, name, region);
    else if (word_is(kind, "code") || word_is(kind, "const") || word_is(kind, "data"))
        add_read_only(iar, name, word_is(kind, "code") ? SECTION_CODE : SECTION_CONSTANTS, region);
    else if (word_is(kind, "zero") || word_is(kind, "uninit"))
        add_blank(iar, name, word_is(kind, "zero"), region);
}

/* name address size Code|Data scope object [n] */
static void read_entry(Iar *iar, const MapRow *row) {
    Region region;
    if (!word_hex(row->words[1], &region.address) || !word_hex(row->words[2], &region.size_bytes))
        return;
    region.address &= ~(uint64_t)word_is(row->words[3], "Code"); /* The Thumb bit. */
    linked_add_object(iar->linked, row->words[0], row->words[5], region);
}

/* 16 786 bytes of readonly  code memory */
static void read_summary(Iar *iar, const MapRow *row) {
    Word what = word_after(row->all, " bytes of ");
    if (word_starts(what, "readonly"))
        word_decimal(row->all, word_has(what, "code") ? &iar->ro_code_bytes : &iar->ro_data_bytes);
    else if (word_starts(what, "readwrite") && word_has(what, "data"))
        word_decimal(row->all, &iar->rw_data_bytes);
    iar->has_end |= word_has(what, "readwrite data memory") ||
                    (word_starts(row->all, "Errors:") && iar->ro_code_bytes);
}

static void read_rows(Iar *iar, MapRows rows) {
    for (MapRow row; rows_next(&rows, &row);) {
        if (word_is(row.words[0], "***") && row.count > 1) {
            iar->part = word_is(row.words[1], "PLACEMENT") ? PART_PLACEMENT
                        : word_is(row.words[1], "ENTRY")   ? PART_ENTRIES
                                                           : PART_OTHER;
        } else if (iar->part == PART_PLACEMENT) {
            if (row.count == 1 && row.indent) /* A long name has a row of its own. */
                rows_join(&rows, &row);
            if (word_has(row.all, " HEAP") || word_starts(row.all, "HEAP"))
                iar->linked->chip->c_heap.size_bytes = 0; /* Unless it turns out to be placed. */
            read_ranges(iar, &row);
            read_placement(iar, &row);
        } else if (iar->part == PART_ENTRIES) {
            rows_unwrap(&rows, &row);
            read_entry(iar, &row);
        }
        read_summary(iar, &row);
    }
}

/* Returns the bytes of Flash that the images of variables take. */
static uint64_t add_images(Iar *iar) {
    uint64_t data_bytes = 0;
    for_each (image, iar->images) {
        const Section *first = NULL;
        for_each (copy, iar->copies) {
            Section *section = &iar->linked->chip->sections[copy->section];
            if (same_words(copy->block, image->block)) {
                section->load_address = image->region.address;
                first = first ? first : section;
            }
        }
        data_bytes += image->region.size_bytes;
        linked_add_image(iar->linked, first ? first->name : ".data", image->region);
    }
    return data_bytes;
}

static void classify_memories(Chip *chip) {
    for_each (section, chip->sections) {
        uint32_t memory = chip_memory_at(chip, section->address);
        if (memory != NO_INDEX && linked_usual_memory(section) == MEMORY_FLASH)
            chip->memories[memory].kind = MEMORY_FLASH;
    }
}

static void total_up(const Iar *iar, uint64_t image_bytes) {
    Chip *chip = iar->linked->chip;
    chip_sum_sections(chip);
    chip->code_bytes = iar->ro_code_bytes;
    chip->flash_used_bytes = iar->ro_code_bytes + iar->ro_data_bytes;
    chip->ram_used_bytes = iar->rw_data_bytes;
    if (!chip->sections) {
        chip->ro_bytes = chip->rw_bytes = chip->zi_bytes = UNKNOWN;
        return;
    }
    chip->rw_bytes = MIN(chip->rw_bytes, iar->rw_data_bytes);
    chip->zi_bytes = iar->rw_data_bytes - chip->rw_bytes;
    chip->ro_bytes = iar->ro_data_bytes - MIN(image_bytes, iar->ro_data_bytes);
}

bool iar_read(Linked *linked, MapRows rows, Error *error) {
    Iar iar = {.linked = linked};
    linked->chip->tool = "IAR ILINK";
    read_rows(&iar, rows);
    bool ok =
        (iar.has_end || linked_cut_off(error, "its \"bytes of readwrite data memory\" line")) &&
        linked_check_limits(arrlenu(linked->chip->sections) + arrlenu(iar.images),
                            arrlenu(linked->chip->memories), error);
    if (ok) {
        uint64_t image_bytes = add_images(&iar);
        classify_memories(linked->chip);
        ok = linked_place_sections(linked, error);
        if (ok)
            total_up(&iar, image_bytes);
    }
    arrfree(iar.copies);
    arrfree(iar.images);
    return ok;
}
