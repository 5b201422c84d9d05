/* When a loop is left although it would stay: polls, retries, flags, delays and slow drivers. */
#include "emulator/code/loops.h"
#include "emulator/run/state.h"

enum {
    POLL_TURNS = 12,      /* Without touching anything new. */
    POLLS_PER_TICK = 12,  /* About a byte's time on a UART. */
    SLOW_RETRY_TURNS = 4, /* Of a loop that sleeps or blocks. */
    QUICK_RETRY_TURNS = 300,
    DELAY_TURNS = 256, /* Of a loop that only counts. */
    KNOWN_DELAY_TURNS = 24,
    DELAYS_PER_TICK = 32,
    FLAG_TICKS = 300, /* Of waiting for a variable that does not change. */
    KNOWN_FLAG_TICKS = 2,
    BUSY_TURNS = 16, /* Of an endless loop, within one tick. */

    MAX_GROWTHS = 2,
    SLOW_DRIVER_STEPS = 400000,
    KNOWN_SLOW_DRIVER_STEPS = 20000,
    SLOW_DRIVER_WRITES = 200,
    MAX_MARKED_NODES = 400,
};

/* One turn of a loop, compared with the turn before. */
typedef struct {
    bool is_still; /* It loaded the same values, and ends with the same registers. */
    bool read_device;
    bool was_suspended, saw_tick, is_slow;
} LoopTurn;

static uint32_t hash_registers(Emulator *emulator, uint64_t set) {
    uint32_t hash = 0;
    for (set &= 0x1FFF; set; set &= set - 1)
        hash = hash * 0x01000193 + register_read(emulator, thumb_first_register(set));
    return hash;
}

static LoopTurn watch_turn(Emulator *emulator, const CodeNode *node, LoopWatch *watch) {
    const ShadowStack *stack = emulator->stack;
    if (watch->frame_serial != top_frame(emulator)->serial)
        watch->turns = 0;
    uint32_t places = stack->places_touched - watch->places_touched;
    uint32_t values = stack->values_loaded - watch->values_loaded;
    bool same_places = watch->turns >= 2 && places == watch->turn_places;
    bool same_values = same_places && values == watch->turn_values;
    uint32_t registers = watch->turns < 2 || same_values
                             ? hash_registers(emulator, emulator->graph->loops[node->loop].writes)
                             : 0;
    LoopTurn turn = {
        .is_still = same_values && registers == watch->registers,
        .read_device = stack->device_reads != watch->device_reads,
        .was_suspended = stack->suspensions != watch->suspensions,
        .saw_tick = emulator->ticks != watch->tick,
    };
    turn.is_slow = watch->turns && (turn.was_suspended || emulator->ticks - watch->tick > 1);
    watch->frame_serial = top_frame(emulator)->serial;
    watch->turns++;
    watch->places_touched = stack->places_touched;
    watch->values_loaded = stack->values_loaded;
    watch->device_reads = stack->device_reads;
    watch->suspensions = stack->suspensions;
    watch->tick = emulator->ticks;
    watch->turn_stores = watch->turns > 1 ? stack->store_count - watch->store_count : 0;
    watch->store_count = stack->store_count;
    watch->turn_places = places;
    watch->turn_values = values;
    watch->registers = registers;
    watch->same_place_turns = same_places ? watch->same_place_turns + 1 : 0;
    watch->counting_turns = same_places && !turn.is_still ? watch->counting_turns + 1 : 0;
    watch->still_turns = turn.is_still ? watch->still_turns + 1 : 0;
    if (!turn.is_still)
        watch->still_since_tick = emulator->ticks;
    return turn;
}

/* Whether a site that has not run lies ahead of this node, or of a function that waits for it. */
static bool leads_to_unseen_site(Emulator *emulator, uint32_t from) {
    const CodeGraph *graph = emulator->graph;
    const RunRecord *record = emulator->record;
    uint32_t count = arrlenu(graph->nodes);
    if (!emulator->leads_to_unseen || emulator->unseen_as_of != record->sites_run) {
        emulator->leads_to_unseen = memory_resize(emulator->leads_to_unseen, count * sizeof(bool));
        for (uint32_t node = 0; node < count; node++)
            emulator->leads_to_unseen[node] =
                graph_is_site(graph, node) && !(record->nodes[node] & NODE_CALLED);
        graph_spread_backwards(graph, emulator->leads_to_unseen);
        emulator->unseen_as_of = record->sites_run;
    }
    if (from != NO_NODE && emulator->leads_to_unseen[from])
        return true;
    for_each (frame, emulator->stack->frames) {
        uint32_t next = frame->call == NO_NODE ? NO_NODE : graph->nodes[frame->call].next;
        if (next != NO_NODE && emulator->leads_to_unseen[next])
            return true;
    }
    return false;
}

/* A task that spins may starve another that has yet to allocate. */
static bool is_worth_leaving(Emulator *emulator, uint32_t to, LoopTurn turn) {
    const RunRecord *record = emulator->record;
    return !record->scheduler_started ||
           (turn.is_still && !turn.was_suspended &&
            emulator->started_count < arrlenu(record->tasks) &&
            record->sites_run < emulator->site_count) ||
           leads_to_unseen_site(emulator, to);
}

/* Pressing a button for ever would fill any heap. */
static bool invents_growth(Emulator *emulator, const CodeNode *node, LoopWatch *watch) {
    if (!(node->may & MAY_ALLOCATE) || !emulator->record->scheduler_started)
        return false;
    watch->growths += watch->live_bytes && emulator->live_bytes > watch->live_bytes;
    watch->live_bytes = emulator->live_bytes;
    return watch->growths >= MAX_GROWTHS;
}

static bool leaves_poll(Emulator *emulator, const CodeNode *node, LoopWatch *watch, LoopTurn turn) {
    bool is_stuck = turn.is_still || watch->same_place_turns >= POLL_TURNS;
    bool is_poll = turn.read_device && (watch->is_poll || (is_stuck && !turn.is_slow));
    if (!is_poll || invents_growth(emulator, node, watch))
        return false;
    watch->is_poll |= turn.is_still;
    emulator->stack->has_polled = true;
    emulator->cycles += emulator->tick_cycles / POLLS_PER_TICK;
    return true;
}

static bool leaves_retry(Emulator *emulator, const CodeNode *node, LoopWatch *watch,
                         LoopTurn turn) {
    return watch->turns >= (turn.is_slow ? SLOW_RETRY_TURNS : QUICK_RETRY_TURNS) &&
           (turn.is_slow || turn.read_device || turn.is_still) &&
           is_worth_leaving(emulator, graph_edge_node(node, node->exit), turn);
}

/* Presumably for an interrupt whose handler is called through a pointer. */
static bool leaves_flag_wait(Emulator *emulator, const CodeNode *node, LoopWatch *watch,
                             LoopTurn turn) {
    if (emulator->ticks - watch->still_since_tick <
        (watch->is_flag_wait ? KNOWN_FLAG_TICKS : FLAG_TICKS))
        return false;
    watch->is_flag_wait = top_frame(emulator)->in_driver ||
                          is_worth_leaving(emulator, graph_edge_node(node, node->exit), turn);
    return watch->is_flag_wait;
}

static bool leaves_delay(Emulator *emulator, const CodeLoop *loop, LoopWatch *watch) {
    if (loop->calls_kernel || watch->turn_stores > RECENT_STORES ||
        watch->counting_turns < (watch->is_delay ? KNOWN_DELAY_TURNS : DELAY_TURNS))
        return false;
    watch->is_delay = true;
    emulator->cycles += emulator->tick_cycles / DELAYS_PER_TICK;
    return true;
}

/* Such as a call that paints a whole display: it takes long, and cannot matter to the heap. */
static void hurry_slow_driver(Emulator *emulator) {
    const ShadowStack *stack = emulator->stack;
    bool is_hurried = false;
    for_each (frame, stack->frames) {
        if (!is_hurried && frame->callee != NO_NODE &&
            (emulator->graph->nodes[frame->callee].may & (MAY_RETURN | MAY_CALL_KERNEL)) ==
                MAY_RETURN) {
            LoopWatch *watch = &emulator->watches[frame->callee];
            is_hurried =
                stack->steps - frame->first_step >
                    (watch->is_slow_driver ? KNOWN_SLOW_DRIVER_STEPS : SLOW_DRIVER_STEPS) &&
                stack->device_writes - frame->first_device_write > SLOW_DRIVER_WRITES;
            watch->is_slow_driver |= is_hurried;
        }
        frame->hurried |= is_hurried;
    }
}

static bool leaves_loop(Emulator *emulator, uint32_t index, LoopTurn turn, bool is_marked) {
    const CodeNode *node = &emulator->graph->nodes[index];
    LoopWatch *watch = &emulator->watches[index];
    if (!node->exit || graph_is_kernel(emulator->graph, index))
        return false;
    if (!may_overrule(emulator, index)) /* A function may only have a library's name. */
        return is_marked && turn.is_still && leaves_poll(emulator, node, watch, turn);
    if (watch->turns % 8 == 0)
        hurry_slow_driver(emulator);
    return (is_marked && (leaves_poll(emulator, node, watch, turn) ||
                          leaves_retry(emulator, node, watch, turn))) ||
           leaves_flag_wait(emulator, node, watch, turn) ||
           leaves_delay(emulator, &emulator->graph->loops[node->loop], watch) ||
           top_frame(emulator)->hurried;
}

/* A loop that stays: skips the time in which it would only spin, or finds that it never ends. */
static void pass_time(Emulator *emulator, uint32_t index, LoopTurn turn) {
    const CodeNode *node = &emulator->graph->nodes[index];
    const CodeLoop *loop = &emulator->graph->loops[node->loop];
    const LoopWatch *watch = &emulator->watches[index];
    bool is_alone = !emulator->record->scheduler_started || exceptions_are_blocked(emulator);
    if (is_alone && ((!(node->may & MAY_GO_ON) && !loop->has_exit && watch->same_place_turns) ||
                     emulator->ticks - watch->still_since_tick > 2 * FLAG_TICKS))
        run_end(emulator, END_HANG);
    if (turn.saw_tick || watch->turns < 2)
        return;
    bool spins = turn.was_suspended ? watch->still_turns >= BUSY_TURNS : turn.is_still;
    if (spins || (!loop->has_exit && !loop->allocates && watch->same_place_turns >= BUSY_TURNS))
        skip_to_next_tick(emulator);
}

void loop_rules_mark_results(Emulator *emulator, uint32_t index) {
    const CodeGraph *graph = emulator->graph;
    const ShadowStack *stack = emulator->stack;
    const LoopWatch *watch = &emulator->watches[index];
    uint32_t loop = graph->nodes[index].loop;
    emulator->record->nodes[index] |= NODE_UNSURE_EXIT;
    top_frame(emulator)->decided = true;
    uint32_t first = graph->loops[loop].first,
             last = MIN(graph->loops[loop].last, first + MAX_MARKED_NODES);
    for (uint32_t node = first; node <= last; node++)
        if (loops_contain(graph, loop, node))
            transfer_mark_results(emulator, &graph->nodes[node]);
    bool has_turned = watch->turns && watch->frame_serial == top_frame(emulator)->serial;
    for (uint32_t i = 1; has_turned && i <= MIN(watch->turn_stores, RECENT_STORES); i++) {
        ImageSpan store = stack->stores[(stack->store_count - i) % RECENT_STORES];
        space_set_origin(&emulator->space, store.address, store.size_bytes, BYTE_VOLATILE,
                         BYTE_MARKED);
    }
}

bool loop_rules_leave(Emulator *emulator, uint32_t index, bool is_marked) {
    LoopTurn turn = watch_turn(emulator, &emulator->graph->nodes[index], &emulator->watches[index]);
    if (leaves_loop(emulator, index, turn, is_marked))
        return true;
    pass_time(emulator, index, turn);
    return false;
}

bool loop_rules_block_exit(Emulator *emulator, uint32_t index, BranchEdge other) {
    const CodeNode *node = &emulator->graph->nodes[index];
    const CodeLoop *loop = &emulator->graph->loops[node->loop];
    if (!loop->has_exit || node->exit || node->closes_loop ||
        emulator->record->nodes[index] & other)
        return false;
    LoopWatch *watch = &emulator->watches[index];
    LoopTurn turn = watch_turn(emulator, node, watch);
    return !loop->allocates && (turn.is_slow || turn.is_still) &&
           watch->turns >= 4 * SLOW_RETRY_TURNS && is_worth_leaving(emulator, index, turn);
}

void loop_rules_finish(Emulator *emulator) {
    const CodeGraph *graph = emulator->graph;
    for (uint32_t index = 0; index < arrlenu(graph->nodes); index++) {
        if (!(emulator->record->nodes[index] & NODE_UNSURE_EXIT))
            continue;
        const CodeNode *node = &graph->nodes[index];
        uint32_t to = graph_edge_node(node, node->exit);
        for (uint32_t loop = node->loop; !loops_contain(graph, loop, to);
             loop = graph->loops[loop].parent)
            if (graph->loops[loop].allocates || emulator->loop_allocated[loop])
                run_doubt(emulator, DOUBT_LOOP, index);
    }
}
