// The reverse post-order and the dominator tree of a function. Any change to the control flow makes them stale.
#pragma once

#include "ir/ir.h"

// Unreachable blocks have a zeroed node.
typedef struct IrDominatorNode {
    IrBlock *parent;                     // the immediate dominator; NULL for the entry
    IrBlock *first_child, *next_sibling; // children come in reverse post-order
    uint32_t position;                   // in the reverse post-order
    uint32_t depth;                      // 0 for the entry
    uint32_t enter, leave;               // the subtree's range in the pre-order, counted from 1; `leave` is past it
} IrDominatorNode;

typedef struct IrDominators {
    IrBlock **order;        // the reachable blocks in reverse post-order
    IrBlock **preorder;     // the same in a pre-order of the tree, which also has the source of a forward edge first
    uint32_t count;         // of reachable blocks
    IrDominatorNode *nodes; // by block id
} IrDominators;

typedef VEC(IrBlock *) IrBlockList;

// The reachable blocks in reverse post-order; a first successor comes before a second where both orders are valid.
IrBlockList ir_order_blocks(const IrFunction *function, Arena *arena);
IrDominators ir_find_dominators(const IrFunction *function, Arena *arena);

static inline bool ir_is_reachable(const IrDominators *dominators, const IrBlock *block) {
    return dominators->nodes[block->id].enter != 0;
}

// A reachable block dominates itself. False if either is unreachable.
static inline bool ir_dominates(const IrDominators *dominators, const IrBlock *above, const IrBlock *below) {
    const IrDominatorNode *node = &dominators->nodes[above->id];
    uint32_t enter = dominators->nodes[below->id].enter;
    return node->enter <= enter && enter < node->leave;
}

// The deepest block that dominates both, which must be reachable. If one is NULL, the other.
IrBlock *ir_common_dominator(const IrDominators *dominators, IrBlock *a, IrBlock *b);
