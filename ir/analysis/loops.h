// The forest of natural loops. A cycle with several entries is not a loop here; it only sets `irreducible`.
#pragma once

#include "ir/analysis/dominators.h"

typedef struct IrLoop {
    IrBlock *header;
    struct IrLoop *parent; // NULL for an outermost loop
    uint32_t index;        // in the forest's list
    uint32_t end;          // the loops inside it have the indices after its own and below this
    uint32_t depth;        // 1 for an outermost loop
    IrBlockList latches;   // the blocks that jump back to the header
    IrBlock **blocks;      // those of inner loops too; the header is first, and dominators precede what they dominate
    uint32_t block_count;
} IrLoop;

typedef struct IrLoops {
    IrLoop **items; // in a pre-order of the forest, so outer loops come first
    uint32_t count;
    IrLoop **innermost; // by block id; NULL outside all loops
    bool irreducible;
} IrLoops;

IrLoops ir_find_loops(const IrFunction *function, const IrDominators *dominators, Arena *arena);

// `block` must have existed when the loops were found. NULL, the block of a floating value, is in no loop.
static inline bool ir_loop_contains(const IrLoops *loops, const IrLoop *loop, const IrBlock *block) {
    const IrLoop *inner = block ? loops->innermost[block->id] : NULL;
    return inner && loop->index <= inner->index && inner->index < loop->end;
}
