/* facts.h: what is worth saying about a linked program, in print and in the picture. */
#pragma once

#include "base/text/words.h"
#include "chip/chip.h"

/* Fills `largest` with at most `most` objects in one kind of memory, the C heap and the main stack
 * among them, largest first. Returns how many. */
size_t chip_largest(const Chip *chip, MemoryKind kind, Language language, Object *largest,
                    size_t most);

/* All memories of a kind that hold something; UNKNOWN unless each one's size is known. */
uint64_t chip_capacity(const Chip *chip, MemoryKind kind);
/* "15%", "<1%"; empty if the whole is UNKNOWN. */
Figure chip_percentage(uint64_t part, uint64_t whole);

/* "Code + RO + RW", or what the tool's total is instead. */
const char *chip_flash_formula(const Chip *chip, Language language);
const char *chip_ram_formula(const Chip *chip, Language language);

/* Whether RAM is reserved for ucHeap and for the C library's heap as well. */
bool chip_has_two_heaps(const Chip *chip);
Phrase chip_two_heaps_remark(const Chip *chip, Language language);

/* As shown: ".data image" for an image. */
Phrase chip_section_title(const Section *section, Language language);
