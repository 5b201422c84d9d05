#include "emulator/code/thumb.h"

#include "base/arrays.h"

#include <capstone/capstone.h>

#define PC_BIT REGISTER_BIT(REGISTER_PC)

static uint64_t register_set(int name) {
    if (name >= ARM_REG_R0 && name <= ARM_REG_R12)
        return REGISTER_BIT(name - ARM_REG_R0);
    if (name >= ARM_REG_S0 && name <= ARM_REG_S31)
        return REGISTER_BIT(REGISTER_S0 + name - ARM_REG_S0);
    if (name >= ARM_REG_D0 && name <= ARM_REG_D15)
        return UINT64_C(3) << (REGISTER_S0 + 2 * (name - ARM_REG_D0));
    return name == ARM_REG_SP   ? REGISTER_BIT(REGISTER_SP)
           : name == ARM_REG_LR ? REGISTER_BIT(REGISTER_LR)
           : name == ARM_REG_PC ? PC_BIT
                                : 0;
}

static uint8_t register_number(int name) {
    uint64_t set = register_set(name);
    return set && set <= PC_BIT ? thumb_first_register(set) : NO_REGISTER;
}

/* The registers among the operands from `first` up to `end`. */
static uint64_t operand_set(const cs_arm *arm, int first, int end) {
    uint64_t set = 0;
    for (int i = first; i < MIN(end, arm->op_count); i++)
        if (arm->operands[i].type == ARM_OP_REG)
            set |= register_set(arm->operands[i].reg);
    return set;
}

typedef enum {
    FORM_ONE,       /* The address is an operand. */
    FORM_EXCLUSIVE, /* Likewise, and the first operand gets the outcome. */
    FORM_UPWARDS,   /* A list, from the first operand on. */
    FORM_DOWNWARDS,
    FORM_POP,
    FORM_PUSH,
} TransferForm;

static const struct {
    uint16_t load, store;
    uint8_t unit_bytes, form;
    bool needs_armv8;
} transfers[] = {
    {ARM_INS_LDR, ARM_INS_STR, 4},
    {ARM_INS_LDRB, ARM_INS_STRB, 1},
    {ARM_INS_LDRH, ARM_INS_STRH, 2},
    {ARM_INS_POP, 0, 4, FORM_POP},
    {0, ARM_INS_PUSH, 4, FORM_PUSH},
    {ARM_INS_LDRD, ARM_INS_STRD, 4},
    {ARM_INS_LDRSB, 0, 1},
    {ARM_INS_LDRSH, 0, 2},
    {ARM_INS_LDM, ARM_INS_STM, 4, FORM_UPWARDS},
    {ARM_INS_LDMDB, ARM_INS_STMDB, 4, FORM_DOWNWARDS},
    {ARM_INS_VLDR, ARM_INS_VSTR, 4},
    {ARM_INS_VPOP, 0, 4, FORM_POP},
    {0, ARM_INS_VPUSH, 4, FORM_PUSH},
    {ARM_INS_VLDMIA, ARM_INS_VSTMIA, 4, FORM_UPWARDS},
    {ARM_INS_VLDMDB, ARM_INS_VSTMDB, 4, FORM_DOWNWARDS},
    {ARM_INS_LDREX, ARM_INS_STREX, 4, FORM_EXCLUSIVE},
    {ARM_INS_LDREXB, ARM_INS_STREXB, 1, FORM_EXCLUSIVE},
    {ARM_INS_LDREXH, ARM_INS_STREXH, 2, FORM_EXCLUSIVE},
    {ARM_INS_LDRT, ARM_INS_STRT, 4},
    {ARM_INS_LDRBT, ARM_INS_STRBT, 1},
    {ARM_INS_LDRHT, ARM_INS_STRHT, 2},
    {ARM_INS_LDA, ARM_INS_STL, 4, FORM_ONE, true},
    {ARM_INS_LDAB, ARM_INS_STLB, 1, FORM_ONE, true},
    {ARM_INS_LDAH, ARM_INS_STLH, 2, FORM_ONE, true},
    {ARM_INS_LDAEX, ARM_INS_STLEX, 4, FORM_EXCLUSIVE, true},
    {ARM_INS_LDAEXB, ARM_INS_STLEXB, 1, FORM_EXCLUSIVE, true},
    {ARM_INS_LDAEXH, ARM_INS_STLEXH, 2, FORM_EXCLUSIVE, true},
};

static uint32_t aligned_pc(const Thumb *thumb) {
    return (thumb->address + 4) & ~3U;
}

static void read_address_operand(Thumb *thumb, const cs_arm *arm) {
    for (int i = 0; i < arm->op_count; i++) {
        const cs_arm_op *operand = &arm->operands[i];
        if (operand->type != ARM_OP_MEM)
            continue;
        thumb->base = register_number(operand->mem.base);
        thumb->index = register_number(operand->mem.index);
        thumb->index_shift = operand->shift.value & 3;
        thumb->value = operand->mem.disp;
        if (thumb->base == REGISTER_PC) {
            thumb->base = NO_REGISTER;
            thumb->value += aligned_pc(thumb);
        }
    }
}

static bool decode_transfer(Thumb *thumb, unsigned id, const cs_arm *arm) {
    size_t row = 0;
    while (transfers[row].load != id && transfers[row].store != id)
        if (++row == COUNT_OF(transfers))
            return false;
    bool loads = transfers[row].load == id;
    TransferForm form = transfers[row].form;
    bool names_base = form == FORM_UPWARDS || form == FORM_DOWNWARDS;
    bool has_outcome = form == FORM_EXCLUSIVE && !loads;
    uint64_t moved = operand_set(arm, names_base || has_outcome, arm->op_count);
    thumb->operation = loads ? OPERATION_LOAD : OPERATION_STORE;
    thumb->unit_bytes = transfers[row].unit_bytes;
    thumb->needs_armv8 = transfers[row].needs_armv8;
    thumb->reads = loads ? 0 : moved;
    thumb->writes = loads ? moved : operand_set(arm, 0, has_outcome);
    if (form <= FORM_EXCLUSIVE)
        read_address_operand(thumb, arm);
    else
        thumb->base = names_base ? register_number(arm->operands[0].reg) : REGISTER_SP;
    if (form == FORM_DOWNWARDS || form == FORM_PUSH)
        thumb->value = -4 * __builtin_popcountll(moved);
    if (id == ARM_INS_STRD && operand_set(arm, 0, 1) == moved)
        thumb->unit_bytes = 8; /* One register, twice. */
    thumb->descending = (id == ARM_INS_LDRD || id == ARM_INS_STRD) &&
                        operand_set(arm, 0, 1) > operand_set(arm, 1, 2);
    if (thumb->writes & PC_BIT)
        thumb->flow = thumb->base == REGISTER_SP    ? FLOW_RETURN
                      : thumb->index != NO_REGISTER ? FLOW_SWITCH
                                                    : FLOW_POINTER_JUMP;
    return true;
}

static bool decode_branch(Thumb *thumb, unsigned id, const cs_arm *arm) {
    const cs_arm_op *last = &arm->operands[arm->op_count ? arm->op_count - 1 : 0];
    switch (id) {
    case ARM_INS_CBZ:
    case ARM_INS_CBNZ:
        thumb->tests_register = true;
        thumb->base = register_number(arm->operands[0].reg);
        thumb->condition = id == ARM_INS_CBZ ? CONDITION_EQ : CONDITION_NE;
        thumb->flow = FLOW_JUMP;
        break;
    case ARM_INS_B:
        thumb->flow = FLOW_JUMP;
        if (arm->cc > ARM_CC_INVALID)
            thumb->condition = arm->cc - ARM_CC_EQ;
        break;
    case ARM_INS_BL:
    case ARM_INS_BLX:
        thumb->flow = last->type == ARM_OP_IMM ? FLOW_CALL : FLOW_POINTER_CALL;
        thumb->writes = REGISTER_BIT(REGISTER_LR);
        break;
    case ARM_INS_BX:
        thumb->flow = last->reg == ARM_REG_LR ? FLOW_RETURN : FLOW_POINTER_JUMP;
        break;
    case ARM_INS_TBB:
    case ARM_INS_TBH:
        thumb->flow = FLOW_SWITCH;
        thumb->reads = register_set(last->mem.index);
        return true;
    case ARM_INS_UDF:
    case ARM_INS_TRAP:
        thumb->flow = FLOW_TRAP;
        return true;
    default:
        return false;
    }
    thumb->reads = operand_set(arm, 0, 1);
    if (last->type == ARM_OP_IMM)
        thumb->value = last->imm;
    else
        thumb->base = register_number(last->reg);
    return true;
}

typedef enum {
    USE_PLAIN,     /* The first operand is written; with only two it is also read. */
    USE_REPLACES,  /* It is only written. */
    USE_UPDATES,   /* It is always read. */
    USE_COMPARES,  /* Only flags are written. */
    USE_PAIR,      /* The first two are written. */
    USE_ADDS_PAIR, /* And read. */
} OperandUse;

/* Capstone 4's own account of what is read and written has too many gaps. */
static OperandUse operand_use(unsigned id) {
    // clang-format off
    switch (id) {
    case ARM_INS_MOV: case ARM_INS_MOVW: case ARM_INS_MVN: case ARM_INS_ADR: case ARM_INS_CLZ:
    case ARM_INS_UXTB: case ARM_INS_UXTH: case ARM_INS_SXTB: case ARM_INS_SXTH: case ARM_INS_RBIT:
    case ARM_INS_REV: case ARM_INS_REV16: case ARM_INS_REVSH: case ARM_INS_RRX: case ARM_INS_VMOV:
    case ARM_INS_VCVT: case ARM_INS_VCVTR: case ARM_INS_VNEG: case ARM_INS_VABS: case ARM_INS_VSQRT:
    case ARM_INS_VMRS:
        return USE_REPLACES;
    case ARM_INS_MOVT: case ARM_INS_BFI: case ARM_INS_BFC: case ARM_INS_VMLA: case ARM_INS_VMLS:
    case ARM_INS_VFMA: case ARM_INS_VFMS: case ARM_INS_VFNMA: case ARM_INS_VFNMS:
    case ARM_INS_VNMLA: case ARM_INS_VNMLS:
        return USE_UPDATES;
    case ARM_INS_CMP: case ARM_INS_CMN: case ARM_INS_TST: case ARM_INS_TEQ: case ARM_INS_VCMP:
    case ARM_INS_VCMPE: case ARM_INS_VMSR:
        return USE_COMPARES;
    case ARM_INS_UMULL: case ARM_INS_SMULL:
        return USE_PAIR;
    case ARM_INS_UMLAL: case ARM_INS_SMLAL: case ARM_INS_UMAAL:
        return USE_ADDS_PAIR;
    default:
        return USE_PLAIN;
    }
    // clang-format on
}

/* Notes the few results that are plain from the instruction alone. */
static void decode_known_result(Thumb *thumb, unsigned id, const cs_arm *arm) {
    const cs_arm_op *source = &arm->operands[1];
    if (arm->op_count == 3 && (id == ARM_INS_ADDW || id == ARM_INS_SUBW) &&
        thumb->reads == PC_BIT && thumb->writes < PC_BIT && thumb->writes) {
        thumb->operation = OPERATION_SET;
        thumb->value = aligned_pc(thumb) + (id == ARM_INS_ADDW ? 1U : -1U) * arm->operands[2].imm;
    }
    if (arm->op_count != 2 || !thumb->writes || thumb_first_register(thumb->writes) >= REGISTER_PC)
        return;
    if (source->type == ARM_OP_IMM &&
        (id == ARM_INS_MOV || id == ARM_INS_MOVW || id == ARM_INS_MOVT || id == ARM_INS_ADR)) {
        thumb->operation = id == ARM_INS_MOVT ? OPERATION_SET_TOP : OPERATION_SET;
        thumb->value = source->imm + (id == ARM_INS_ADR ? aligned_pc(thumb) : 0);
    } else if (id == ARM_INS_MOV && register_number(source->reg) != NO_REGISTER) {
        thumb->operation = OPERATION_COPY;
        thumb->base = register_number(source->reg);
    }
}

static void decode_computation(Thumb *thumb, unsigned id, const cs_arm *arm) {
    OperandUse use = operand_use(id);
    int written = use == USE_COMPARES ? 0 : use >= USE_PAIR ? 2 : 1;
    if (id == ARM_INS_VMOV && arm->op_count > 2 && operand_set(arm, 0, 1) >> REGISTER_S0 == 0)
        written = 2;
    bool reads_all =
        use == USE_UPDATES || use == USE_ADDS_PAIR || (use == USE_PLAIN && arm->op_count == 2);
    thumb->writes = operand_set(arm, 0, written);
    thumb->reads = operand_set(arm, reads_all ? 0 : written, arm->op_count);
    if (id == ARM_INS_ADC || id == ARM_INS_SBC || id == ARM_INS_RRX)
        thumb->reads |= REGISTER_BIT(REGISTER_FLAGS);
    if (id == ARM_INS_VMRS) {
        thumb->reads = REGISTER_BIT(REGISTER_FLOAT_FLAGS);
        thumb->writes = thumb->writes ? thumb->writes : REGISTER_BIT(REGISTER_FLAGS);
    } else if (id == ARM_INS_VCMP || id == ARM_INS_VCMPE || id == ARM_INS_VMSR) {
        thumb->writes = REGISTER_BIT(REGISTER_FLOAT_FLAGS);
    } else if (use == USE_COMPARES || arm->update_flags) {
        thumb->writes |= REGISTER_BIT(REGISTER_FLAGS);
    }
    decode_known_result(thumb, id, arm);
    if (thumb->writes & PC_BIT)
        thumb->flow = thumb->reads == REGISTER_BIT(REGISTER_LR) ? FLOW_RETURN : FLOW_SWITCH;
}

/* Capstone 4 lacks Armv8-M's special registers, so system instructions are told by their bits. */
static bool decode_system(Thumb *thumb, unsigned first, unsigned second) {
    enum { SPECIAL_MSPLIM = 10, SPECIAL_PSPLIM };
    bool is_wide_hint = first == 0xF3AF && (second & 0xFF00) == 0x8000;
    unsigned hint = is_wide_hint ? second & 0xFF : (first & 0xFF0F) == 0xBF00 ? first >> 4 & 15 : 0;
    if (hint >= 1 && hint <= 3) { /* yield, wfe, wfi */
        thumb->operation = OPERATION_SLEEP;
    } else if ((first & 0xFF00) == 0xDF00 || (first & 0xFF00) == 0xBE00) {
        thumb->operation = first >> 8 == 0xDF ? OPERATION_SVC : OPERATION_BREAKPOINT;
        thumb->value = first & 0xFF;
    } else if ((first & 0xFFEE) == 0xB662) {
        thumb->operation = OPERATION_MASK;
        thumb->value = first >> 4 & 1;
    } else if ((first == 0xF3EF || (first & 0xFFF0) == 0xF380) && second >> 12 == 8) {
        bool reads = first == 0xF3EF;
        thumb->operation = reads ? OPERATION_READ_SPECIAL : OPERATION_WRITE_SPECIAL;
        thumb->base = reads ? second >> 8 & 15 : first & 15;
        thumb->writes = reads ? REGISTER_BIT(thumb->base) : 0;
        thumb->value = second & 0xFF;
        thumb->needs_armv8 = thumb->value == SPECIAL_MSPLIM || thumb->value == SPECIAL_PSPLIM;
    } else {
        return false;
    }
    return true;
}

static Thumb decode_one(csh capstone, cs_insn *decoded, ImageSpan span, uint32_t offset) {
    const uint8_t *bytes = span.bytes + offset;
    unsigned first = bytes[0] | bytes[1] << 8;
    bool is_wide = first >= 0xE800 && offset + 4 <= span.size_bytes;
    Thumb thumb = {.address = span.address + offset,
                   .size_bytes = is_wide ? 4 : 2,
                   .condition = CONDITION_ALWAYS,
                   .base = NO_REGISTER,
                   .index = NO_REGISTER,
                   .uses_float = is_wide && (first & 0xEC00) == 0xEC00};
    size_t size_bytes = thumb.size_bytes;
    uint64_t address = thumb.address;
    unsigned second = is_wide ? bytes[2] | bytes[3] << 8 : 0;
    bool is_known = cs_disasm_iter(capstone, &bytes, &size_bytes, &address, decoded);
    if ((first & 0xFF00) == 0xBF00 && first & 15) {
        thumb.operation = OPERATION_IT;
        thumb.value = 4 - __builtin_ctz(first);
    } else if (!decode_system(&thumb, first, second) && is_known && decoded->id) {
        const cs_arm *arm = &decoded->detail->arm;
        if (!decode_branch(&thumb, decoded->id, arm) && !decode_transfer(&thumb, decoded->id, arm))
            decode_computation(&thumb, decoded->id, arm);
    }
    return thumb;
}

Thumb *thumb_decode(const ElfImage *image) {
    csh capstone = 0;
    cs_open(CS_ARCH_ARM, CS_MODE_THUMB | CS_MODE_MCLASS | CS_MODE_V8, &capstone);
    cs_option(capstone, CS_OPT_DETAIL, CS_OPT_ON);
    cs_insn *decoded = memory_checked(cs_malloc(capstone));
    Thumb *all = NULL;
    for_each (span, image->code) {
        unsigned it_state = 0; /* As the processor keeps it. */
        for (uint32_t offset = 0; offset < span->size_bytes; offset += arrlast(all).size_bytes) {
            Thumb thumb = decode_one(capstone, decoded, *span, offset);
            if (it_state & 15) {
                thumb.in_it_block = true;
                thumb.condition = MIN(it_state >> 4, CONDITION_ALWAYS);
                it_state = (it_state & 0xE0) | (it_state << 1 & 0x1F);
            } else if (thumb.operation == OPERATION_IT) {
                it_state = span->bytes[offset];
            }
            arrput(all, thumb);
        }
    }
    cs_free(decoded, 1);
    cs_close(&capstone);
    return all;
}

bool thumb_condition_holds(unsigned condition, unsigned flags) {
    bool n = flags & 8, z = flags & 4, c = flags & 2, v = flags & 1;
    const bool holds[] = {z, c, n, v, c && !z, n == v, !z && n == v, true};
    return holds[condition >> 1] != (condition & 1);
}
