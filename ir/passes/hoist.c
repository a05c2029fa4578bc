// Loop-invariant code motion, for the values that may run anywhere. Versioning deals with checks, and peeling with
// loads.
#include "ir/evaluate.h"
#include "ir/passes/loop_nest.h"
#include "ir/passes/steps.h"

bool ir_can_speculate(const IrValue *value) {
    if (value->op >= IR_UDIV && value->op <= IR_SREM) {
        const IrValue *divisor = ir_operand(value, 1);
        return divisor->op == IR_CONST && divisor->imm != 0 && divisor->imm != ir_type_mask(divisor->type);
    }
    if (value->op == IR_SHL || value->op == IR_LSHR || value->op == IR_ASHR)
        return ir_possible_bits(ir_operand(value, 1)) < UINT64_C(8) * ir_type_size(value->type);
    return ir_has_property(value, IR_PURE);
}

static bool is_invariant(const IrLoops *loops, const IrLoop *loop, const IrValue *value) {
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (ir_loop_contains(loops, loop, ir_operand(value, i)->block)) return false;
    return true;
}

static bool hoist(const IrLoops *loops, IrValue *value) {
    const IrLoop *outermost = NULL;
    for (const IrLoop *loop = loops->innermost[value->block->id]; loop && is_invariant(loops, loop, value);
         loop = loop->parent)
        outermost = loop;
    if (outermost) ir_place_value(value, ir_preheader(outermost), ir_preheader(outermost)->last);
    return outermost != NULL;
}

bool ir_hoist_invariants(IrFunction *function) {
    Arena scratch = {0};
    IrLoopNest nest = ir_prepare_loops(function, &scratch);
    bool changed = false;
    for (uint32_t position = 0; nest.loops.count && position < nest.dominators.count; position++)
        IR_EACH_VALUE (value, nest.dominators.order[position])
            if (value->operand_count && ir_can_speculate(value)) changed |= hoist(&nest.loops, value);
    arena_free(&scratch);
    return changed;
}
