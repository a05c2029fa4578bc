// Loop-invariant code motion, for the values that may run anywhere, and for the checks and loads that a loop starts
// with. Versioning deals with other checks, and peeling with other loads.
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

static bool writes_nothing(const IrLoop *loop) {
    for (uint32_t position = 0; position < loop->block_count; position++) {
        IR_EACH_VALUE (value, loop->blocks[position])
            if (ir_has_property(value, IR_WRITES | IR_CONVERGES)) return false;
    }
    return true;
}

// The header runs at least once, so what comes before all its other effects may as well come before the loop. Such is
// the limit in `for (j = starts[i]; j < starts[i + 1]; j++)`.
static bool hoist_opening(const IrLoops *loops, const IrLoop *loop) {
    bool may_load = loop->end == loop->index + 1 && writes_nothing(loop);
    bool changed = false;
    IR_EACH_VALUE (value, loop->header) {
        bool is_free = ir_can_speculate(value);
        bool may_move = is_free || value->op == IR_CHECK || (value->op == IR_LOAD && may_load);
        if (may_move && value->operand_count && is_invariant(loops, loop, value)) {
            ir_place_value(value, ir_preheader(loop), ir_preheader(loop)->last);
            changed = true;
        } else if (!is_free && value->op != IR_PHI) {
            break;
        }
    }
    return changed;
}

static bool hoist_openings(const IrLoops *loops) {
    bool changed = false;
    for (uint32_t index = loops->count; index-- > 0;) changed |= hoist_opening(loops, loops->items[index]);
    return changed;
}

bool ir_hoist_limits(IrFunction *function) {
    Arena scratch = {0};
    IrLoopNest nest = ir_prepare_loops(function, &scratch);
    bool changed = hoist_openings(&nest.loops);
    arena_free(&scratch);
    return changed;
}

bool ir_hoist_invariants(IrFunction *function) {
    Arena scratch = {0};
    IrLoopNest nest = ir_prepare_loops(function, &scratch);
    bool changed = false;
    for (uint32_t position = 0; nest.loops.count && position < nest.dominators.count; position++)
        IR_EACH_VALUE (value, nest.dominators.order[position])
            if (value->operand_count && ir_can_speculate(value)) changed |= hoist(&nest.loops, value);
    changed |= hoist_openings(&nest.loops);
    arena_free(&scratch);
    return changed;
}
