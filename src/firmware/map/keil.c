/* keil.c: the maps of Keil's armlink, from Arm Compiler 5 and 6. */
#include "base/arrays.h"
#include "firmware/map/linked.h"

typedef struct {
    Linked *linked;
    Region load; /* What the current load region holds. */
    /* The current execution region. */
    Word name;
    uint64_t address;
    uint64_t image_address, compressed_bytes;
    bool is_copied, is_uninitialised;
    size_t first_section;
    uint64_t next_image_address; /* Older maps print none: each image follows the last. */
} Keil;

static uint64_t field(const MapRow *row, const char *label) {
    uint64_t value = UNKNOWN;
    word_hex(word_after(row->all, label), &value);
    return value;
}

static Region read_bounds(const MapRow *row) {
    uint64_t most_bytes = field(row, "Max: ");
    /* "Base: ", or "Exec base: " */
    return (Region){field(row, "ase: "), most_bytes >= UINT32_MAX ? UNKNOWN : most_bytes};
}

/* What an execution region copies lies in one piece in Flash, perhaps compressed. */
static void close_region(Keil *keil) {
    Chip *chip = keil->linked->chip;
    const char *name = NULL;
    uint64_t size_bytes = 0;
    for (size_t i = keil->first_section; i < arrlenu(chip->sections); i++) {
        const Section *section = &chip->sections[i];
        if (section->kind > SECTION_DATA)
            continue;
        name = name ? name : section->name;
        size_bytes = region_end(section_region(section)) - keil->address;
    }
    if (keil->is_copied && keil->compressed_bytes != UNKNOWN)
        size_bytes = keil->compressed_bytes;
    if (keil->is_copied && name)
        linked_add_image(keil->linked, name, (Region){keil->image_address, size_bytes});
    keil->next_image_address = align_up(keil->image_address + size_bytes, 4);
    keil->first_section = arrlenu(chip->sections);
    keil->name = word_of("");
}

static void read_load_region(Keil *keil, const MapRow *row) {
    close_region(keil);
    Region bounds = read_bounds(row);
    keil->load = (Region){bounds.address, field(row, "Size: ")};
    keil->next_image_address = bounds.address;
    if (bounds.address != UNKNOWN)
        linked_add_memory(keil->linked, row->words[2], MEMORY_FLASH, bounds);
}

static void read_execution_region(Keil *keil, const MapRow *row) {
    if (keil->name.length)
        close_region(keil);
    Region bounds = read_bounds(row);
    keil->name = row->words[2];
    keil->address = bounds.address;
    keil->is_copied =
        !region_holds(keil->load, bounds.address) && bounds.address != region_end(keil->load);
    keil->is_uninitialised = word_has(row->all, "UNINIT");
    keil->compressed_bytes = field(row, "COMPRESSED[");
    keil->image_address = keil->is_copied ? field(row, "Load base: ") : bounds.address;
    if (keil->image_address == UNKNOWN)
        keil->image_address = keil->next_image_address;
    /* Without a limit it is no memory, only a part of one. */
    if (keil->is_copied && bounds.address != UNKNOWN && bounds.size_bytes != UNKNOWN)
        linked_add_memory(keil->linked, keil->name, MEMORY_RAM, bounds);
}

static SectionKind input_kind(Keil *keil, Word type, Word access, Word name) {
    if (word_is(type, "Code") || word_is(type, "Ven"))
        return SECTION_CODE;
    SectionKind named = section_kind_by_name(linked_name(keil->linked, name), SECTION_ZEROED);
    if (word_is(access, "RO"))
        return named == SECTION_VECTORS ? named : SECTION_CONSTANTS;
    if (word_is(type, "Data"))
        return SECTION_DATA;
    if (named >= SECTION_C_HEAP)
        return named;
    return keil->is_uninitialised ? SECTION_UNINITIALISED : SECTION_ZEROED;
}

/* Either table may be switched off, and an empty section is in no other way heard of. */
static void note_reserve(Chip *chip, Word section, Region region) {
    if (word_is(section, ".bss.ucHeap") && region.size_bytes)
        chip->ucheap = region;
    else if (word_is(section, "HEAP"))
        chip->c_heap = region;
    else if (word_is(section, "STACK"))
        chip->main_stack = region;
}

/* address [load address] size type access index [*] section object */
static void read_input_section(Keil *keil, const MapRow *row, uint64_t address) {
    static const char *const usual_names[SECTION_KIND_COUNT] = {[SECTION_CODE] = ".text",
                                                                [SECTION_CONSTANTS] = ".rodata",
                                                                [SECTION_DATA] = ".data",
                                                                [SECTION_ZEROED] = ".bss"};
    size_t type = word_starts(row->words[2], "0x") ? 3 : 2;
    Region region = {address, 0};
    if (!word_hex(row->words[type - 1], &region.size_bytes) || row->count < type + 4)
        return;
    size_t name_at = type + 3 + word_is(row->words[type + 3], "*");
    Word name = row->words[name_at];
    SectionKind kind = input_kind(keil, row->words[type], row->words[type + 1], name);
    uint64_t load_address = UNKNOWN;
    if (keil->is_copied && kind <= SECTION_DATA)
        load_address =
            keil->image_address + (keil->compressed_bytes == UNKNOWN ? address - keil->address : 0);
    note_reserve(keil->linked->chip, name, region);
    bool opens_region = keil->first_section == arrlenu(keil->linked->chip->sections);
    (opens_region ? linked_add_section : linked_extend_section)(
        keil->linked, usual_names[kind] ? word_of(usual_names[kind]) : name, kind, region,
        load_address);
}

/* name address [Thumb|ARM] Code|Data size object(section); a C++ name may hold spaces. */
static void read_symbol(Keil *keil, const MapRow *row) {
    size_t at = 1;
    Region region;
    while (at < row->count && !word_starts(row->words[at], "0x"))
        at++;
    if (at + 4 >= MAX_ROW_WORDS || !word_hex(row->words[at], &region.address))
        return;
    Word last = row->words[at - 1], name = {row->all.text, 0};
    name.length = (size_t)(last.text + last.length - name.text);
    if (word_is(row->words[at + 1], "Section") &&
        word_decimal(row->words[at + 2], &region.size_bytes))
        note_reserve(keil->linked->chip, name, region);
    bool is_code = word_is(row->words[at + 2], "Code");
    if ((!is_code && !word_is(row->words[at + 1], "Data")) ||
        !word_decimal(row->words[at + 2 + is_code], &region.size_bytes))
        return;
    linked_note_symbol(keil->linked, name, region.address);
    region.address &= ~(uint64_t)is_code; /* The Thumb bit. */
    linked_add_object(keil->linked, name, word_until(row_rest(row, at + 3 + is_code), "("), region);
}

/* Code (inc. data) RO RW ZI Debug */
static void read_grand_totals(Chip *chip, const MapRow *row) {
    word_decimal(row->words[0], &chip->code_bytes);
    word_decimal(row->words[2], &chip->ro_bytes);
    word_decimal(row->words[3], &chip->rw_bytes);
    word_decimal(row->words[4], &chip->zi_bytes);
}

/* Total RW Size (RW Data + ZI Data) 8208 ( 8.02kB). Without the last part, digits may be lost. */
static void read_total(const MapRow *row, uint64_t *total_bytes) {
    for (size_t i = 3; i + 2 < row->count; i++)
        if (word_is(row->words[i], "Data)"))
            word_decimal(row->words[i + 1], total_bytes);
}

static void read_row(Keil *keil, const MapRow *row) {
    Chip *chip = keil->linked->chip;
    uint64_t address;
    if (word_starts(row->all, "Load Region "))
        read_load_region(keil, row);
    else if (word_starts(row->all, "Execution Region "))
        read_execution_region(keil, row);
    else if (keil->name.length && word_hex(row->words[0], &address))
        read_input_section(keil, row, address);
    else if (word_is(row->words[0], "Removing") && word_has(row->all, "(HEAP)"))
        chip->c_heap.size_bytes = 0;
    else if (word_is(row->words[6], "Grand") && word_is(row->words[7], "Totals"))
        read_grand_totals(chip, row);
    else if (word_is(row->words[0], "Total") && word_is(row->words[1], "RW"))
        read_total(row, &chip->ram_used_bytes);
    else if (word_is(row->words[0], "Total") && word_is(row->words[1], "ROM"))
        read_total(row, &chip->flash_used_bytes);
    else
        read_symbol(keil, row);
}

bool keil_read(Linked *linked, MapRows rows, Error *error) {
    Keil keil = {.linked = linked};
    Chip *chip = linked->chip;
    chip->tool = "Keil armlink";
    chip->flash_used_bytes = chip->ram_used_bytes = UNKNOWN;
    for (MapRow row; rows_next(&rows, &row);)
        read_row(&keil, &row);
    close_region(&keil);
    if (chip->flash_used_bytes == UNKNOWN || chip->ram_used_bytes == UNKNOWN) {
        linked_cut_off(error, "its \"Total ROM Size\" line");
        return error_hint(error, "copy the whole file again; or, if it is whole, tick \"Totals "
                                 "Info\" under Options for Target, Listing");
    }
    return linked_place_sections(linked, error);
}
