/* With no chip behind its registers, firmware would wait for ever, or run into its error handlers.
 * A branch is overruled by setting the flags just before it. */
#include "emulator/run/state.h"

enum {
    CHOICE_STEPS = 3,
    MAX_SKIPPED_NODES = 4,
    IDLE_TURNS = 2 /* Within a tick, with nothing to free. */
};

/* What a marked branch chooses is marked too: the function's results, a truth value that is set
 * next, and whatever the few instructions write that it may skip. */
static void mark_choice(Emulator *emulator, uint32_t index, BranchEdge edge) {
    const CodeNode *nodes = emulator->graph->nodes;
    uint32_t target = nodes[index].target, skipped = target - index - 1;
    top_frame(emulator)->decided = true;
    emulator->choice_steps = CHOICE_STEPS;
    /* A switch's check of its range, which has sent it to the default. */
    uint32_t other = graph_edge_node(&nodes[index], graph_other_edge(edge));
    for (int i = 0; i < MAX_SKIPPED_NODES && other != NO_NODE; i++, other = nodes[other].next) {
        if (nodes[other].thumb.flow == FLOW_SWITCH)
            branches_note_switch(emulator, other);
        if (nodes[other].thumb.flow != FLOW_ON)
            break;
    }
    if (edge != EDGE_TAKEN || target == NO_NODE || skipped > MAX_SKIPPED_NODES)
        return;
    for (uint32_t node = index + 1; node < target; node++)
        if (nodes[node].thumb.flow != FLOW_ON)
            return;
    for (uint32_t node = index + 1; node < target; node++)
        transfer_mark_results(emulator, &nodes[node]);
}

static MarkedBranch *find_marked_branch(Emulator *emulator, uint32_t index) {
    RunRecord *record = emulator->record;
    const ShadowFrame *frame = top_frame(emulator);
    uint64_t key = run_key(frame->key, index);
    MarkedBranch *branch = hmgetp_null(record->branches, key);
    if (!branch) {
        hmputs(record->branches, (MarkedBranch){key});
        branch = hmgetp(record->branches, key);
    }
    if (!branch->edges)
        *branch = (MarkedBranch){key,
                                 index,
                                 record->ticks,
                                 record->steps,
                                 .pinned_edge = branch->pinned_edge,
                                 .in_driver = frame->in_driver};
    branch->last_step = record->steps;
    return branch;
}

static BranchEdge choose_marked_edge(Emulator *emulator, uint32_t index, BranchEdge edge,
                                     const MarkedBranch *branch) {
    const CodeNode *node = &emulator->graph->nodes[index];
    if (branch->pinned_edge)
        return branch->pinned_edge;
    if (node->doomed)
        return graph_other_edge(node->doomed);
    return loop_rules_block_exit(emulator, index, graph_other_edge(edge)) ? graph_other_edge(edge)
                                                                          : edge;
}

static BranchEdge natural_edge(Emulator *emulator, const Thumb *thumb) {
    enum { ZERO = 4 };
    if (thumb->condition == CONDITION_ALWAYS)
        return EDGE_TAKEN;
    unsigned flags = thumb->tests_register ? (register_read(emulator, thumb->base) ? 0 : ZERO)
                                           : register_read(emulator, REGISTER_FLAGS) >> 28;
    return thumb_condition_holds(thumb->condition, flags) ? EDGE_TAKEN : EDGE_NOT_TAKEN;
}

static void force(Emulator *emulator, const Thumb *thumb, BranchEdge edge) {
    unsigned condition = thumb->condition ^ (edge != EDGE_TAKEN), flags = 0;
    while (!thumb_condition_holds(condition, flags))
        flags++;
    if (thumb->tests_register)
        register_write(emulator, thumb->base, condition == CONDITION_NE);
    else
        register_write(emulator, REGISTER_FLAGS, flags << 28);
}

void branches_decide(Emulator *emulator, uint32_t index) {
    const CodeNode *node = &emulator->graph->nodes[index];
    const Thumb *thumb = &node->thumb;
    bool is_marked =
        thumb->condition != CONDITION_ALWAYS &&
        emulator->marks & REGISTER_BIT(thumb->tests_register ? thumb->base : REGISTER_FLAGS);
    if (!is_marked && !node->exit && !node->closes_loop)
        return;
    const BranchEdge natural = natural_edge(emulator, thumb);
    BranchEdge edge = natural;
    MarkedBranch *branch = NULL;
    NameMeaning function = graph_function(emulator->graph, index)->meaning;
    if (function.duty == DUTY_IDLE && node->closes_loop && edge == EDGE_TAKEN &&
        ++emulator->idle_turns >= IDLE_TURNS)
        skip_to_next_tick(emulator);
    if (is_marked && may_overrule(emulator, index)) {
        branch = find_marked_branch(emulator, index);
        edge = choose_marked_edge(emulator, index, edge, branch);
    } else if (is_marked && node->doomed &&
               (function.maker == MAKER_LIBRARY || function.duty == DUTY_START_PORT)) {
        edge = graph_other_edge(node->doomed); /* Checks of the ROM, and of the priority bits. */
    }
    bool stays = node->exit ? edge != node->exit : node->closes_loop && edge == EDGE_TAKEN;
    if (stays && loop_rules_leave(emulator, index, is_marked))
        edge = node->exit;

    bool spreads_marks = function.maker < MAKER_KERNEL || function.duty == DUTY_START_PORT;
    if (spreads_marks && edge == node->exit && (is_marked || edge != natural))
        loop_rules_mark_results(emulator, index);
    if (edge == node->exit)
        emulator->watches[index].turns = 0;
    if (spreads_marks && is_marked && !node->doomed)
        mark_choice(emulator, index, edge);
    if (branch) {
        branch->edges |= branch->last_edge = edge;
        emulator->record->nodes[index] |= edge;
    }
    if (edge != natural)
        force(emulator, thumb, edge);
}

void branches_note_switch(Emulator *emulator, uint32_t index) {
    const CodeNode *node = &emulator->graph->nodes[index];
    if (graph_is_kernel(emulator->graph, index))
        return;
    ShadowFrame *frame = top_frame(emulator);
    frame->decided = true;
    if (node->thumb.flow != FLOW_SWITCH || !may_overrule(emulator, index))
        return;
    frame->switched = true;
    if (node->may & MAY_ALLOCATE)
        run_doubt(emulator, DOUBT_SWITCH, index);
}
