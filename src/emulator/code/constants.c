#include "emulator/code/constants.h"

#include "base/arrays.h"

/* 0 stands for unknown. */
typedef struct {
    uint32_t value;
    uint32_t loaded_from;
} KnownRegister;

static KnownRegister result_of(const CodeGraph *graph, const Thumb *thumb, uint32_t address,
                               const KnownRegister *registers) {
    KnownRegister result = {0};
    switch (thumb->operation) {
    case OPERATION_SET:
        return (KnownRegister){thumb->value};
    case OPERATION_SET_TOP:
        result.value = registers[thumb_first_register(thumb->writes)].value & 0xFFFF;
        return (KnownRegister){result.value | thumb->value << 16};
    case OPERATION_COPY:
        return registers[thumb->base];
    case OPERATION_LOAD:
        if (thumb->base == NO_REGISTER)
            image_constant(graph->image, address, &result.value);
        result.loaded_from = address;
        return result;
    default:
        return result;
    }
}

static void follow_node(CodeGraph *graph, CodeNode *node, KnownRegister *registers) {
    enum { SCRATCH_REGISTERS = 0x500F };
    const Thumb *thumb = &node->thumb;
    bool has_base = thumb->base != NO_REGISTER;
    KnownRegister base = has_base ? registers[thumb->base] : (KnownRegister){0};
    uint32_t address = !has_base || base.value ? base.value + thumb->value : 0;
    KnownRegister result = result_of(graph, thumb, address, registers);
    node->constant = result.value;
    if (thumb->operation == OPERATION_STORE)
        node->variable = address;
    if (thumb->flow == FLOW_CALL || (thumb->flow == FLOW_JUMP && node->target != NO_NODE &&
                                     graph->nodes[node->target].function != node->function))
        node->variable = registers[0].value;
    if (thumb->flow == FLOW_POINTER_CALL || thumb->flow == FLOW_POINTER_JUMP) {
        KnownRegister callee = thumb->operation == OPERATION_LOAD ? result : base;
        node->target = graph_entry_at(graph, callee.value);
        node->variable = callee.loaded_from;
    }
    bool calls = thumb->flow == FLOW_CALL || thumb->flow == FLOW_POINTER_CALL;
    for (uint64_t set = (thumb->writes & 0xFFFF) | (calls ? SCRATCH_REGISTERS : 0); set;
         set &= set - 1) {
        registers[thumb_first_register(set)] = result;
        result = (KnownRegister){0};
    }
}

void constants_follow(CodeGraph *graph) {
    for_each (function, graph->functions) {
        KnownRegister registers[16] = {0};
        for (uint32_t node = function->entry; node < function->end; node++)
            follow_node(graph, &graph->nodes[node], registers);
    }
}
