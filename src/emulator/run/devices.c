#include "emulator/code/constants.h"
#include "emulator/run/state.h"

#include <string.h>

#define SYSTEM_REGISTERS 0xE0000000U
#define CYCLE_COUNTER 0xE0001004U
#define SYSTICK_VALUE 0xE000E018U
#define INTERRUPT_PRIORITIES 0xE000E400U
#define CPU_ID 0xE000ED00U
#define INTERRUPT_CONTROL 0xE000ED04U
#define RESET_CONTROL 0xE000ED0CU
#define RP2040_SIO 0xD0000000U

enum {
    RAM_START = 0x20000000,
    RAM_BIT_BAND = 0x22000000,
    BIT_BAND_BYTES = 0x02000000,
    CORTEX_M4_ID = 0x410FC241,
    NORDIC_RTC_COUNTER = 0x504,
    /* What absent ROM reads as. As a pointer it leads to more absent ROM, and can be called. */
    ROM_WORD = 0x0F0F0F0F,
    RP2040_VECTORS = 0x10000100,
    RP2040_LOOKUP_POINTER = 0x18,
    RP2040_LOOKUP = 0x100,
    RP2040_ROUTINES = 0x0E000000, /* Made up: a routine's two letters are added to it. */
    RP2040_DIVIDER = 0x60,
    RP2040_SPINLOCKS = 0x100,
    MAX_ROM_COPY_BYTES = 1 << 19,
};

static bool is_in_ram(const Emulator *emulator, uint32_t address) {
    return image_span_at(emulator->graph->image->ram, address);
}

/* A store to a global, or the address of one passed to a function that may store through it. */
static void note_handler_store(Emulator *emulator, const CodeNode *node) {
    enum { MAX_VOLATILE_SPANS = 4096, MAX_POINTER_STORES = 64 };
    const CodeGraph *graph = emulator->graph;
    bool stores = node->thumb.operation == OPERATION_STORE;
    bool passes = node->target != NO_NODE &&
                  graph_function(graph, node->target)->meaning.maker != MAKER_DRIVER &&
                  !graph_is_kernel(graph, node->target);
    ImageSpan span = constants_stored_span(graph, node);
    if ((stores || passes) && span.size_bytes &&
        arrlen(emulator->volatile_spans) < MAX_VOLATILE_SPANS)
        arrput(emulator->volatile_spans, span);
    if (stores && is_in_ram(emulator, node->pointer) &&
        arrlen(emulator->volatile_pointer_stores) < MAX_POINTER_STORES)
        arrput(emulator->volatile_pointer_stores, node - graph->nodes);
}

/* No device interrupt ever runs, so the globals that one would write are unknown. */
static void find_volatile_stores(Emulator *emulator) {
    const CodeGraph *graph = emulator->graph;
    const uint32_t *vectors = graph->image->vectors;
    bool *in_handler = memory_zeroed(arrlenu(graph->nodes), sizeof *in_handler);
    for (uint32_t i = VECTOR_FIRST_DEVICE; i < arrlenu(vectors); i++) {
        uint32_t node = graph_node_at(graph, vectors[i] - 1);
        if (node == NO_NODE || vectors[i] == vectors[VECTOR_RESET])
            continue;
        if (!(graph->nodes[node].may & MAY_TICK))
            in_handler[node] = true;
        else if (!emulator->device_tick_vector)
            emulator->device_tick_vector = i;
    }
    graph_spread_forwards(graph, in_handler);
    for (uint32_t i = 0; i < arrlenu(graph->nodes); i++) {
        const CodeFunction *function = graph_function(graph, i);
        if (in_handler[i] && function->entry == i && strstr(function->name, "FromISR"))
            emulator->interrupts_wake_tasks = true;
        if (in_handler[i] && function->meaning.maker == MAKER_APPLICATION)
            note_handler_store(emulator, &graph->nodes[i]);
    }
    free(in_handler);
}

void devices_prepare(Emulator *emulator) {
    const ElfImage *image = emulator->graph->image;
    emulator->is_rp2040 = image->vector_address == RP2040_VECTORS;
    /* It lies in the Flash below the image. */
    emulator->has_softdevice = image->vector_address && image->vector_address < 0x100000 &&
                               !image_function(image, "vPortSVCHandler_C");
    emulator->has_ram_bit_band = true;
    for_each (span, image->ram)
        emulator->has_ram_bit_band &= span->address - RAM_BIT_BAND >= BIT_BAND_BYTES;
    find_volatile_stores(emulator);
}

void devices_reset(Emulator *emulator) {
    enum { USUAL_STACK_BYTES = 4096 };
    const ElfImage *image = emulator->graph->image;
    AddressSpace *space = &emulator->space;
    space_clear(space);
    if (emulator->is_rp2040) {
        space_chunk(space, RP2040_SIO)->is_device = true;
        space_write(space, RP2040_LOOKUP_POINTER, 2, RP2040_LOOKUP + 1);
        space_set_origin(space, RP2040_LOOKUP_POINTER, 2, 0, BYTE_KNOWN);
    } else { /* Most chips show their Flash at 0 too. */
        for (uint32_t i = 0; i < VECTOR_FIRST_DEVICE; i++)
            space_write(space, 4 * i, 4, image->vectors[i]);
        space_set_origin(space, 0, 4 * VECTOR_FIRST_DEVICE, 0, BYTE_KNOWN);
    }
    if (emulator->has_ram_bit_band)
        space_chunk(space, RAM_BIT_BAND)->is_device = true;
    for_each (span, image->ram)
        space_place(space, *span);
    for_each (span, image->loaded)
        space_place(space, *span);
    for_each (span, image->code)
        space_chunk(space, span->address)->has_code = true;
    /* Padding that is copied from the stack must not spread marks. */
    ImageSpan stack = {image->vectors[VECTOR_STACK] - USUAL_STACK_BYTES, USUAL_STACK_BYTES};
    space_place(space, stack);
    for (uint32_t at = stack.address; at < stack.address + stack.size_bytes; at += 4)
        if (!image_variable_at(image, at))
            space_set_origin(space, at, 4, 0, BYTE_KNOWN);
    for_each (span, emulator->volatile_spans)
        space_set_origin(space, span->address, span->size_bytes, 0xFF, BYTE_VOLATILE);
    space_write(space, VECTOR_TABLE_OFFSET, 4, image->vector_address);
}

/* Where the handlers' pointers lead by now. */
void devices_tick(Emulator *emulator) {
    for_each (index, emulator->volatile_pointer_stores) {
        const CodeNode *node = &emulator->graph->nodes[*index];
        uint32_t base = space_word(&emulator->space, node->pointer);
        if (is_in_ram(emulator, base) || heap_calls_live_block(emulator, base))
            space_set_origin(&emulator->space, base + node->thumb.value, node->thumb.unit_bytes,
                             0xFF, BYTE_VOLATILE);
    }
}

static bool is_ram_bit(const Emulator *emulator, uint32_t address) {
    return emulator->has_ram_bit_band && address - RAM_BIT_BAND < BIT_BAND_BYTES;
}

static uint32_t byte_of_ram_bit(uint32_t address) {
    return RAM_START + (address - RAM_BIT_BAND) / 32;
}

static bool fill_system_register(Emulator *emulator, uint32_t address, unsigned size_bytes) {
    AddressSpace *space = &emulator->space;
    if (address == INTERRUPT_CONTROL || address == CPU_ID)
        space_write(space, address, 4,
                    address == CPU_ID ? CORTEX_M4_ID
                                      : emulator->exception | emulator->pendsv_pending << 28);
    else if (address == CYCLE_COUNTER)
        space_write(space, address, 4, emulator->cycles);
    else if (address == SYSTICK_VALUE)
        space_write(space, address, 4, emulator->next_tick_cycles - emulator->cycles);
    else if (address - INTERRUPT_PRIORITIES < 496) /* Four priority bits are the commonest. */
        space_write(space, address, size_bytes,
                    space_read(space, address, size_bytes) & 0xF0F0F0F0);
    return address != INTERRUPT_CONTROL && address != CPU_ID && address != VECTOR_TABLE_OFFSET;
}

/* The core's number, the spinlocks and the divider. Returns their origin, or 0 for another. */
static unsigned fill_rp2040_register(Emulator *emulator, uint32_t address) {
    AddressSpace *space = &emulator->space;
    uint32_t offset = address - RP2040_SIO;
    if (offset == 0 || offset - RP2040_SPINLOCKS < 128 || offset == RP2040_DIVIDER + 24) {
        space_write(space, address, 4, offset != 0);
        return BYTE_KNOWN;
    }
    return offset - RP2040_DIVIDER < 24 ? space_origin(space, RP2040_SIO + RP2040_DIVIDER, 16) : 0;
}

static void divide_on_rp2040(Emulator *emulator, uint32_t offset) {
    AddressSpace *space = &emulator->space;
    uint32_t divider = RP2040_SIO + RP2040_DIVIDER;
    /* The signed and the unsigned registers are two names for one pair. */
    space_write(space, divider + (offset ^ 8), 4, space_word(space, divider + offset));
    space_set_origin(space, divider + (offset ^ 8), 4, 0, space_origin(space, divider + offset, 4));
    uint32_t first = space_word(space, divider), second = space_word(space, divider + 4);
    int64_t dividend = offset >= 8 ? (int32_t)first : (int64_t)first;
    int64_t divisor = offset >= 8 ? (int32_t)second : (int64_t)second;
    space_write(space, divider + 16, 4, divisor ? dividend / divisor : -1);
    space_write(space, divider + 20, 4, divisor ? dividend % divisor : dividend);
}

static uint32_t unwritten_value(const Emulator *emulator, uint32_t address) {
    bool is_other = emulator->plan->other_hardware;
    if (address >= RAM_START || is_in_ram(emulator, address))
        return is_other ? UINT32_MAX : 0;
    bool is_flash = (address ^ emulator->graph->image->vector_address) >> 24 == 0;
    return !is_flash ? ROM_WORD : is_other ? 0 : UINT32_MAX;
}

bool devices_fill(Emulator *emulator, uint32_t address, unsigned size_bytes) {
    AddressSpace *space = &emulator->space;
    unsigned origin = 0;
    if (is_ram_bit(emulator, address)) {
        uint32_t byte = byte_of_ram_bit(address);
        space_write(space, address, size_bytes,
                    space_read(space, byte, 1) >> (address / 4 % 8) & 1);
        return space_origin(space, byte, 1) != BYTE_KNOWN;
    }
    if (emulator->is_rp2040 && (origin = fill_rp2040_register(emulator, address)))
        return origin != BYTE_KNOWN;
    emulator->stack->device_reads += space_chunk(space, address)->is_device;
    if (address >= SYSTEM_REGISTERS)
        return fill_system_register(emulator, address, size_bytes);
    if (emulator->exception >= VECTOR_FIRST_DEVICE && address % 0x1000 == NORDIC_RTC_COUNTER) {
        space_write(space, address, size_bytes, emulator->record->ticks);
        return false;
    }
    if (space_origin(space, address, size_bytes) == BYTE_UNWRITTEN)
        space_write(space, address, size_bytes, unwritten_value(emulator, address));
    return true;
}

/* A device that is told the address of a buffer may fill it. */
static void note_dma_buffer(Emulator *emulator, uint32_t address) {
    enum { USUAL_BUFFER_BYTES = 4, MAX_BUFFER_BYTES = 4096 };
    if (!is_in_ram(emulator, address))
        return;
    const ImageSymbol *variable = image_variable_at(emulator->graph->image, address);
    const SeenCall *block = heap_calls_live_block(emulator, address);
    uint32_t size_bytes = block ? block->size_bytes : USUAL_BUFFER_BYTES;
    if (!block && variable && variable->address == address)
        size_bytes = variable->size_bytes;
    space_set_origin(&emulator->space, address, MIN(size_bytes, MAX_BUFFER_BYTES), BYTE_VOLATILE,
                     BYTE_MARKED);
}

void devices_stored(Emulator *emulator, uint32_t address, unsigned size_bytes) {
    enum { SET_PENDSV = 1 << 28, CLEAR_PENDSV = 1 << 27, RESET_KEY = 0x05FA, RESET_REQUEST = 4 };
    AddressSpace *space = &emulator->space;
    uint32_t value = space_read(space, address, size_bytes);
    if (address == INTERRUPT_CONTROL) {
        emulator->pendsv_pending =
            value & SET_PENDSV || (emulator->pendsv_pending && !(value & CLEAR_PENDSV));
    } else if (address == RESET_CONTROL) {
        if (value >> 16 == RESET_KEY && value & RESET_REQUEST)
            run_end(emulator, END_RESET);
    } else if (is_ram_bit(emulator, address)) {
        uint32_t byte = byte_of_ram_bit(address), bit = address / 4 % 8;
        space_write(space, byte, 1,
                    (space_read(space, byte, 1) & ~(1U << bit)) | (value & 1) << bit);
        space_set_origin(space, byte, 1, 0xFF, space_origin(space, address, 1));
    } else if (emulator->is_rp2040 && address - RP2040_SIO - RP2040_DIVIDER < 16) {
        divide_on_rp2040(emulator, address - RP2040_SIO - RP2040_DIVIDER);
    } else if (address < SYSTEM_REGISTERS && size_bytes == 4) {
        note_dma_buffer(emulator, value);
    }
}

static void copy_or_set(Emulator *emulator, bool copies) {
    AddressSpace *space = &emulator->space;
    uint32_t to = register_read(emulator, 0), from = register_read(emulator, 1);
    uint32_t count = MIN(register_read(emulator, 2), MAX_ROM_COPY_BYTES);
    for (uint32_t i = 0; i < count; i++) {
        if (copies && space_origin(space, from + i, 1) == BYTE_UNWRITTEN)
            devices_fill(emulator, from + i, 1);
        space_write(space, to + i, 1, copies ? space_read(space, from + i, 1) : from);
        space_set_origin(space, to + i, 1, BYTE_VOLATILE,
                         copies && space_origin(space, from + i, 1) != BYTE_KNOWN ? BYTE_MARKED
                                                                                  : BYTE_KNOWN);
    }
}

#define LETTERS(first, second) ((first) | (second) << 8)

/* The Pico SDK leaves memcpy, memset and bit counting to the ROM. */
static bool call_rp2040_rom(Emulator *emulator, uint32_t address) {
    uint32_t result = register_read(emulator, 0), letters = (address - RP2040_ROUTINES) / 2;
    if (address == RP2040_LOOKUP) {
        result = RP2040_ROUTINES + 2 * (register_read(emulator, 1) & 0xFFFF) + 1;
        emulator->marks &= ~REGISTER_BIT(0);
    } else if (letters == LETTERS('M', 'C') || letters == LETTERS('C', '4')) {
        copy_or_set(emulator, true);
    } else if (letters == LETTERS('M', 'S') || letters == LETTERS('S', '4')) {
        copy_or_set(emulator, false);
    } else if (letters == LETTERS('L', '3') || letters == LETTERS('T', '3')) {
        result = !result                ? 32
                 : letters % 256 == 'L' ? __builtin_clz(result)
                                        : __builtin_ctz(result);
    } else if (letters == LETTERS('P', '3')) {
        result = __builtin_popcount(result);
    } else {
        return false;
    }
    frames_return(emulator, result);
    return true;
}

bool devices_call_rom(Emulator *emulator, uint32_t address) {
    ThumbFlow flow = current_node(emulator)->thumb.flow;
    /* Nordic's delay and the Pico's second boot stage are machine code in an array. */
    const ImageSymbol *array = image_variable_at(emulator->graph->image, address);
    bool is_absent = address < RAM_START && !is_in_ram(emulator, address) &&
                     !space_origin(&emulator->space, address, 2);
    /* The Pico's floating-point routines enter the ROM by a pop. */
    if (flow == FLOW_ON || (flow == FLOW_RETURN && address != ROM_WORD - 1) ||
        !(is_absent || (array && array->address == address)))
        return false;
    if (emulator->is_rp2040 && call_rp2040_rom(emulator, address))
        return true;
    emulator->marks |= REGISTER_BIT(0);
    frames_return(emulator, 0);
    return true;
}
