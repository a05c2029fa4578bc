// The steps that the passes are made of. Each returns whether it changed something, unless it says otherwise.
#pragma once

#include "ir/analysis/dominators.h"
#include "ir/fold/fold.h"
#include "ir/passes.h"

// ---- Values

// Simplifies each value of the block, and removes its phis that have only one operand besides themselves.
bool ir_fold_block(IrBlock *block);
// Removes cycles of phis that only one value enters, and makes bool phis of integer ones that hold only truth values.
bool ir_fold_phis(IrFunction *function, IrBlockList blocks, Arena *scratch);

// As ir_promote_memory, which favours references: it spends more on keeping them out of memory than on other variables.
bool ir_promote_allocs(IrFunction *function, bool favours_references);

// ---- Control flow

bool ir_remove_unreachable_blocks(IrFunction *function);
// Joins a block with the one it jumps to, if that has no other predecessor. Returns the joined block, which may be
// either of them, or NULL.
IrBlock *ir_join_successor(IrBlock *block);
// Turns the conditional that `block` starts into selects or logic, if it is small and has no effects.
bool ir_flatten_branch(IrBlock *block);
// Sends edges past blocks that would only pass them on.
bool ir_thread_jumps(IrFunction *function);

// ---- The passes of ir_optimize

// Reuses what an earlier store or load at the same address had, if nothing between can have changed it.
bool ir_forward_loads(IrFunction *function);
// Decides comparisons by intervals, which removes checks, and picks cheaper operations where signs or sizes allow.
bool ir_apply_intervals(IrFunction *function);
// Moves pure values out of the loops that do not change them.
bool ir_hoist_invariants(IrFunction *function);
// Hoists only from the starts of headers, where no condition bounds a value. Loops to a computed limit then count.
bool ir_hoist_limits(IrFunction *function);
// Removes loops that have no effect and no result.
bool ir_remove_dead_loops(IrFunction *function);

typedef enum IrUnrolling {
    IR_UNROLL_TO_FOLD, // short loops in full, where that makes indices of allocs, or checks, constant
    IR_UNROLL_LOADS,   // also those that load, so that neighbouring loads can be shared and joined
    // As the first; also copies the first iteration out of loops that repeat a load or a division, which other passes
    // then drop from the rest.
    IR_UNROLL_AND_PEEL,
} IrUnrolling;

// Takes the values that it adds from `budget`.
bool ir_unroll_loops(IrFunction *function, IrUnrolling mode, uint32_t *budget);
// Takes checks out of loops, behind a test that falls back on a checked copy.
bool ir_version_loops(IrFunction *function, uint32_t *budget);

// Forwards loads and applies intervals until neither finds more.
void ir_settle(IrFunction *function);
// As ir_optimize, with short loops that load unrolled, and no loop versioned.
void ir_optimize_for_sharing(IrFunction *function);

// Whether a value stays even if nothing uses it.
static inline bool ir_has_effect(const IrValue *value) {
    return ir_has_property(value, IR_WRITES | IR_THROWS | IR_ENDS_BLOCK);
}

// Whether a value is harmless where it was not meant to run.
bool ir_can_speculate(const IrValue *value);

static inline IrValue *ir_phi_operand_from(const IrValue *phi, const IrBlock *predecessor) {
    return ir_operand(phi, ir_predecessor_index(phi->block, predecessor));
}

static inline bool ir_has_successor(const IrBlock *block, const IrBlock *successor) {
    for (uint32_t side = 0; side < block->successor_count; side++)
        if (block->successors[side] == successor) return true;
    return false;
}
