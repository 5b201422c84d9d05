/* Unicorn's memory hooks upset IT blocks, so addresses are worked out here, before the instruction
 * runs: a device's register is filled for the load, and a store is acted on one step later. */
#include "emulator/run/state.h"

enum { MAX_LOCALS_BYTES = 256, MAX_CODE_WRITES = 50000 };

static uint32_t mix(uint32_t value) {
    value *= 0x9E3779B1U;
    return value ^ value >> 15;
}

/* The register that the next unit moves to or from; it is taken out of the set. */
static uint64_t next_register(const Thumb *thumb, uint64_t *set) {
    uint64_t lowest = *set & -*set;
    uint64_t next = thumb->descending && *set != lowest ? *set - lowest : lowest;
    *set -= next;
    return next;
}

/* An entry of a table that is picked by a marked index is as unknown as the index. */
static bool is_table(const Emulator *emulator, uint32_t address) {
    const ElfImage *image = emulator->graph->image;
    uint32_t word = 0;
    return !graph_is_kernel(emulator->graph, emulator->node) &&
           !image_span_holds(emulator->layout->heap, address) &&
           (image_variable_at(image, address) || image_constant(image, address & ~3U, &word));
}

static void load(Emulator *emulator, const Thumb *thumb, uint32_t address, bool is_marked) {
    AddressSpace *space = &emulator->space;
    for (uint64_t set = thumb->writes; set; address += thumb->unit_bytes) {
        uint64_t target = next_register(thumb, &set);
        unsigned origin = space_origin(space, address, thumb->unit_bytes);
        if (origin == BYTE_UNWRITTEN || space_chunk(space, address)->is_device)
            origin = devices_fill(emulator, address, thumb->unit_bytes) ? BYTE_MARKED : BYTE_KNOWN;
        if (is_marked || origin > BYTE_KNOWN)
            emulator->marks |= target;
        else
            emulator->marks &= ~target;
        emulator->stack->values_loaded +=
            mix(address + space_read(space, address, thumb->unit_bytes));
    }
}

/* Whether a store sets a result of a function that hardware has steered. */
static bool is_steered_result(const Emulator *emulator, const Thumb *thumb, uint32_t address) {
    const ShadowFrame *frame = top_frame(emulator);
    if (!frame->decided || thumb->base == REGISTER_SP)
        return false;
    for (size_t i = 0; i < COUNT_OF(frame->arguments); i++)
        if (address - frame->arguments[i] < 4)
            return true;
    return frame->switched;
}

static void store(Emulator *emulator, const Thumb *thumb, uint32_t address, bool is_marked) {

    is_marked |= is_steered_result(emulator, thumb, address);
    ShadowStack *stack = emulator->stack;
    bool is_local =
        thumb->base == REGISTER_SP || top_frame(emulator)->sp - address < MAX_LOCALS_BYTES;
    if (!is_local && !space_chunk(&emulator->space, address)->is_device &&
        !graph_is_kernel(emulator->graph, emulator->node))
        stack->stores[stack->store_count++ % RECENT_STORES] =
            (ImageSpan){address, thumb->unit_bytes};
    tasks_note_stack_use(emulator, address, thumb->base == REGISTER_SP);
    emulator->stored_address = address;
    for (uint64_t set = thumb->reads; set; address += thumb->unit_bytes) {
        bool is_source_marked = emulator->marks & next_register(thumb, &set);
        space_set_origin(&emulator->space, address, thumb->unit_bytes, BYTE_VOLATILE,
                         is_marked || is_source_marked ? BYTE_MARKED : BYTE_KNOWN);
    }
    emulator->stored_bytes = address - emulator->stored_address;
    emulator->marks &= ~thumb->writes;
}

void transfer_begin(Emulator *emulator, const Thumb *thumb) {
    uint32_t address = thumb->value;
    uint64_t address_registers = 0;
    if (thumb->base != NO_REGISTER) {
        address += register_read(emulator, thumb->base);
        address_registers |= REGISTER_BIT(thumb->base);
    }
    if (thumb->index != NO_REGISTER) {
        address += register_read(emulator, thumb->index) << thumb->index_shift;
        address_registers |= REGISTER_BIT(thumb->index);
    }
    emulator->stack->places_touched += mix(address);
    bool is_marked = thumb->in_it_block && thumb->flow == FLOW_ON &&
                     emulator->marks & REGISTER_BIT(REGISTER_FLAGS);
    if (thumb->operation == OPERATION_STORE)
        store(emulator, thumb, address, is_marked);
    else
        load(emulator, thumb, address,
             is_marked || (emulator->marks & address_registers && is_table(emulator, address)));
}

void transfer_finish_store(Emulator *emulator) {
    uint32_t address = emulator->stored_address, size_bytes = emulator->stored_bytes;
    emulator->stored_bytes = 0;
    if (address >= 0x40000000) /* Devices, and frame buffers in external RAM. */
        emulator->stack->device_writes++;
    if (space_chunk(&emulator->space, address)->is_device) {
        devices_stored(emulator, address, MIN(size_bytes, 4));
        return;
    }
    if (current_node(emulator)->thumb.base == REGISTER_SP)
        return;
    /* Unicorn translates changed code anew, and keeps the old translation too. */
    if (emulator->in_main && space_chunk(&emulator->space, address)->has_code &&
        image_span_at(emulator->graph->image->code, address) &&
        ++emulator->code_writes > MAX_CODE_WRITES)
        run_end(emulator, END_LIMIT);
    for (; size_bytes >= 4; size_bytes -= 4, address += 4) {
        uint32_t value = space_word(&emulator->space, address);
        tasks_stored(emulator, address, value);
        heap_calls_stored(emulator, address, value);
    }
}

void transfer_mark_results(Emulator *emulator, const CodeNode *node) {
    emulator->marks |= node->thumb.writes & ~REGISTER_BIT(REGISTER_LR);
    const Thumb *thumb = &node->thumb;
    if (thumb->operation != OPERATION_STORE)
        return;
    bool is_global = image_span_at(emulator->graph->image->ram, node->variable);
    uint32_t address = node->variable;
    if (!is_global) { /* Unoptimised code reaches its locals through r7. */
        if (thumb->base != REGISTER_SP && thumb->base != 7)
            return;
        address = register_read(emulator, thumb->base) + thumb->value;
        if (address - register_read(emulator, REGISTER_SP) >= 4 * MAX_LOCALS_BYTES)
            return;
    }
    space_set_origin(&emulator->space, address, thumb->unit_bytes, BYTE_VOLATILE, BYTE_MARKED);
}
