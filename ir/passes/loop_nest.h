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

// Leads the edges from `sources` to the header through one new block.
void ir_funnel_edges(IrBlock *header, IrBlockList sources);

static inline IrBlock *ir_preheader(const IrLoop *loop) {
    return loop->header->predecessors.items[loop->header->predecessors.items[0] == loop->latches.items[0]];
}

// Lists a loop's values, definitions first. Returns false if there are more than `limit`, or if one may not be copied.
bool ir_list_copyable_values(const IrLoop *loop, uint32_t limit, IrValueList *values, Arena *arena);

// At most one of these is set.
typedef struct IrLoopCopies {
    uint32_t peeled; // how many first iterations are copied to before the loop
    IrValue *test;   // where this is false, a copy of the whole loop runs in its place
} IrLoopCopies;

// `copies` is by loop index. No loop that is copied is inside another.
void ir_copy_loops(const IrLoopNest *nest, const IrLoopCopies *copies, Arena *scratch);
