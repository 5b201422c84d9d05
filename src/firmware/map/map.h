/* map.h: linker maps (GNU ld, Keil, IAR) and ELF files. reader.h declares their two Readers. */
#pragma once

#include "script/script.h"

/* Whether the start of a text looks like a linker map. A map's first line is usually enough. */
bool map_recognises(const char *text, size_t length);

/* Reads a map or an ELF file ("-" is standard input) into script->chip. */
bool map_load(Script *script, const char *path, Error *error);

/* Loads the file that the `map` setting names, and takes base and heap from map_heap_region unless
 * a stronger origin has spoken. Does nothing if no file is named. May be called again once the
 * input's own settings are known; the file is read once. */
bool map_apply(Script *script, Error *error);

/* The scheme that the loaded program was linked with; SCHEME_COUNT if that does not show. */
SchemeId map_scheme(const Script *script);
/* Its ucHeap or, under heap_3, what sbrk can hand out. It may be unplaced. */
Region map_heap_region(const Script *script);
