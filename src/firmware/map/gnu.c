/* gnu.c: the maps of GNU ld. Its headings are translated, so this goes by the shape of the rows:
 *
 *     RAM       0x20000000  0x00020000  xrw                 a memory, down to *default*
 *     .data     0x20000000  0x22c  load address 0x08006728  an output section
 *      .data.x  0x20000000  0x4  main.o                     an input section
 *               0x20000000  x                               a global symbol
 *               0x2000022c  _edata = .                      an assignment
 */
#include "firmware/map/gnu.h"
#include "base/arrays.h"

#include <string.h>

typedef struct {
    Word name, file;
    Region region;
    struct Symbol {
        Word name;
        uint64_t address;
    } * symbols;
} InputSection;

typedef struct {
    Linked *linked;
    GnuOutput *outputs;
    bool in_output; /* The last output section is open, and occupies the chip. */
    bool has_zero;  /* Some section occupies address 0. */
    bool has_script_end;
    bool hides_ucheap, shares_ucheap;  /* It lies in a plain .bss, as a static or as a global. */
    uint64_t listed_end, expected_end; /* Of the last output section, occupying or not. */
    InputSection input;
    uint64_t common_ucheap_bytes; /* 0 unless ucHeap is a common symbol. */
    uint64_t *image_marks;
} Gnu;

static bool read_region(const MapRow *row, Region *region) {
    return word_hex(row->words[1], &region->address) &&
           word_hex(row->words[2], &region->size_bytes);
}

/* Everything down to the end of the table of memories. */
static bool read_preamble(Gnu *gnu, MapRows *rows) {
    for (MapRow row; rows_next(rows, &row);) {
        Region region;
        if (row.indent)
            continue;
        if (word_is(row.words[0], "*default*"))
            return true;
        if (read_region(&row, &region)) {
            Word granted = word_until(row_rest(&row, 3), "!");
            MemoryKind kind = word_has(granted, "w") ? MEMORY_RAM : MEMORY_FLASH;
            linked_add_memory(gnu->linked, row.words[0], kind, region);
        } else if (linked_is_ucheap(row.words[0])) {
            word_hex(row.words[1], &gnu->common_ucheap_bytes);
        }
    }
    return false;
}

static bool is_heap_file(Word file) {
    Word number = word_after(word_basename(file), "heap_");
    return number.length > 1 && number.text[1] == '.' && strchr("124", number.text[0]);
}

/* "x" of ".bss.x", as -fdata-sections and -ffunction-sections name them; else empty. */
static Word name_in_section(Word section) {
    static const char *const prefixes[] = {
        ".text.startup.", ".text.unlikely.",  ".text.",     ".rodata.", ".srodata.",
        ".data.rel.ro.",  ".data.rel.local.", ".data.rel.", ".data.",   ".sdata.",
        ".bss.",          ".sbss.",           ".noinit."};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (word_starts(section, prefixes[i]))
            return word_after(section, prefixes[i]);
    return word_of("");
}

/* A map gives no symbol's size: each is taken to reach the next, or the section's end. */
static void add_symbols(Gnu *gnu) {
    const InputSection *input = &gnu->input;
    uint64_t end = region_end(input->region);
    for (ptrdiff_t i = arrlen(input->symbols) - 1; i >= 0; i--) {
        const struct Symbol *symbol = &input->symbols[i];
        if (symbol->address >= end)
            continue;
        Region region = {symbol->address, end - symbol->address};
        if (linked_is_ucheap(symbol->name) && gnu->common_ucheap_bytes)
            region.size_bytes = gnu->common_ucheap_bytes;
        else if (linked_is_ucheap(symbol->name) && word_is(input->name, ".bss"))
            gnu->shares_ucheap = true;
        Chip *chip = gnu->linked->chip;
        size_t count = arrlenu(chip->objects);
        linked_add_object(gnu->linked, symbol->name, input->file, region);
        if (arrlenu(chip->objects) > count)
            arrlast(chip->objects).size_is_bound = !name_in_section(input->name).length;
        end = symbol->address;
    }
}

/* Static variables have no rows. Those of the heap's own file are ucHeap and a few counters, and
 * only the array is ever given a section of its own. */
static Word name_for_heap_file(Gnu *gnu) {
    enum { MAX_COUNTER_BYTES = 128 };
    const InputSection *input = &gnu->input;
    if (input->region.size_bytes <= MAX_COUNTER_BYTES || !is_heap_file(input->file))
        return input->name;
    if (word_is(input->name, ".bss")) {
        gnu->hides_ucheap = true;
        return input->name;
    }
    SectionKind kind = section_kind_by_name(linked_name(gnu->linked, input->name), SECTION_DATA);
    return kind >= SECTION_DATA ? word_of("ucHeap") : input->name;
}

static void close_input(Gnu *gnu) {
    InputSection *input = &gnu->input;
    Word name = name_in_section(input->name);
    if (!name.length || word_has(name, "str1."))
        name = name_for_heap_file(gnu);
    if (input->symbols)
        add_symbols(gnu);
    else
        linked_add_object(gnu->linked, name, input->file, input->region);
    arrfree(input->symbols);
    *input = (InputSection){0};
}

static void read_input(Gnu *gnu, const MapRow *row, Region region) {
    gnu->listed_end = MAX(gnu->listed_end, region_end(region));
    if (!gnu->in_output || !region.size_bytes || word_is(row->words[0], "*fill*"))
        return;
    close_input(gnu);
    gnu->input = (InputSection){.name = row->words[0], .file = row_rest(row, 3), .region = region};
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)MIN(row->words[0].length, 63), row->words[0].text);
    arrlast(gnu->outputs).input_bytes[section_kind_by_name(name, GNU_UNNAMED)] += region.size_bytes;
}

/* Sections that are not loaded, such as debug data, all stand at address 0; so may real ones. */
static bool occupies_chip(Gnu *gnu, Word name, Region region) {
    static const char *const marks[] = {".debug", ".zdebug", ".comment", ".stab", "attributes",
                                        ".line",  ".note",   ".xt.",     ".info"};
    if (region.address)
        return true;
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (word_has(name, marks[i]))
            return false;
    const Chip *chip = gnu->linked->chip;
    if (gnu->has_zero || gnu->has_script_end ||
        (chip->memories ? chip_memory_at(chip, 0) == NO_INDEX : gnu->outputs != NULL))
        return false;
    gnu->has_zero = region.size_bytes;
    return true;
}

static void read_output(Gnu *gnu, const MapRow *row, Region region) {
    close_input(gnu);
    gnu->listed_end = region.address;
    gnu->expected_end = region_end(region);
    gnu->in_output = occupies_chip(gnu, row->words[0], region);
    if (!gnu->in_output)
        return;
    GnuOutput output = {linked_name(gnu->linked, row->words[0]), region, region.address,
                        chip_memory_at(gnu->linked->chip, region.address)};
    if (row->count > 3)
        word_hex(row->words[row->count - 1], &output.load_address);
    arrput(gnu->outputs, output);
}

static void read_symbol(Gnu *gnu, const MapRow *row, uint64_t value) {
    Word name = row->words[1];
    uint64_t size_bytes;
    if (word_hex(name, &size_bytes)) { /* LONG (...) and the like. */
        gnu->listed_end = MAX(gnu->listed_end, value + size_bytes);
    } else if (word_has(row->all, " = ")) {
        linked_note_symbol(gnu->linked,
                           word_starts(name, "PROVIDE") ? word_after(row->words[2], "(") : name,
                           value);
        if (word_has(row->all, "LOADADDR") || word_has(name, "etext"))
            arrput(gnu->image_marks, value);
    } else if (region_holds(gnu->input.region, value) || value == region_end(gnu->input.region)) {
        linked_note_symbol(gnu->linked, name, value);
        if (!word_starts(name, "(")) /* "(size before relaxing)" */
            arrput(gnu->input.symbols, ((struct Symbol){row_rest(row, 1), value}));
    }
}

static bool is_within_limits(const Gnu *gnu) {
    return arrlen(gnu->outputs) <= MAX_SECTIONS && arrlen(gnu->image_marks) <= MAX_SECTIONS &&
           arrlen(gnu->input.symbols) + arrlen(gnu->linked->chip->objects) <= MAX_OBJECTS;
}

/* The last row of a whole map ends in a file's name, or in a bracket. */
static bool stops_within_a_row(MapRows rows) {
    const char *start = rows.end;
    while (start > rows.at && start[-1] != '\n')
        start--;
    Word last = word_basename((Word){start, (size_t)(rows.end - start)});
    return start < rows.end && !word_has(last, ".o") && !word_has(last, ")") &&
           !word_has(last, "stubs");
}

static void read_script(Gnu *gnu, MapRows *rows) {
    for (MapRow row; is_within_limits(gnu) && rows_next(rows, &row);) {
        Region region;
        uint64_t value;
        if (word_hex(row.words[0], &value)) {
            read_symbol(gnu, &row, value);
            continue;
        }
        MapRows ahead = *rows;
        MapRow whole = row;
        rows_unwrap(&ahead, &whole);
        if (read_region(&whole, &region) && !word_has(row.words[0], "(")) {
            *rows = ahead;
            (row.indent ? read_input : read_output)(gnu, &whole, region);
        } else if (!row.indent && word_starts(row.all, "OUTPUT(")) {
            gnu->has_script_end = true;
            gnu->expected_end = 0;
        }
    }
    close_input(gnu);
}

bool gnu_read(Linked *linked, MapRows rows, Error *error) {
    Gnu gnu = {.linked = linked};
    linked->chip->tool = "GNU ld";
    MapRows script = rows;
    if (!read_preamble(&gnu, &script)) { /* Someone has trimmed the top off, or the rest is lost. */
        arrfree(linked->chip->memories);
        script = rows;
    }
    if (!linked_check_limits(0, arrlenu(linked->chip->memories), error))
        return false;
    read_script(&gnu, &script);
    linked->chip->ucheap_doubt =
        gnu.shares_ucheap  ? "ucHeap shares its section, so its size may include static variables "
                             "after it; the ELF file tells exactly"
        : gnu.hides_ucheap ? "a static ucHeap has no row in a map unless it is compiled with "
                             "-fdata-sections; the ELF file has it"
                           : NULL;
    bool ok = is_within_limits(&gnu) || linked_refuse_size(error);
    ok = ok && (gnu.has_script_end || linked_cut_off(error, "its OUTPUT(...) line"));
    if (ok && (gnu.listed_end < gnu.expected_end || stops_within_a_row(rows)))
        ok = linked_cut_off(error, "its last table does");
    ok = ok && gnu_add_sections(linked, gnu.outputs, gnu.image_marks, error);
    arrfree(gnu.outputs);
    arrfree(gnu.image_marks);
    return ok;
}
