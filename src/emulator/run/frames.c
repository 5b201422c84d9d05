#include "emulator/run/state.h"

enum { MAX_FRAMES = 1000, MAX_SKIPPED_FRAMES = 16 };

void frames_start(Emulator *emulator, ShadowStack *stack, uint64_t key) {
    arrclear(stack->frames);
    arrput(stack->frames, ((ShadowFrame){NO_NODE, NO_NODE, .serial = ++emulator->frame_serial,
                                         .key = run_key(key << 32, 0)}));
}

static void note_call(Emulator *emulator, uint64_t key, uint32_t callee) {
    RunRecord *record = emulator->record;
    if (callee == NO_NODE || !(emulator->graph->nodes[callee].may & MAY_ALLOCATE))
        return;
    if (hmgeti(record->sites, key) < 0) {
        hmputs(record->sites, (struct SeenSite){key});
        record->settled_step = record->steps;
        record->settled_tick = record->ticks;
    }
    if (!(record->nodes[emulator->node] & NODE_CALLED))
        record->sites_run += graph_is_site(emulator->graph, emulator->node);
    record->nodes[emulator->node] |= NODE_CALLED;
}

void frames_push(Emulator *emulator, bool is_tail, uint32_t address) {
    const CodeGraph *graph = emulator->graph;
    const CodeNode *node = current_node(emulator);
    ShadowStack *stack = emulator->stack;
    uint32_t sp = register_read(emulator, REGISTER_SP);
    uint32_t callee = node->thumb.flow == FLOW_CALL ? node->target : graph_node_at(graph, address);
    if (!is_tail && callee != NO_NODE && graph->nodes[callee].function == node->function &&
        graph_function(graph, callee)->entry != callee)
        return; /* Thumb-1's far jump. */
    /* Frames that were left by a longjmp, or by a cycle of tail calls. */
    while (arrlen(stack->frames) > 1 &&
           (arrlast(stack->frames).sp < sp ||
            (arrlast(stack->frames).sp == sp && arrlast(stack->frames).call == emulator->node)))
        (void)arrpop(stack->frames);
    const ShadowFrame *caller = top_frame(emulator);
    bool is_chosen = node->thumb.flow == FLOW_POINTER_CALL && emulator->marks & node->thumb.reads;
    ShadowFrame frame = {
        .call = emulator->node,
        .callee = callee,
        .return_address =
            is_tail ? caller->return_address : node->thumb.address + node->thumb.size_bytes,
        .sp = sp,
        .serial = ++emulator->frame_serial,
        .key = run_key(caller->key, emulator->node),
        .first_step = stack->steps,
        .first_device_write = stack->device_writes,
        .is_tail = is_tail,
        .decided = is_chosen,
        .switched = is_chosen,
        .hurried = caller->hurried,
        .in_driver =
            caller->in_driver ||
            (callee != NO_NODE && graph_function(graph, callee)->meaning.maker == MAKER_DRIVER),
    };
    if (callee != NO_NODE && !graph_is_kernel(graph, callee))
        for (unsigned i = 0; i < COUNT_OF(frame.arguments); i++)
            frame.arguments[i] = register_read(emulator, i);
    note_call(emulator, frame.key, callee);
    emulator->marks &= ~REGISTER_BIT(REGISTER_LR);
    if (arrlen(stack->frames) == MAX_FRAMES)
        run_end(emulator, END_FAULT);
    arrput(stack->frames, frame);
}

/* On a board an interrupt might have come in time, so the kernel's answer is marked, through any
 * wrapper of CMSIS, and so is the start of what the task would have received. */
static void mark_timeout(Emulator *emulator, size_t depth) {
    enum { MESSAGE_START_BYTES = 4 };
    ShadowFrame *frames = emulator->stack->frames;
    if (frames[depth].duty == DUTY_RECEIVE && frames[depth].arguments[1])
        space_set_origin(&emulator->space, frames[depth].arguments[1], MESSAGE_START_BYTES,
                         BYTE_VOLATILE, BYTE_MARKED);
    frames[depth].decided = true;
    for (; depth > 1 && graph_is_kernel(emulator->graph, frames[depth].call); depth--)
        frames[depth - 1].decided = true;
}

void frames_arrive(Emulator *emulator, uint32_t address) {
    ShadowStack *stack = emulator->stack;
    if (stack->open_count)
        heap_calls_arrive(emulator, address);
    size_t count = arrlenu(stack->frames), depth = count - 1;
    while (depth && count - depth < MAX_SKIPPED_FRAMES &&
           (stack->frames[depth].return_address != address || stack->frames[depth].is_tail))
        depth--;
    if (!depth || stack->frames[depth].return_address != address)
        return;
    for (size_t i = count - 1; i >= depth; i--) {
        if ((stack->frames[i].duty == DUTY_RECEIVE || stack->frames[i].duty == DUTY_AWAIT) &&
            emulator->interrupts_wake_tasks && !register_read(emulator, 0))
            mark_timeout(emulator, i);
        if (stack->frames[i].decided)
            emulator->marks |= REGISTER_BIT(0) | REGISTER_BIT(REGISTER_S0);
    }
    arrsetlen(stack->frames, depth);
    emulator->choice_steps = 0;
}

void frames_return(Emulator *emulator, uint32_t result) {
    register_write(emulator, 0, result);
    register_write(emulator, REGISTER_PC, register_read(emulator, REGISTER_LR));
    emulator->may_have_returned = true;
}

unsigned frames_callers(const ShadowStack *stack, uint32_t *nodes, unsigned capacity) {
    unsigned count = 0;
    for (size_t depth = arrlenu(stack->frames) - 1; depth && count < capacity; depth--)
        nodes[count++] = stack->frames[depth].call;
    return count;
}
