// Applies the rules of ir/fold to a whole function, definitions before their uses.
#include "ir/passes/steps.h"

static IrValue *find_only_operand(const IrValue *phi) {
    IrValue *only = NULL;
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        IrValue *operand = ir_operand(phi, i);
        if (operand == phi || operand == only) continue;
        if (only) return NULL;
        only = operand;
    }
    return only;
}

// A narrow store ignores the upper bits.
static bool strip_stored_value(IrValue *store) {
    IrValue *stored = ir_operand(store, 1);
    if (stored->type != IR_I32 || store->imm >= 4) return false;
    store->operands[1] = ir_strip_unwanted_bits(stored, (UINT64_C(1) << 8 * store->imm) - 1);
    return store->operands[1] != stored;
}

bool ir_fold_block(IrBlock *block) {
    bool changed = false;
    IR_EACH_VALUE (value, block) {
        if (value->op == IR_STORE) changed |= strip_stored_value(value);
        if (value->op == IR_CHECK && ir_is_constant(ir_operand(value, 0), 1)) {
            ir_remove_value(value);
            changed = true;
            continue;
        }
        IrBuilder builder = ir_build_before(value);
        IrValue *simpler = value->op == IR_PHI ? find_only_operand(value) : ir_fold_value(&builder, value);
        if (!simpler || simpler == value) continue;
        ir_replace_value(value, simpler);
        changed = true;
    }
    return changed;
}

bool ir_fold_values(IrFunction *function) {
    Arena scratch = {0};
    IrBlockList blocks = ir_order_blocks(function, &scratch);
    bool changed = ir_fold_phis(function, blocks, &scratch);
    VEC_EACH (block, blocks) changed |= ir_fold_block(*block);
    arena_free(&scratch);
    return changed;
}
