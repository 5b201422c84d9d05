/* state.h: what the files of this folder share.
 *
 * Unicorn only ever sees privileged thread code on one stack. Exceptions, the second stack pointer
 * and the system registers are kept here, and `step` in run.c is called before each instruction. */
#pragma once

#include "base/arrays.h"
#include "emulator/run/address_space.h"
#include "emulator/run/run.h"

enum { RECENT_STORES = 8, MAX_OPEN_CALLS = 4, NODE_CACHE_COUNT = 1 << 14 };

typedef struct {
    uint32_t call;   /* The node that made it; NO_NODE for the base of a stack. */
    uint32_t callee; /* The node where it began, or NO_NODE. */
    uint32_t return_address, sp, arguments[4];
    uint32_t serial;
    uint64_t key;
    uint64_t first_step, first_device_write; /* The stack's counts when it began. */
    uint8_t duty;
    bool is_tail;  /* It returns together with its caller. */
    bool decided;  /* It branched on a mark, so its results are marked. */
    bool switched; /* It did so with a switch, which no later run can reverse. */
    bool hurried;  /* Its loops are cut short. */
    bool in_driver;
} ShadowFrame;

/* An allocator's function that has not returned yet. */
typedef struct {
    uint32_t return_address, sp;
    uint32_t call; /* An index into the record's calls, plus 1; 0 if it is not recorded. */
    FunctionDuty duty;
} OpenCall;

/* Of main, a task or the handlers. */
typedef struct {
    ShadowFrame *frames; /* stb_ds; never empty. */
    uint32_t node;       /* Where it goes on, while another runs. */
    /* Running sums. Two turns of a loop that add the same to them did the same. */
    uint32_t places_touched, values_loaded, device_reads, suspensions;
    uint64_t steps, device_writes;
    /* The application's latest stores to RAM other than its locals. */
    ImageSpan stores[RECENT_STORES];
    uint32_t store_count;
    OpenCall open[MAX_OPEN_CALLS];
    unsigned open_count;
    bool has_polled;      /* Since its last request. */
    uint32_t fresh_block; /* As `call` above: its latest block, until that has a name. */
} ShadowStack;

/* The latest turns of a loop, as one of its branches saw them. */
typedef struct {
    uint32_t frame_serial, turns;
    uint32_t places_touched, values_loaded, device_reads, suspensions, tick; /* At the last. */
    uint32_t store_count, turn_stores;
    uint32_t turn_places, turn_values, registers;
    uint32_t same_place_turns, counting_turns, still_turns, still_since_tick;
    uint32_t live_bytes, growths; /* When it was last forced; how often the heap had grown. */
    bool is_poll, is_flag_wait, is_delay, is_slow_driver;
} LoopWatch;

struct Emulator {
    const CodeGraph *graph;
    const KernelLayout *layout;
    RunWatcher *watcher;
    void *watcher_context;
    uc_engine *engine;
    uc_context *reset_context;
    AddressSpace space;
    uint32_t *node_cache;              /* By the low bits of an address. */
    ImageSpan *volatile_spans;         /* stb_ds: the globals that device interrupts may write. */
    uint32_t *volatile_pointer_stores; /* stb_ds: their nodes that write through a global. */
    uint32_t site_count, device_tick_vector;
    bool interrupts_wake_tasks;
    bool is_rp2040, has_softdevice, has_ram_bit_band;

    /* All that follows is cleared for each run. */
    const RunPlan *plan;
    RunRecord *record;
    bool is_over, in_main;
    uint32_t code_writes;
    uint32_t node; /* The one that runs, or ran last. */

    /* What is left to do once the instruction has run. */
    uint32_t stored_address, stored_bytes;
    uint32_t owed_value;
    uint8_t owed_register;
    bool owes_register, may_have_returned, has_called;

    uint64_t marks;        /* A set of registers. */
    unsigned choice_steps; /* So many instructions may yet set a truth value that a mark chose. */

    uint64_t cycles, next_tick_cycles, tick_cycles;
    uint32_t ticks; /* From reset. */
    uint32_t last_hal_tick, idle_turns;
    uint64_t last_news_step;
    unsigned exception; /* Its number; 0 in thread code. */
    uint32_t other_sp, base_priority;
    bool on_process_stack, interrupts_masked, float_in_use, pendsv_pending, tick_pending;

    ShadowStack main_stack, handler_stack;
    ShadowStack **task_stacks;   /* stb_ds, by task. */
    ShadowStack *stack, *thread; /* The one that runs; the one that a handler returns to. */
    uint32_t task, described_count, started_count, frame_serial;
    struct IndexByAddress {
        uint32_t key, value;
    } * task_at, *block_at; /* Maps to tasks, and to the calls of live blocks. */
    uint64_t live_bytes;
    Heap *model_heap;
    struct ServedBlock {
        uint32_t key;
        Placement value;
    } * model_blocks;

    LoopWatch *watches;    /* For each node. */
    bool *loop_allocated;  /* For each loop: a call from it did. */
    bool *leads_to_unseen; /* For each node, as of `unseen_as_of` sites run. */
    uint32_t unseen_as_of;
};

static inline ShadowFrame *top_frame(const Emulator *emulator) {
    return &arrlast(emulator->stack->frames);
}

static inline const CodeNode *current_node(const Emulator *emulator) {
    return &emulator->graph->nodes[emulator->node];
}

#define SYSTICK_CONTROL 0xE000E010U
#define SYSTICK_RELOAD 0xE000E014U
#define VECTOR_TABLE_OFFSET 0xE000ED08U

/* run.c */

uint32_t register_read(Emulator *emulator, unsigned number); /* The flags: as in xPSR. */
/* Writing pc keeps the instruction at hand from running. */
void register_write(Emulator *emulator, unsigned number, uint32_t value);
void run_end(Emulator *emulator, RunEnd end);
void run_doubt(Emulator *emulator, DoubtKind kind, uint32_t node);

/* transfers.c: loads and stores, and the marks that they move. */

void transfer_begin(Emulator *emulator, const Thumb *thumb);
void transfer_finish_store(Emulator *emulator);
/* For an instruction that runs or not as a mark decides. */
void transfer_mark_results(Emulator *emulator, const CodeNode *node);

/* devices.c: the few registers that are more than memory, and absent ROM. */

void devices_prepare(Emulator *emulator); /* Once for an image. */
void devices_reset(Emulator *emulator);
void devices_tick(Emulator *emulator);
/* Puts in memory what a load of a device or of unwritten bytes gets. False if it is no mark. */
bool devices_fill(Emulator *emulator, uint32_t address, unsigned size_bytes);
void devices_stored(Emulator *emulator, uint32_t address, unsigned size_bytes);
/* Carries out a call to an address with no code. False if that is no ROM. */
bool devices_call_rom(Emulator *emulator, uint32_t address);

/* exceptions.c: time, exceptions and special registers. */

void exceptions_tick(Emulator *emulator);
/* True if a handler runs instead of the instruction at hand. */
bool exceptions_take_pending(Emulator *emulator);
void exceptions_return(Emulator *emulator, uint32_t code);
void exceptions_system_instruction(Emulator *emulator, const Thumb *thumb);
bool exceptions_are_blocked(const Emulator *emulator);

uint32_t exceptions_kernel_tick(Emulator *emulator);

static inline void skip_to_next_tick(Emulator *emulator) {
    emulator->cycles = MAX(emulator->cycles, emulator->next_tick_cycles);
}

/* branches.c: which way a branch goes. */

void branches_decide(Emulator *emulator, uint32_t index);
void branches_note_switch(Emulator *emulator, uint32_t index); /* Any jump to a marked address. */

static inline bool may_overrule(const Emulator *emulator, uint32_t node) {
    return graph_function(emulator->graph, node)->meaning.maker < MAKER_LIBRARY;
}

/* loop_rules.c. `index` is a branch in the loop. */

/* At a branch that would stay. True if it must take its exit instead. */
bool loop_rules_leave(Emulator *emulator, uint32_t index, bool is_marked);
/* Whether a marked branch must go the other way, as in `while (!(a && b))`, to reach an exit. */
bool loop_rules_block_exit(Emulator *emulator, uint32_t index, BranchEdge other);
/* How many turns the loop made is unknown, and so is all that it changes. */
void loop_rules_mark_results(Emulator *emulator, uint32_t index);
void loop_rules_finish(Emulator *emulator); /* At the run's end. */

/* frames.c: the shadow call stacks. */

void frames_start(Emulator *emulator, ShadowStack *stack, uint64_t key);
/* The instruction that ran last has called this address. */
void frames_push(Emulator *emulator, bool is_tail, uint32_t address);
void frames_arrive(Emulator *emulator, uint32_t address); /* After what may have been a return. */
void frames_return(Emulator *emulator, uint32_t result);  /* Instead of running a function. */
/* The nodes of the calls that led here, the innermost first. Returns how many. */
unsigned frames_callers(const ShadowStack *stack, uint32_t *nodes, unsigned capacity);

/* heap_calls.c */

/* At the entry of a function with a duty. True if the function does not run. */
bool heap_calls_enter(Emulator *emulator, FunctionDuty duty);
void heap_calls_arrive(Emulator *emulator, uint32_t address);
void heap_calls_stored(Emulator *emulator, uint32_t address, uint32_t value);
bool heap_calls_in_allocator(const Emulator *emulator);
SeenCall *heap_calls_live_block(Emulator *emulator, uint32_t address); /* Or NULL. */
void heap_calls_finish(Emulator *emulator);

/* tasks.c */

void tasks_stored(Emulator *emulator, uint32_t address, uint32_t value);
void tasks_note_stack_use(Emulator *emulator, uint32_t address, bool is_push);
/* Thread code goes on, on the process stack. */
void tasks_resume(Emulator *emulator, uint32_t sp);
void tasks_delete(Emulator *emulator, uint32_t tcb); /* 0: the one that runs. */
void tasks_finish(Emulator *emulator);
