/* reserves.c: tells ucHeap, the C library's heap and the main stack apart. Every vendor's linker
 * script marks the last two in a way of its own. */
#include "base/arrays.h"
#include "firmware/map/linked.h"

typedef enum { HEAP_SIZE, HEAP_START, HEAP_END, STACK_SIZE, STACK_BOTTOM, STACK_TOP } ReserveName;

/* Of one meaning, the first that the program defines counts. */
static const struct {
    const char *name;
    ReserveName meaning;
} markers[] = {
    {"_Min_Heap_Size", HEAP_SIZE},  {"__HEAP_SIZE", HEAP_SIZE},
    {"HEAP_SIZE", HEAP_SIZE},       {"_HEAP_SIZE", HEAP_SIZE},
    {"__heap_size", HEAP_SIZE},     {"__heap_size__", HEAP_SIZE},
    {"_heap_size", HEAP_SIZE},      {"_HeapSize", HEAP_SIZE},
    {"__HeapBase", HEAP_START},     {"_pvHeapStart", HEAP_START},
    {"__heap_start", HEAP_START},   {"__heap_start__", HEAP_START},
    {"_heap_start", HEAP_START},    {"_sheap", HEAP_START},
    {"_end", HEAP_START},           {"end", HEAP_START},
    {"__end__", HEAP_START},        {"__HeapLimit", HEAP_END},
    {"_pvHeapLimit", HEAP_END},     {"__heap_end", HEAP_END},
    {"__heap_end__", HEAP_END},     {"_heap_end", HEAP_END},
    {"_eheap", HEAP_END},           {"_Min_Stack_Size", STACK_SIZE},
    {"__STACK_SIZE", STACK_SIZE},   {"STACK_SIZE", STACK_SIZE},
    {"_STACK_SIZE", STACK_SIZE},    {"__stack_size", STACK_SIZE},
    {"__stack_size__", STACK_SIZE}, {"_stack_size", STACK_SIZE},
    {"_StackSize", STACK_SIZE},     {"__StackBottom", STACK_BOTTOM},
    {"__StackLimit", STACK_BOTTOM}, {"_vStackBase", STACK_BOTTOM},
    {"_sstack", STACK_BOTTOM},      {"_estack", STACK_TOP},
    {"__StackTop", STACK_TOP},      {"_vStackTop", STACK_TOP},
    {"__initial_sp", STACK_TOP},    {"__stack", STACK_TOP},
    {"_stack_top", STACK_TOP},      {"__stack_top", STACK_TOP},
};
_Static_assert(COUNT_OF(markers) <= MAX_KNOWN_SYMBOLS, "Linked has a place for each marker");

void linked_note_symbol(Linked *linked, Word name, uint64_t value) {
    for (size_t i = 0; i < COUNT_OF(markers); i++) {
        if (name.length && name.text[0] == markers[i].name[0] && word_is(name, markers[i].name)) {
            linked->symbols[i].seen = true;
            linked->symbols[i].value = value;
        }
    }
}

static uint64_t marked(const Linked *linked, ReserveName meaning) {
    for (size_t i = 0; i < COUNT_OF(markers); i++)
        if (markers[i].meaning == meaning && linked->symbols[i].seen)
            return linked->symbols[i].value;
    return UNKNOWN;
}

bool linked_is_ucheap(Word name) {
    Word stem = word_until(name, "."); /* ucHeap.lto_priv.0, ucHeap.4711 */
    return word_is(stem, "ucHeap") || word_is(stem, "_ucHeap") || word_is(stem, "_ZL6ucHeap");
}

static uint64_t distance(uint64_t low, uint64_t high) {
    return low <= high && high != UNKNOWN ? high - low : UNKNOWN;
}

static Region find_c_heap(const Linked *linked) {
    Region heap = chip_section_of_kind(linked->chip, SECTION_C_HEAP);
    if (region_is_placed(heap))
        return heap;
    heap = (Region){marked(linked, HEAP_START), marked(linked, HEAP_SIZE)};
    if (heap.size_bytes == UNKNOWN)
        heap.size_bytes = distance(heap.address, marked(linked, HEAP_END));
    /* `end` is only provided to a program that calls sbrk; it would stand here. */
    Region reserve = chip_section_of_kind(linked->chip, SECTION_RESERVE);
    if (heap.address == UNKNOWN && region_is_placed(reserve))
        heap.address = align_up(reserve.address, 8);
    return heap;
}

static Region find_main_stack(const Linked *linked) {
    Region stack = chip_section_of_kind(linked->chip, SECTION_STACK);
    uint64_t top = marked(linked, STACK_TOP);
    if (stack.size_bytes == UNKNOWN)
        stack.size_bytes = marked(linked, STACK_SIZE);
    if (stack.size_bytes == UNKNOWN)
        stack.size_bytes = distance(marked(linked, STACK_BOTTOM), top);
    /* A section may only reserve the room, wherever it fits: the stack starts at its top. */
    if (top != UNKNOWN && stack.size_bytes <= top)
        stack.address = top - stack.size_bytes;
    return stack;
}

/* Symbols can say anything, and a reserve counts as placed only inside a memory. */
static Region checked(const Chip *chip, Region region) {
    if (!region_is_placed(region))
        return (Region){UNKNOWN, region.size_bytes};
    uint32_t memory = chip_memory_at(chip, region.address);
    if (region.size_bytes > UINT32_MAX)
        return (Region){UNKNOWN, UNKNOWN};
    if (region_end(region) < region.address ||
        (memory != NO_INDEX && chip->memories[memory].kind != MEMORY_RAM))
        region.address = UNKNOWN;
    return region;
}

void linked_find_reserves(Linked *linked) {
    Chip *chip = linked->chip;
    for_each (object, chip->objects)
        if (!region_is_placed(chip->ucheap) && linked_is_ucheap(word_of(object->name)))
            chip->ucheap = (Region){object->address, object->size_bytes};
    if (!region_is_placed(chip->ucheap))
        chip->ucheap = chip_section_of_kind(chip, SECTION_UCHEAP);
    if (region_end(chip->ucheap) < chip->ucheap.address)
        chip->ucheap = (Region){UNKNOWN, UNKNOWN};
    if (chip->c_heap.size_bytes == UNKNOWN ||
        region_is_placed(chip_section_of_kind(chip, SECTION_C_HEAP)))
        chip->c_heap = find_c_heap(linked);
    if (chip->main_stack.size_bytes == UNKNOWN)
        chip->main_stack = find_main_stack(linked);
    chip->c_heap = checked(chip, chip->c_heap);
    chip->main_stack = checked(chip, chip->main_stack);
    chip->stack_top = region_is_placed(chip->main_stack) ? region_end(chip->main_stack)
                                                         : marked(linked, STACK_TOP);
}
