// Structured control flow from any graph, without copying code. Every block of the function must be reachable.
#pragma once

#include "ir/fold/build.h"

// Lavapipe silently ignores conditions and loops that are nested more than 80 deep, routines included.
enum { IR_MAX_LOOP_DEPTH = 20, IR_MAX_IF_DEPTH = 24 };

// Gives each cycle a single entry, and keeps loops within IR_MAX_LOOP_DEPTH levels.
void ir_make_reducible(IrFunction *function);

// Rebuilds a function without throws or invokes in the form that SPIR-V wants:
// - Blocks are listed in the order of the nested constructs, and the last one holds the only return.
// - A loop's header has `merge` and `latch`, and its first successor is the body. Its latch only jumps back.
// - A branch either has a `merge`, or is a break: one of its successors is the merge of the innermost loop.
// - Conditionals nest IR_MAX_IF_DEPTH deep, plus one for each loop around them.
// If `emit_truth` is given, the header of each loop that work items may leave at different times also breaks unless the
// value that it returns holds. So whatever such a loop computes leaves it through a phi.
void ir_structurize(IrFunction *function, IrValue *(*emit_truth)(IrBuilder *builder));
// Returns NULL, or which of SPIR-V's rules for control flow a function in that form breaks.
const char *ir_verify_structure(const IrFunction *function);
