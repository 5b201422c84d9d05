/* A request is taken at the allocator's entry, and its address at the return. */
#include "emulator/run/state.h"

enum { MAX_CLEARED_BYTES = 1 << 16 };

static uint64_t usual_block_bytes(uint32_t size_bytes) {
    return ((uint64_t)size_bytes + 15) / 8 * 8;
}

static bool is_c_library(FunctionDuty duty) {
    return duty >= DUTY_C_MALLOC && duty <= DUTY_C_FREE;
}

static bool is_creator(FunctionDuty duty) {
    return duty >= DUTY_CREATE_TASK && duty <= DUTY_CREATE_STREAM;
}

SeenCall *heap_calls_live_block(Emulator *emulator, uint32_t address) {
    ptrdiff_t slot = hmgeti(emulator->block_at, address);
    return slot < 0 ? NULL : &emulator->record->calls[emulator->block_at[slot].value];
}

bool heap_calls_in_allocator(const Emulator *emulator) {
    const ShadowStack *stack = emulator->stack;
    return stack->open_count && stack->open[stack->open_count - 1].duty != DUTY_MALLOC_FAILED &&
           !is_c_library(stack->open[0].duty);
}

static void note_released(Emulator *emulator, uint32_t address) {
    SeenCall *block = heap_calls_live_block(emulator, address);
    if (!block)
        return;
    block->is_live = false;
    emulator->live_bytes -= block->c_library ? 0 : usual_block_bytes(block->size_bytes);
    (void)hmdel(emulator->block_at, address);
}

static void note_granted(Emulator *emulator, uint32_t index, uint32_t address) {
    RunRecord *record = emulator->record;
    SeenCall *call = &record->calls[index];
    call->address = address;
    record->has_failure |= !address && call->size_bytes && !call->c_library;
    if (call->kind == SEEN_REALLOC && (address || !call->size_bytes))
        note_released(emulator, call->old_address);
    if (!address)
        return;
    call->is_live = true;
    hmput(emulator->block_at, address, index);
    /* Padding that is copied from a fresh block must not spread marks. */
    space_set_origin(&emulator->space, address, MIN(call->size_bytes, MAX_CLEARED_BYTES), 0,
                     BYTE_KNOWN);
    emulator->stack->fresh_block = call->name[0] ? 0 : index + 1;
    if (call->c_library)
        return;
    emulator->live_bytes += usual_block_bytes(call->size_bytes);
    if (emulator->live_bytes > record->peak_bytes) {
        record->peak_bytes = emulator->live_bytes;
        record->settled_step = record->steps;
        record->settled_tick = record->ticks;
    }
    if (emulator->task != NO_TASK)
        record->tasks[emulator->task].last_allocation = index + 1;
}

/* What the block is for, from the arguments of the kernel's function that asks for it. */
static void name_by_creator(Emulator *emulator, SeenCall *call) {
    const ShadowFrame *creator = NULL;
    for_each (frame, emulator->stack->frames)
        if (is_creator(frame->duty) && !(creator && creator->duty == DUTY_CREATE_MUTEX))
            creator = frame;
    if (!creator)
        return;
    const uint32_t *arguments = creator->arguments;
    switch (creator->duty) {
    case DUTY_CREATE_TASK:
        call->purpose = call->size_bytes == 4 * arguments[2] ? PURPOSE_STACK : PURPOSE_TCB;
        if (arguments[1])
            space_read_text(&emulator->space, arguments[1], call->name, sizeof call->name);
        break;
    case DUTY_CREATE_QUEUE:
        call->purpose = arguments[1] ? PURPOSE_QUEUE : PURPOSE_SEMAPHORE;
        break;
    case DUTY_CREATE_TIMER:
        call->purpose = PURPOSE_TIMER;
        if (arguments[0])
            space_read_text(&emulator->space, arguments[0], call->name, sizeof call->name);
        break;
    default:
        call->purpose = creator->duty == DUTY_CREATE_MUTEX    ? PURPOSE_MUTEX
                        : creator->duty == DUTY_CREATE_EVENTS ? PURPOSE_EVENTS
                                                              : PURPOSE_STREAM;
    }
}

static void note_request(Emulator *emulator, SeenCall *call, uint64_t size_registers) {
    const CodeGraph *graph = emulator->graph;
    name_by_creator(emulator, call);
    call->follows_poll = emulator->stack->has_polled;
    emulator->stack->has_polled = false;
    emulator->record->last_request_step = emulator->last_news_step = emulator->record->steps;
    uint32_t site = run_site_of(graph, call);
    if (emulator->marks & size_registers)
        run_doubt(emulator, DOUBT_SIZE, site == NO_NODE ? emulator->node : site);
    for_each (frame, emulator->stack->frames)
        for (uint32_t loop = frame->call == NO_NODE ? 0 : graph->nodes[frame->call].loop; loop;
             loop = graph->loops[loop].parent)
            emulator->loop_allocated[loop] = true;
}

/* Returns the call's index plus 1, or 0 if there is nothing to record. */
static uint32_t record_call(Emulator *emulator, FunctionDuty duty) {
    unsigned first = graph_function(emulator->graph, emulator->node)->meaning.first_argument;
    uint32_t a = register_read(emulator, first), b = register_read(emulator, first + 1);
    SeenCall call = {.tick = exceptions_kernel_tick(emulator),
                     .task = emulator->task,
                     .c_library = is_c_library(duty) && emulator->layout->scheme != SCHEME_HEAP_3};
    call.caller_count = frames_callers(emulator->stack, call.callers, MAX_SEEN_CALLERS);
    uint64_t size_registers = REGISTER_BIT(first);
    if (duty == DUTY_FREE || duty == DUTY_C_FREE) {
        call.kind = SEEN_FREE;
        call.address = a;
        if (!a)
            return 0;
        note_released(emulator, a);
    } else if (duty == DUTY_C_REALLOC) {
        call.kind = a ? SEEN_REALLOC : SEEN_MALLOC;
        call.old_address = a;
        call.size_bytes = b;
        size_registers <<= 1;
    } else {
        call.size_bytes = duty == DUTY_C_CALLOC ? MIN((uint64_t)a * b, UINT32_MAX) : a;
        size_registers *= duty == DUTY_C_CALLOC ? 3 : 1;
    }
    if (call.kind != SEEN_FREE && !call.c_library)
        note_request(emulator, &call, size_registers);
    arrput(emulator->record->calls, call);
    emulator->idle_turns = 0;
    if (arrlen(emulator->record->calls) == MAX_SEEN_CALLS)
        run_end(emulator, END_LIMIT);
    return arrlenu(emulator->record->calls);
}

static void serve_from_model_heap(Emulator *emulator, uint32_t number) {
    const SeenCall *call = number ? &emulator->record->calls[number - 1] : NULL;
    uint32_t address = 0;
    Placement place;
    if (call && call->kind == SEEN_MALLOC) {
        if (heap_allocate(emulator->model_heap, call->size_bytes, (Sink){0}, &place)) {
            const HeapConfig *config = emulator->model_heap->config;
            address = placement_pointer(&place);
            if (address >= config->regions[config->region_count - 1].address)
                address += run_model_shift(config);
            hmput(emulator->model_blocks, address, place);
        }
        note_granted(emulator, number - 1, address);
    } else if (call && hmgeti(emulator->model_blocks, call->address) >= 0) {
        place = hmget(emulator->model_blocks, call->address);
        heap_release(emulator->model_heap, &place, (Sink){0});
        (void)hmdel(emulator->model_blocks, call->address);
    }
    emulator->marks &= ~REGISTER_BIT(0);
    frames_return(emulator, address);
}

static void open_call(Emulator *emulator, FunctionDuty duty, uint32_t number) {
    ShadowStack *stack = emulator->stack;
    if (stack->open_count < MAX_OPEN_CALLS)
        stack->open[stack->open_count++] =
            (OpenCall){register_read(emulator, REGISTER_LR) & ~1U,
                       register_read(emulator, REGISTER_SP), number, duty};
}

static bool enter_allocator(Emulator *emulator, FunctionDuty duty) {
    ShadowStack *stack = emulator->stack;
    const OpenCall *outer = stack->open_count ? &stack->open[stack->open_count - 1] : NULL;
    /* heap_3 calls malloc, and malloc calls _malloc_r: only the outermost call counts. */
    if (outer && is_c_library(duty))
        return false;
    /* But where malloc has been made to call pvPortMalloc, that one does. */
    if (outer && outer->call && is_c_library(outer->duty))
        emulator->record->calls[outer->call - 1].is_void = true;
    uint32_t number = record_call(emulator, duty);
    if (emulator->model_heap && !is_c_library(duty)) {
        serve_from_model_heap(emulator, number);
        return true;
    }
    open_call(emulator, duty, number);
    return false;
}

static void read_regions(Emulator *emulator) {
    RunRecord *record = emulator->record;
    uint32_t row = register_read(emulator, 0);
    for (record->region_count = 0; record->region_count < MAX_REGIONS; row += 8) {
        ImageSpan span = {space_word(&emulator->space, row), space_word(&emulator->space, row + 4)};
        if (!span.size_bytes)
            break;
        record->regions[record->region_count++] = (Region){span.address, span.size_bytes};
        space_place(&emulator->space, span);
    }
}

static void register_queue(Emulator *emulator) {
    SeenCall *block = heap_calls_live_block(emulator, register_read(emulator, 0));
    uint32_t name = register_read(emulator, 1);
    if (block && name) {
        space_read_text(&emulator->space, name, block->name, sizeof block->name);
        emulator->stack->fresh_block = 0;
    }
}

bool heap_calls_enter(Emulator *emulator, FunctionDuty duty) {
    ShadowFrame *frame = top_frame(emulator);
    if (duty == DUTY_MALLOC || duty == DUTY_FREE || is_c_library(duty))
        return enter_allocator(emulator, duty);
    if (is_creator(duty) || duty == DUTY_RECEIVE || duty == DUTY_AWAIT) {
        frame->duty = duty;
        for (unsigned i = 0; i < COUNT_OF(frame->arguments); i++)
            frame->arguments[i] = register_read(emulator, i);
    } else if (duty == DUTY_DEFINE_REGIONS || duty == DUTY_RESET_HEAP ||
               duty == DUTY_MALLOC_FAILED) {
        if (duty == DUTY_DEFINE_REGIONS)
            read_regions(emulator);
        open_call(emulator, duty, 0);
    } else if (duty == DUTY_REGISTER_QUEUE) {
        register_queue(emulator);
    } else if (duty == DUTY_FREE_BYTES) {
        /* Firmware that goes by the free bytes would do otherwise on a heap of another size. */
        frame->decided = true;
        if (emulator->model_heap) {
            frames_return(emulator, heap_figures(emulator->model_heap).free_bytes);
            return true;
        }
    }
    return false;
}

void heap_calls_arrive(Emulator *emulator, uint32_t address) {
    ShadowStack *stack = emulator->stack;
    while (stack->open_count) {
        OpenCall open = stack->open[stack->open_count - 1];
        if (open.return_address != address || register_read(emulator, REGISTER_SP) < open.sp)
            return;
        stack->open_count--;
        const SeenCall *call = open.call ? &emulator->record->calls[open.call - 1] : NULL;
        if (call && call->kind != SEEN_FREE && !call->is_void) {
            note_granted(emulator, open.call - 1, register_read(emulator, 0));
            emulator->marks &= ~REGISTER_BIT(0);
        }
    }
}

/* Names a block after the first global that points at it. */
static void name_by_variable(Emulator *emulator, SeenCall *block, uint32_t address) {
    const ImageSymbol *variable = image_variable_at(emulator->graph->image, address);
    if (!variable || image_span_holds(emulator->layout->heap, address) ||
        (emulator->stack->open_count && !block->c_library) ||
        image_span_holds((ImageSpan){register_read(emulator, REGISTER_SP), 512}, address) ||
        graph_function(emulator->graph, emulator->node)->meaning.maker == MAKER_KERNEL)
        return;
    block->holder = address;
    emulator->stack->fresh_block = 0;
}

/* Start-up code clears or copies every global, and main may have been inlined into it. */
static bool is_startup_store(const Emulator *emulator, uint32_t value) {
    return !emulator->in_main ||
           (!emulator->record->peak_bytes &&
            (!value ||
             graph_function(emulator->graph, emulator->node)->meaning.maker == MAKER_LIBRARY));
}

void heap_calls_stored(Emulator *emulator, uint32_t address, uint32_t value) {
    const ShadowStack *stack = emulator->stack;

    if (address == emulator->layout->counter && address && !stack->open_count &&
        !is_startup_store(emulator, value))
        run_doubt(emulator, DOUBT_COUNTER, emulator->node);
    SeenCall *block = stack->fresh_block ? &emulator->record->calls[stack->fresh_block - 1] : NULL;
    if (block && value == block->address && block->is_live)
        name_by_variable(emulator, block, address);
}

/* A request that never returned has failed if the hook was called, or if it cannot have fitted. */
static void close_calls(Emulator *emulator, const ShadowStack *stack) {
    const KernelLayout *layout = emulator->layout;
    uint32_t counter = layout->counter ? space_word(&emulator->space, layout->counter) : UINT32_MAX;
    uint32_t free_bytes =
        layout->scheme == SCHEME_HEAP_1 ? layout->heap.size_bytes - counter : counter;
    for (unsigned i = 0; i < stack->open_count; i++) {
        SeenCall *call =
            stack->open[i].call ? &emulator->record->calls[stack->open[i].call - 1] : NULL;
        if (!call || call->kind == SEEN_FREE || call->is_void)
            continue;
        bool is_hooked = i + 1 < stack->open_count && stack->open[i + 1].duty == DUTY_MALLOC_FAILED;
        call->is_void = !is_hooked && (emulator->record->end < END_HANG || call->c_library ||
                                       usual_block_bytes(call->size_bytes) <= free_bytes);
        emulator->record->has_failure |= !call->is_void;
    }
}

void heap_calls_finish(Emulator *emulator) {
    close_calls(emulator, &emulator->main_stack);
    close_calls(emulator, &emulator->handler_stack);
    for_each (stack, emulator->task_stacks)
        close_calls(emulator, *stack);
    heap_destroy(emulator->model_heap);
    hmfree(emulator->model_blocks);
}
