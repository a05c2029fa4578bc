// Loops in the form that the loop passes need, and the copying of their iterations.
#pragma once

#include "ir/analysis/loops.h"

typedef struct IrLoopNest {
    IrFunction *function;
    IrDominators dominators;
    IrLoops loops;
} IrLoopNest;

// Gives each loop one latch, and one entry from a block that ends in a jump: its preheader. ir_simplify_control takes
// away the blocks that were not needed.
IrLoopNest ir_prepare_loops(IrFunction *function, Arena *arena);

static inline IrBlock *ir_preheader(const IrLoop *loop) {
    return loop->header->predecessors.items[loop->header->predecessors.items[0] == loop->latches.items[0]];
}

// Copies the first iterations out of loops, as many as `counts` says by loop index. No such loop is inside another.
void ir_peel_loops(const IrLoopNest *nest, const uint32_t *counts, Arena *scratch);
