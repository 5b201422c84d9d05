#include "emulator/code/constants.h"

#include "base/arrays.h"

/* 0 stands for unknown. */
typedef struct {
    uint32_t value;
    uint32_t loaded_from;
    bool is_indexed; /* Something unknown has been added to `value`, an address in RAM. */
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
        for (uint64_t set = thumb->reads & 0xFFFF; set && thumb->operation == OPERATION_OTHER;
             set &= set - 1) {
            uint32_t value = registers[thumb_first_register(set)].value;
            if (image_span_at(graph->image->ram, value))
                result = (KnownRegister){value, .is_indexed = true};
        }
        return result;
    }
}

static void follow_node(CodeGraph *graph, CodeNode *node, KnownRegister *registers) {
    enum { SCRATCH_REGISTERS = 0x500F };
    const Thumb *thumb = &node->thumb;
    bool has_base = thumb->base != NO_REGISTER;
    KnownRegister base = has_base ? registers[thumb->base] : (KnownRegister){0};
    if (!base.value && thumb->index != NO_REGISTER &&
        image_span_at(graph->image->ram, registers[thumb->index].value))
        base = registers[thumb->index];
    uint32_t address = !has_base || base.value ? base.value + thumb->value : 0;
    KnownRegister result = result_of(graph, thumb, address, registers);
    node->constant = result.value;
    if (thumb->operation == OPERATION_STORE) {
        node->variable = address;
        node->is_indexed = base.is_indexed || thumb->index != NO_REGISTER;
        node->pointer = address ? 0 : base.loaded_from;
    }
    if (thumb->flow == FLOW_CALL || (thumb->flow == FLOW_JUMP && node->target != NO_NODE &&
                                     graph->nodes[node->target].function != node->function))
        node->variable = registers[0].value;
    if (thumb->flow == FLOW_POINTER_CALL || thumb->flow == FLOW_POINTER_JUMP) {
        KnownRegister callee = thumb->operation == OPERATION_LOAD ? result : base;
        node->target = graph_entry_at(graph, callee.value);
        node->pointer = callee.loaded_from;
    }
    bool calls = thumb->flow == FLOW_CALL || thumb->flow == FLOW_POINTER_CALL;
    for (uint64_t set = (thumb->writes & 0xFFFF) | (calls ? SCRATCH_REGISTERS : 0); set;
         set &= set - 1) {
        registers[thumb_first_register(set)] = result;
        result = (KnownRegister){0};
    }
}

ImageSpan constants_stored_span(const CodeGraph *graph, const CodeNode *node) {
    enum { MAX_ARRAY_BYTES = 1024 };
    const Thumb *thumb = &node->thumb;
    if (!image_span_at(graph->image->ram, node->variable))
        return (ImageSpan){0};
    if (thumb->operation == OPERATION_STORE && !node->is_indexed)
        return (ImageSpan){node->variable, thumb->unit_bytes * __builtin_popcountll(thumb->reads)};
    const ImageSymbol *variable = image_variable_at(graph->image, node->variable);
    uint32_t rest_bytes = variable ? variable->address + variable->size_bytes - node->variable : 0;
    return (ImageSpan){node->variable, MIN(rest_bytes, MAX_ARRAY_BYTES)};
}

void constants_follow(CodeGraph *graph) {
    for_each (function, graph->functions) {
        KnownRegister registers[16] = {0};
        for (uint32_t node = function->entry; node < function->end; node++)
            follow_node(graph, &graph->nodes[node], registers);
    }
}
