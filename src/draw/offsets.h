/* offsets.h: addresses in a heap of several regions. */
#pragma once

#include "replay/reel.h"

/* Bytes counted through the regions as if they touched, and back. Both run on past the end. */
uint64_t heap_offset_of(const HeapConfig *config, uint64_t address);
uint64_t heap_address_of(const HeapConfig *config, uint64_t offset);
/* The last region that starts at or below an address. */
size_t heap_region_of(const HeapConfig *config, uint64_t address);

/* The panel whose addresses a View's range is in: the first that has any of them, or NULL. */
const Timeline *heap_range_panel(const Reel *reel, uint64_t from_address, uint64_t to_address);
