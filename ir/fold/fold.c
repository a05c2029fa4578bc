// Folds constants, and hands other values to the rules for their operation.
#include "ir/fold/fold.h"

#include "ir/evaluate.h"

// Rules add values, which are simplified in turn. This bounds that recursion; the next pass continues.
enum { DEEPEST_FOLD = 12 };

static IrValue *fold_constants(IrFunction *function, const IrValue *value) {
    uint64_t operands[3] = {0};
    uint64_t result = 0;
    if (value->op >= IR_HW_DIV && value->op <= IR_HW_COS) return NULL;
    for (uint32_t i = 0; i < value->operand_count; i++) operands[i] = value->operands[i]->imm;
    if (!ir_evaluate(value->op, value->type, value->operands[0]->type, operands, &result)) return NULL;
    return ir_constant(function, value->type, result);
}

static IrValue *apply_rules(IrBuilder *builder, const IrValue *value) {
    switch (value->op) {
    case IR_AND:
    case IR_OR:
    case IR_XOR: return ir_fold_bitwise(builder, value);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return ir_fold_shift(builder, value);
    case IR_ZEXT:
    case IR_SEXT:
    case IR_NARROW: return ir_fold_resize(builder, value);
    case IR_EQ:
    case IR_NE:
    case IR_ULT:
    case IR_ULE:
    case IR_SLT:
    case IR_SLE: return ir_fold_comparison(builder, value);
    case IR_NOT: return ir_fold_not(builder, value);
    case IR_SELECT: return ir_fold_select(builder, value);
    case IR_OFFSET:
    case IR_TAG:
    case IR_BITCAST:
    case IR_LOAD: return ir_fold_pointer(builder, value);
    default: break;
    }
    if (ir_is_float(value->type) || ir_is_float(value->operands[0]->type)) return ir_fold_float(builder, value);
    return value->operand_count == 2 ? ir_fold_arithmetic(builder, value) : NULL;
}

IrValue *ir_fold_value(IrBuilder *builder, IrValue *value) {
    unsigned properties = ir_op_properties(value->op);
    bool is_foldable = properties & (IR_PURE | IR_PARTIAL) || value->op == IR_LOAD;
    if (!is_foldable || value->operand_count == 0 || value->operand_count > 3) return NULL;
    bool all_constant = true;
    for (uint32_t i = 0; i < value->operand_count; i++) all_constant &= ir_operand(value, i)->op == IR_CONST;
    if (all_constant) return fold_constants(builder->function, value);
    IrValue *first = value->operands[0];
    if (properties & IR_COMMUTES && first->op == IR_CONST) {
        value->operands[0] = value->operands[1];
        value->operands[1] = first;
    }
    if (builder->depth == DEEPEST_FOLD) return NULL;
    builder->depth++;
    IrValue *simpler = apply_rules(builder, value);
    builder->depth--;
    return simpler;
}
