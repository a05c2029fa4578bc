// The passes that work on any function. Each returns whether it changed something.
#pragma once

#include "ir/ir.h"

// Replaces a call or invoke by a copy of its callee's body. Under an invoke, what the copy throws goes to the handler.
// Takes time in proportion to the callee.
void ir_inline_call(IrValue *call);
// Turns each alloc that is only loaded and stored at constant offsets into values, also where accesses overlap.
// Removes allocs that are never read.
bool ir_promote_memory(IrFunction *function);
// Folds constants, applies identities and removes trivial phis. Leaves the control flow alone.
bool ir_fold_values(IrFunction *function);
// Removes unreachable blocks and constant branches, joins blocks, turns branches to a bare throw into checks, and turns
// small conditionals into selects.
bool ir_simplify_control(IrFunction *function);
// Reuses a dominating equal value, and drops checks and branches that a dominating one decides.
bool ir_number_values(IrFunction *function);
// Removes values that nothing with an effect needs. Leaves the control flow alone.
bool ir_remove_dead_values(IrFunction *function);

// Runs the five above until they find nothing more. Calls are resolved between runs, so this is not optional.
void ir_simplify(IrFunction *function);
// The optional passes, which -O0 leaves out, for a function without calls.
void ir_optimize(IrFunction *function);
// Separates ways that share blocks, where that would let part of a group seem to skip a barrier. Simplifies too.
void ir_untangle_barriers(IrFunction *function);
