/* dwarf.h: an ELF file's debug information, read with libdw. Only debug_info.c uses it, and makes
 * its texts safe to show. Every query accepts NULL. */
#pragma once

#include "firmware/debug_info.h"

#include <libelf.h>

typedef struct DwarfFile DwarfFile;

/* NULL if the file has none. Borrows `elf`. */
DwarfFile *dwarf_file_open(Elf *elf);
void dwarf_file_close(DwarfFile *file);

/* Sets function, path and line, innermost first. `function_address` is where the symbol table says
 * that the function around `address` starts, or UNKNOWN. */
size_t dwarf_file_places(DwarfFile *file, uint64_t address, uint64_t function_address,
                         CodePlace places[MAX_CODE_PLACES]);
/* UNKNOWN if no such type is described. */
uint64_t dwarf_file_type_size(DwarfFile *file, const char *type);
const char *dwarf_file_macro(DwarfFile *file, const char *name);
/* Spells the part of a variable that lies `offset` bytes into it. False if it is not described. */
bool dwarf_file_variable(DwarfFile *file, uint64_t address, uint64_t offset, Phrase *spelling);
