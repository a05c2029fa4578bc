// The order of the optional passes.
#include "ir/passes/steps.h"

enum {
    MOST_ROUNDS = 6,
    GROWTH = 12000, // values that copies of loops may add to one function
};

// Each pass is followed by ir_simplify, so that the next sees settled code.
static void settle(IrFunction *function) {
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

static bool copy_iterations(IrFunction *function, bool may_peel, uint32_t *budget) {
    if (!ir_unroll_loops(function, may_peel, budget)) return false;
    if (may_peel) ir_forward_loads(function); // before a copied load can turn out to be unused
    ir_simplify(function);
    settle(function);
    return true;
}

// Intervals come before hoisting, which takes values away from the conditions that bound them.
void ir_optimize(IrFunction *function) {
    ir_simplify(function);
    settle(function);
    if (!has_cycle(function)) return;
    uint32_t budget = GROWTH;
    ir_remove_dead_loops(function);
    for (int round = 0; round < MOST_ROUNDS && copy_iterations(function, false, &budget); round++) continue;
    ir_hoist_invariants(function);
    if (copy_iterations(function, true, &budget)) ir_hoist_invariants(function);
    if (ir_version_loops(function, &budget)) {
        ir_simplify(function);
        settle(function);
    }
    ir_remove_dead_loops(function);
    ir_simplify(function);
}
