// The order of the optional passes.
#include "ir/passes/steps.h"

enum {
    MOST_ROUNDS = 6,
    GROWTH = 12000, // values that copies of loops may add to one function
};

// Each pass is followed by ir_simplify, so that the next sees settled code.
void ir_settle(IrFunction *function) {
    bool changed = true;
    for (int round = 0; changed && round < MOST_ROUNDS; round++) {
        changed = ir_forward_loads(function);
        if (changed) ir_simplify(function);
        if (!ir_apply_intervals(function)) continue;
        ir_simplify(function);
        changed = true;
    }
}

static bool has_cycle(const IrFunction *function) {
    Arena scratch = {0};
    IrBlockList order = ir_order_blocks(function, &scratch);
    bool *seen = ARENA_ARRAY(&scratch, bool, function->block_count);
    bool found = false;
    VEC_EACH (block, order) {
        seen[(*block)->id] = true;
        for (uint32_t side = 0; side < (*block)->successor_count; side++) found |= seen[(*block)->successors[side]->id];
    }
    arena_free(&scratch);
    return found;
}

static bool copy_iterations(IrFunction *function, IrUnrolling mode, uint32_t *budget) {
    if (!ir_unroll_loops(function, mode, budget)) return false;
    if (mode == IR_UNROLL_AND_PEEL) ir_forward_loads(function); // before a copied load can turn out to be unused
    ir_simplify(function);
    ir_settle(function);
    return true;
}

// Intervals come before hoisting, which takes values away from the conditions that bound them.
static bool optimize_loops(IrFunction *function, IrUnrolling mode, uint32_t *budget) {
    ir_simplify(function);
    ir_settle(function);
    if (!has_cycle(function)) return false;
    ir_remove_dead_loops(function);
    for (int round = 0; round < MOST_ROUNDS && copy_iterations(function, mode, budget); round++) continue;
    ir_hoist_invariants(function);
    if (copy_iterations(function, IR_UNROLL_AND_PEEL, budget)) ir_hoist_invariants(function);
    return true;
}

void ir_optimize_for_sharing(IrFunction *function) {
    uint32_t budget = GROWTH;
    if (optimize_loops(function, IR_UNROLL_LOADS, &budget)) ir_simplify(function);
}

void ir_optimize(IrFunction *function) {
    uint32_t budget = GROWTH;
    if (!optimize_loops(function, IR_UNROLL_TO_FOLD, &budget)) return;
    if (ir_version_loops(function, &budget)) {
        ir_simplify(function);
        ir_settle(function);
    }
    ir_remove_dead_loops(function);
    ir_simplify(function);
}
