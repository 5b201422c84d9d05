#include "emulator/run/state.h"

#define HANDLER_PRIORITIES 0xE000ED14U /* Plus the exception's number. */

enum {
    LEAST_TICK_CYCLES = 16000,
    MOST_TICK_CYCLES = 200000,
    USUAL_TICK_HZ = 1000,
    SYSTICK_INTERRUPTS = 3, /* Enabled, with its interrupt. */
    SYSTICK_ON_CORE_CLOCK = 4,
    XPSR_THUMB = 1 << 24,
    XPSR_PADDED = 1 << 9,
    RETURN_TO_PROCESS_STACK = 4,
    RETURN_WITHOUT_FLOAT = 16,
    BASIC_FRAME_WORDS = 8,
    FLOAT_FRAME_WORDS = 26,
    FIRST_SOFTDEVICE_SVC = 0x10,
    SEMIHOSTING = 0xAB,
};

enum {
    SPECIAL_MSP = 8,
    SPECIAL_PSP,
    SPECIAL_MSPLIM,
    SPECIAL_PRIMASK = 16,
    SPECIAL_BASEPRI,
    SPECIAL_BASEPRI_MAX,
    SPECIAL_CONTROL = 20,
};

uint32_t exceptions_kernel_tick(Emulator *emulator) {
    const KernelLayout *layout = emulator->layout;
    return layout->tick_count_bytes == 4 && emulator->record->scheduler_started
               ? space_word(&emulator->space, layout->tick_count)
               : emulator->record->ticks;
}

static bool systick_is_on(Emulator *emulator) {
    return (space_word(&emulator->space, SYSTICK_CONTROL) & SYSTICK_INTERRUPTS) ==
           SYSTICK_INTERRUPTS;
}

static uint32_t planned_ticks(Emulator *emulator) {
    AddressSpace *space = &emulator->space;
    uint64_t period = (uint64_t)space_word(space, SYSTICK_RELOAD) + 1, hz = 0;
    if (emulator->layout->clock_hz && space_word(space, SYSTICK_CONTROL) & SYSTICK_ON_CORE_CLOCK)
        hz = (space_word(space, emulator->layout->clock_hz) + period / 2) / period;
    if (hz < 10 || hz > 10000 || hz % 10)
        hz = USUAL_TICK_HZ;
    return MAX(emulator->plan->ticks + emulator->plan->milliseconds * hz / 1000, 1);
}

/* ST's HAL mostly counts its milliseconds in a timer's interrupt, which never comes. */
static void advance_hal_tick(Emulator *emulator) {
    uint32_t address = emulator->layout->hal_tick_count;
    if (!address || !emulator->in_main)
        return;
    uint32_t count = space_word(&emulator->space, address);
    count += count == emulator->last_hal_tick;
    space_write(&emulator->space, address, 4, count);
    emulator->last_hal_tick = count;
}

void exceptions_tick(Emulator *emulator) {
    RunRecord *record = emulator->record;
    uint32_t reload = space_word(&emulator->space, SYSTICK_RELOAD);
    emulator->tick_cycles = CLAMP(reload, LEAST_TICK_CYCLES, MOST_TICK_CYCLES) /
                            (emulator->plan->other_hardware ? 2 : 1);
    emulator->next_tick_cycles = emulator->cycles + emulator->tick_cycles;
    emulator->ticks++;
    emulator->idle_turns = 0;
    advance_hal_tick(emulator);
    devices_tick(emulator);
    if (record->scheduler_started) {
        if (!record->planned_ticks)
            record->planned_ticks = planned_ticks(emulator);
        if (record->ticks == record->planned_ticks)
            run_end(emulator, END_TIME);
        else
            record->ticks++;
    }
    emulator->tick_pending =
        systick_is_on(emulator) || (record->scheduler_started && emulator->device_tick_vector);
}

static unsigned frame_register(unsigned word) {
    static const uint8_t basic[] = {0, 1, 2, 3, 12, REGISTER_LR, REGISTER_PC, REGISTER_FLAGS};
    return word < BASIC_FRAME_WORDS        ? basic[word]
           : word < BASIC_FRAME_WORDS + 16 ? REGISTER_S0 + word - BASIC_FRAME_WORDS
                                           : REGISTER_FLOAT_FLAGS;
}

/* Some firmware moves its table to RAM, and installs the kernel's handlers there. */
static uint32_t handler_of(Emulator *emulator, unsigned exception) {
    uint32_t table = space_word(&emulator->space, VECTOR_TABLE_OFFSET);
    uint32_t handler = space_word(&emulator->space, table + 4 * exception);
    bool is_valid = image_span_at(emulator->graph->image->ram, table + 4 * exception) &&
                    image_span_at(emulator->graph->image->code, handler - 1);
    return is_valid ? handler : emulator->graph->image->vectors[exception];
}

static void enter_handler(Emulator *emulator, unsigned exception, uint32_t return_address) {
    AddressSpace *space = &emulator->space;
    unsigned words = emulator->float_in_use ? FLOAT_FRAME_WORDS : BASIC_FRAME_WORDS;
    uint32_t sp = register_read(emulator, REGISTER_SP), frame = (sp - 4 * words) & ~7U;
    for (unsigned word = 0; word < words; word++) {
        unsigned number = frame_register(word);
        uint32_t value = number == REGISTER_PC ? return_address : register_read(emulator, number);
        if (number == REGISTER_FLAGS)
            value |= XPSR_THUMB | (sp % 8 ? XPSR_PADDED : 0);
        space_write(space, frame + 4 * word, 4, value);
        space_set_origin(space, frame + 4 * word, 4, 0,
                         emulator->marks & REGISTER_BIT(number) ? BYTE_MARKED : BYTE_KNOWN);
    }
    tasks_note_stack_use(emulator, frame, true);
    register_write(emulator, REGISTER_LR,
                   ~(RETURN_TO_PROCESS_STACK | RETURN_WITHOUT_FLOAT | 2U) |
                       (emulator->on_process_stack ? RETURN_TO_PROCESS_STACK : 0) |
                       (emulator->float_in_use ? 0 : RETURN_WITHOUT_FLOAT));
    register_write(emulator, REGISTER_SP, emulator->on_process_stack ? emulator->other_sp : frame);
    if (emulator->on_process_stack)
        emulator->other_sp = frame;
    emulator->on_process_stack = false;
    emulator->marks &= ~REGISTER_BIT(REGISTER_LR);
    emulator->choice_steps = 0;
    emulator->exception = exception;
    emulator->thread->node = emulator->node;
    emulator->stack = &emulator->handler_stack;
    frames_start(emulator, emulator->stack, exception);
    register_write(emulator, REGISTER_PC, handler_of(emulator, exception));
}

void exceptions_return(Emulator *emulator, uint32_t code) {
    AddressSpace *space = &emulator->space;
    emulator->may_have_returned = emulator->has_called = false;
    emulator->on_process_stack = code & RETURN_TO_PROCESS_STACK;
    emulator->float_in_use = !(code & RETURN_WITHOUT_FLOAT);
    uint32_t sp = register_read(emulator, REGISTER_SP);
    uint32_t frame = emulator->on_process_stack ? emulator->other_sp : sp;
    unsigned words = emulator->float_in_use ? FLOAT_FRAME_WORDS : BASIC_FRAME_WORDS;
    emulator->exception = 0;
    emulator->stack = emulator->thread;
    if (emulator->on_process_stack) {
        emulator->other_sp = sp;
        tasks_resume(emulator, frame);
    }
    for (unsigned word = 0; word < words; word++) {
        unsigned number = frame_register(word);
        register_write(emulator, number, space_word(space, frame + 4 * word));
        emulator->marks &= ~REGISTER_BIT(number);
        if (space_origin(space, frame + 4 * word, 4) & BYTE_MARKED)
            emulator->marks |= REGISTER_BIT(number);
    }
    bool is_padded = space_word(space, frame + 4 * (BASIC_FRAME_WORDS - 1)) & XPSR_PADDED;
    register_write(emulator, REGISTER_SP, frame + 4 * (words + is_padded));
}

bool exceptions_are_blocked(const Emulator *emulator) {
    return emulator->exception || emulator->interrupts_masked || emulator->base_priority;
}

bool exceptions_take_pending(Emulator *emulator) {
    const Thumb *thumb = &current_node(emulator)->thumb;
    if (emulator->exception || emulator->interrupts_masked || thumb->in_it_block)
        return false;
    if (emulator->pendsv_pending && !emulator->base_priority) {
        emulator->pendsv_pending = false;
        enter_handler(emulator, VECTOR_PENDSV, thumb->address);
        return true;
    }
    /* A tick inside the allocator would let another task's call return first. */
    if (!emulator->tick_pending || heap_calls_in_allocator(emulator))
        return false;
    if (emulator->base_priority &&
        (emulator->record->scheduler_started ||
         space_read(&emulator->space, HANDLER_PRIORITIES + VECTOR_SYSTICK, 1) >=
             emulator->base_priority))
        return false;
    emulator->tick_pending = false;
    unsigned exception = systick_is_on(emulator) ? VECTOR_SYSTICK : emulator->device_tick_vector;
    if (exception)
        enter_handler(emulator, exception, thumb->address);
    return exception;
}

static void skip_instruction(Emulator *emulator, const Thumb *thumb) {
    register_write(emulator, REGISTER_PC, thumb->address + thumb->size_bytes);
}

static void read_special(Emulator *emulator, const Thumb *thumb) {
    emulator->marks &= ~thumb->writes;
    if (thumb->value == SPECIAL_MSP || thumb->value == SPECIAL_PSP)
        emulator->owed_value = (thumb->value == SPECIAL_PSP) == emulator->on_process_stack
                                   ? register_read(emulator, REGISTER_SP)
                                   : emulator->other_sp;
    else if (thumb->value == SPECIAL_CONTROL)
        emulator->owed_value = emulator->on_process_stack << 1 | emulator->float_in_use << 2;
    else if (thumb->value < SPECIAL_MSP && thumb->value & 1)
        emulator->owed_value =
            emulator->exception | (thumb->value < 4 ? register_read(emulator, REGISTER_FLAGS) : 0);
    else
        return;
    emulator->owed_register = thumb->base;
    emulator->owes_register = thumb->base < REGISTER_PC;
}

static void write_control(Emulator *emulator, uint32_t value) {
    emulator->float_in_use = value & 4;
    if (emulator->exception || (bool)(value & 2) == emulator->on_process_stack)
        return;
    uint32_t sp = emulator->other_sp;
    emulator->other_sp = register_read(emulator, REGISTER_SP);
    emulator->on_process_stack = value & 2;
    register_write(emulator, REGISTER_SP, sp);
    if (emulator->on_process_stack) /* The Cortex-M0's port starts its first task so. */
        tasks_resume(emulator, sp);
}

static void write_special(Emulator *emulator, const Thumb *thumb) {
    uint32_t value = register_read(emulator, thumb->base);
    switch (thumb->value) {
    case SPECIAL_MSP:
    case SPECIAL_PSP:
        if ((thumb->value == SPECIAL_PSP) == emulator->on_process_stack)
            register_write(emulator, REGISTER_SP, value);
        else
            emulator->other_sp = value;
        if (thumb->value == SPECIAL_MSP)
            skip_instruction(emulator, thumb);
        break;
    case SPECIAL_CONTROL:
        write_control(emulator, value);
        skip_instruction(emulator, thumb);
        break;
    case SPECIAL_MSPLIM:
        skip_instruction(emulator, thumb);
        break;
    case SPECIAL_PRIMASK:
        emulator->interrupts_masked = value & 1;
        break;
    case SPECIAL_BASEPRI:
    case SPECIAL_BASEPRI_MAX:
        value &= 0xFF;
        if (thumb->value == SPECIAL_BASEPRI ||
            (value && (!emulator->base_priority || value < emulator->base_priority)))
            emulator->base_priority = value;
        break;
    default:
        break;
    }
}

/* A SoftDevice or a debugger would answer. Neither is there, and nothing leaves the emulator. */
static void answer_zero(Emulator *emulator, const Thumb *thumb) {
    register_write(emulator, 0, 0);
    emulator->marks |= REGISTER_BIT(0);
    skip_instruction(emulator, thumb);
}

void exceptions_system_instruction(Emulator *emulator, const Thumb *thumb) {
    switch (thumb->operation) {
    case OPERATION_READ_SPECIAL:
        read_special(emulator, thumb);
        break;
    case OPERATION_WRITE_SPECIAL:
        write_special(emulator, thumb);
        break;
    case OPERATION_MASK:
        emulator->interrupts_masked = thumb->value;
        break;
    case OPERATION_SLEEP:
        skip_to_next_tick(emulator);
        skip_instruction(emulator, thumb);
        break;
    case OPERATION_SVC:
        if (thumb->value >= FIRST_SOFTDEVICE_SVC && emulator->has_softdevice)
            answer_zero(emulator, thumb);
        else if (!emulator->exception)
            enter_handler(emulator, VECTOR_SVC, thumb->address + thumb->size_bytes);
        break;
    default:
        if (thumb->value == SEMIHOSTING)
            answer_zero(emulator, thumb);
    }
}
