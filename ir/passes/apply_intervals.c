// Uses intervals to decide comparisons and to cheapen operations. What it puts in a value's place is right only there,
// which is enough: the value is used nowhere else.
#include "ir/analysis/intervals.h"
#include "ir/passes/steps.h"

// Enough for a loop that tests its counter after the step: one walk each for its bound, its direction and their use.
enum { WALKS = 3 };

static IrValue *decide_comparison(IrIntervals *intervals, const IrValue *value) {
    unsigned possible = ir_possible_relations(intervals, ir_operand(value, 0), ir_operand(value, 1));
    unsigned wanted = ir_comparison_relations(value->op);
    if (possible & wanted && possible & ~wanted) return NULL;
    return ir_constant(intervals->facts.function, IR_BOOL, (possible & wanted) != 0);
}

static IrValue *decide_extremum(IrIntervals *intervals, const IrValue *value) {
    unsigned possible = ir_possible_relations(intervals, ir_operand(value, 0), ir_operand(value, 1));
    unsigned below = ir_comparison_relations(value->op == IR_SMIN || value->op == IR_SMAX ? IR_SLT : IR_ULT);
    bool is_minimum = value->op == IR_SMIN || value->op == IR_UMIN;
    if (!(possible & below)) return ir_operand(value, is_minimum);
    return possible & ~(below | IR_EQUAL) ? NULL : ir_operand(value, !is_minimum);
}

// An i32 index against an i64 length that is known to be small. In 32 bits, the facts are about the index itself.
static IrValue *narrow_comparison(IrIntervals *intervals, IrValue *value) {
    const IrValue *index = ir_operand(value, 0);
    IrValue *length = ir_operand(value, 1);
    if (value->op != IR_ULT || index->op != IR_SEXT || length->op != IR_ARGUMENT) return NULL;
    IrInterval interval = ir_interval_of(intervals, length);
    if (interval.low < 0 || interval.high > INT32_MAX) return NULL;
    IrBuilder builder = ir_build_before(value);
    return ir_emit_binary(&builder, IR_ULT, ir_operand(index, 0), ir_emit_convert(&builder, IR_NARROW, IR_I32, length));
}

static IrValue *cheapen_division(IrIntervals *intervals, IrValue *value) {
    IrValue *a = ir_operand(value, 0);
    IrValue *b = ir_operand(value, 1);
    IrInterval both = ir_hull(ir_interval_of(intervals, a), ir_interval_of(intervals, b));
    if (both.low < 0) return NULL;
    IrOp op = value->op == IR_SREM || value->op == IR_UREM ? IR_UREM : IR_UDIV;
    unsigned relations = op == IR_UREM ? ir_possible_relations(intervals, a, b) : 0;
    if (relations == IR_LESS) return a;
    IrBuilder builder = ir_build_before(value);
    if (relations == (IR_LESS | IR_EQUAL) && b->op != IR_CONST) { // the next place in a ring
        IrValue *is_inside = ir_emit_binary(&builder, IR_ULT, a, b);
        return ir_emit_ternary(&builder, IR_SELECT, is_inside, a, ir_constant(builder.function, a->type, 0));
    }
    if (value->type == IR_I32 || both.high > UINT32_MAX)
        return op == value->op ? NULL : ir_emit_binary(&builder, op, a, b);
    a = ir_emit_convert(&builder, IR_NARROW, IR_I32, a);
    b = ir_emit_convert(&builder, IR_NARROW, IR_I32, b);
    return ir_emit_convert(&builder, IR_ZEXT, IR_I64, ir_emit_binary(&builder, op, a, b));
}

// The mask of a shift count stays, so that the shift remains free to move.
static IrValue *drop_mask(IrIntervals *intervals, const IrValue *value) {
    if (!ir_has_immediate(value, IR_AND)) return NULL;
    uint64_t mask = ir_immediate(value);
    if (mask < 64 || !ir_is_power_of_two(mask + 1)) return NULL;
    IrInterval interval = ir_interval_of(intervals, ir_operand(value, 0));
    return interval.low >= 0 && (uint64_t)interval.high <= mask ? ir_operand(value, 0) : NULL;
}

// x < low ? low : min(x, high) is max(min(x, high), low) if low <= high; and likewise with the bounds exchanged.
static IrValue *find_clamp(IrIntervals *intervals, IrValue *select, uint32_t side) {
    const IrValue *condition = ir_operand(select, 0);
    IrValue *bound = ir_operand(select, 1 + side);
    IrValue *capped = ir_operand(select, 2 - side);
    if ((condition->op != IR_SLT && condition->op != IR_SLE) || (capped->op != IR_SMIN && capped->op != IR_SMAX))
        return NULL;
    bool is_low = capped->op == IR_SMIN;
    uint32_t place = is_low == (side == 0); // of the bound in the comparison
    const IrValue *x = ir_operand(condition, !place);
    if (ir_operand(condition, place) != bound || (ir_operand(capped, 0) != x && ir_operand(capped, 1) != x))
        return NULL;
    const IrValue *cap = ir_operand(capped, ir_operand(capped, 0) == x);
    if (ir_possible_relations(intervals, is_low ? cap : bound, is_low ? bound : cap) & ir_comparison_relations(IR_SLT))
        return NULL;
    IrBuilder builder = ir_build_before(select);
    return ir_emit_binary(&builder, is_low ? IR_SMAX : IR_SMIN, capped, bound);
}

static IrValue *improve(IrIntervals *intervals, IrValue *value) {
    if (value->op == IR_SELECT) {
        IrValue *clamp = find_clamp(intervals, value, 0);
        return clamp ? clamp : find_clamp(intervals, value, 1);
    }
    if (value->operand_count != 2 || value->op == IR_PHI || !ir_is_integer(ir_operand(value, 0)->type)) return NULL;
    if (ir_has_property(value, IR_COMPARES)) {
        IrValue *decided = decide_comparison(intervals, value);
        return decided ? decided : narrow_comparison(intervals, value);
    }
    if (value->op >= IR_UDIV && value->op <= IR_SREM) return cheapen_division(intervals, value);
    if (value->op >= IR_UMIN && value->op <= IR_SMAX) return decide_extremum(intervals, value);
    return drop_mask(intervals, value);
}

// A condition may have been computed above the facts that decide it.
static bool decide_condition(IrIntervals *intervals, IrValue *user) {
    const IrValue *condition = ir_operand(user, 0);
    if (!ir_has_property(condition, IR_COMPARES) || condition == user->previous) return false;
    IrValue *decided = ir_is_integer(ir_operand(condition, 0)->type) ? decide_comparison(intervals, condition) : NULL;
    if (decided) user->operands[0] = decided;
    return decided != NULL;
}

static bool walk_block(IrIntervals *intervals, IrBlock *block, bool may_change) {
    bool changed = false;
    ir_enter_block(&intervals->facts, block);
    IR_EACH_VALUE (value, block) {
        ir_define_interval(intervals, value);
        if (may_change && (value->op == IR_CHECK || value->op == IR_BRANCH))
            changed |= decide_condition(intervals, value);
        if (value->op == IR_CHECK) ir_assume(&intervals->facts, ir_operand(value, 0), true);
        IrValue *better = may_change ? improve(intervals, value) : NULL;
        if (better) ir_replace_value(value, better);
        changed |= better != NULL;
    }
    ir_leave_block(intervals, block);
    return changed;
}

// Gives each edge from a branch to a phi a block, in which its condition holds.
static IrBlockList split_edges(IrFunction *function, Arena *scratch) {
    IrBlockList added = {0};
    IR_EACH_BLOCK (block, function)
        for (uint32_t side = 0; block->last->op == IR_BRANCH && side < 2; side++)
            if (block->successors[side]->first->op == IR_PHI)
                VEC_PUSH(scratch, added, ir_split_edge(block, block->successors[side]));
    return added;
}

static void rejoin_edge(IrBlock *middle) {
    IrBlock *target = middle->successors[0];
    IR_EACH_PHI (phi, target) ir_add_phi_operand(phi, ir_phi_operand_from(phi, middle));
    ir_redirect_edge(middle->predecessors.items[0], middle, target);
    ir_remove_block(middle);
}

bool ir_apply_intervals(IrFunction *function) {
    Arena scratch = {0};
    bool changed = ir_remove_unreachable_blocks(function);
    IrBlockList added = split_edges(function, &scratch);
    IrDominators dominators = ir_find_dominators(function, &scratch);
    IrIntervals intervals = ir_create_intervals(function, &scratch);
    for (int walk = function->entry != function->last ? 1 : WALKS; walk <= WALKS; walk++) {
        Arena arena = {0};
        intervals.facts = ir_create_facts(function, &dominators, &arena);
        for (uint32_t position = 0; position < dominators.count; position++)
            changed |= walk_block(&intervals, dominators.preorder[position], walk == WALKS);
        arena_free(&arena);
    }
    VEC_EACH (middle, added) rejoin_edge(*middle);
    arena_free(&scratch);
    return changed;
}
