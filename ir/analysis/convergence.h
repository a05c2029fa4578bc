// Which branches decide whether a block runs, leaving aside the ways that can only end in a throw.
#pragma once

#include "ir/analysis/dominators.h"
#include "ir/analysis/graph.h"

// The arrays are by block id.
typedef struct IrConvergence {
    IrBlockList order;      // reverse post-order
    bool *is_live;          // a return or a barrier lies in it or ahead of it
    bool *precedes_barrier; // a barrier does
    bool *decides_barrier;  // its branch decides whether a barrier runs, or how often
    IrBlock **joins;        // the first block after it that all live ways pass; NULL if there is none
    IrGraph decisions;      // an edge from each branch to the blocks that it directly decides on
} IrConvergence;

IrConvergence ir_find_convergence(IrFunction *function, Arena *arena);
