/* linked.h: what the reader of each linker's output builds a Chip with. */
#pragma once

#include "chip/chip.h"
#include "firmware/map/row.h"

enum { MAX_MEMORIES = 1000, MAX_SECTIONS = 10000, MAX_OBJECTS = 2000000, MAX_KNOWN_SYMBOLS = 48 };

typedef struct {
    Script *script;
    Chip *chip;
    /* The values of the symbols that linker scripts mark the heap and the stack with. */
    struct {
        bool seen;
        uint64_t value;
    } symbols[MAX_KNOWN_SYMBOLS];
} Linked;

/* Each reads a whole file. Errors have no place. */
bool gnu_read(Linked *linked, MapRows rows, Error *error);
bool keil_read(Linked *linked, MapRows rows, Error *error);
bool iar_read(Linked *linked, MapRows rows, Error *error);
bool elf_read(Linked *linked, char *bytes, size_t length, Error *error);

const char *linked_name(Linked *linked, Word word);
/* These three drop what is empty or would wrap around the address space, and stop one past
 * their limit. */
void linked_add_memory(Linked *linked, Word name, MemoryKind kind, Region region);
void linked_add_section(Linked *linked, Word name, SectionKind kind, Region region,
                        uint64_t load_address);
void linked_add_object(Linked *linked, Word name, Word file, Region region);
/* For maps that list input sections only: grows the last section if this is more of the same. */
void linked_extend_section(Linked *linked, Word name, SectionKind kind, Region region,
                           uint64_t load_address);
/* The image of a section, in Flash. */
void linked_add_image(Linked *linked, const char *section_name, Region region);

/* Where a section of this kind lies, if nothing else tells. */
MemoryKind linked_usual_memory(const Section *section);
/* Fills the error for a file past those limits, and returns false. */
bool linked_refuse_size(Error *error);
bool linked_check_limits(size_t section_count, size_t memory_count, Error *error);
/* Puts each section in a memory, and makes memories of unknown size for those that lie in none. */
bool linked_place_sections(Linked *linked, Error *error);

/* Whatever a compiler, its optimiser or a section's prefix has made of the name. */
bool linked_is_ucheap(Word name);
/* Takes note of a symbol if it is one that marks the heap or the stack. */
void linked_note_symbol(Linked *linked, Word name, uint64_t value);
/* Sets the chip's ucHeap, C heap and main stack from its objects, sections and symbols. */
void linked_find_reserves(Linked *linked);

/* Fills the error for a file that stops before `missing`, and returns false. */
bool linked_cut_off(Error *error, const char *missing);
