#include "ir/analysis/dominators.h"

#include "ir/analysis/graph.h"

IrBlockList ir_order_blocks(const IrFunction *function, Arena *arena) {
    IrBlock **order = ARENA_ARRAY(arena, IrBlock *, function->block_count);
    IrBlock **path = ARENA_ARRAY(arena, IrBlock *, function->block_count);
    bool *seen = ARENA_ARRAY(arena, bool, function->block_count);
    uint32_t start = function->block_count;
    uint32_t depth = 0;
    if (function->entry) {
        path[depth++] = function->entry;
        seen[function->entry->id] = true;
    }
    while (depth) {
        IrBlock *block = path[depth - 1];
        uint32_t side = block->successor_count;
        while (side && seen[block->successors[side - 1]->id]) side--;
        if (side) {
            path[depth++] = block->successors[side - 1];
            seen[block->successors[side - 1]->id] = true;
        } else {
            order[--start] = block;
            depth--;
        }
    }
    uint32_t count = function->block_count - start;
    return (IrBlockList){order + start, count, count};
}

static void link_tree(IrDominators *dominators, Arena *arena) {
    IrGraph graph = ir_create_graph(arena, dominators->count);
    IrDominatorNode *nodes = dominators->nodes;
    for (uint32_t position = 0; position < dominators->count; position++) {
        const IrBlock *block = dominators->order[position];
        for (uint32_t side = 0; side < block->successor_count; side++)
            ir_add_graph_edge(&graph, position, nodes[block->successors[side]->id].position);
    }
    const uint32_t *parents = ir_find_graph_dominators(&graph);
    for (uint32_t position = dominators->count - 1; position > 0; position--) {
        IrBlock *block = dominators->order[position];
        IrDominatorNode *node = &nodes[block->id];
        node->parent = dominators->order[parents[position]];
        IrDominatorNode *parent = &nodes[node->parent->id];
        node->next_sibling = parent->first_child;
        parent->first_child = block;
        parent->leave += node->leave; // the subtree's size, until number_tree
    }
}

static void number_tree(IrDominators *dominators) {
    IrDominatorNode *nodes = dominators->nodes;
    nodes[dominators->order[0]->id].enter = 1;
    for (uint32_t position = 0; position < dominators->count; position++) {
        IrDominatorNode *node = &nodes[dominators->order[position]->id];
        dominators->preorder[node->enter - 1] = dominators->order[position];
        node->leave += node->enter;
        uint32_t next = node->enter + 1;
        for (const IrBlock *child = node->first_child; child; child = nodes[child->id].next_sibling) {
            nodes[child->id].enter = next;
            nodes[child->id].depth = node->depth + 1;
            next += nodes[child->id].leave;
        }
    }
}

IrDominators ir_find_dominators(const IrFunction *function, Arena *arena) {
    IrBlockList order = ir_order_blocks(function, arena);
    IrDominators dominators = {.order = order.items,
                               .preorder = ARENA_ARRAY(arena, IrBlock *, order.count),
                               .count = order.count,
                               .nodes = ARENA_ARRAY(arena, IrDominatorNode, function->block_count)};
    if (!order.count) return dominators;
    for (uint32_t position = 0; position < order.count; position++)
        dominators.nodes[order.items[position]->id] = (IrDominatorNode){.position = position, .leave = 1};
    Arena scratch = {0};
    link_tree(&dominators, &scratch);
    arena_free(&scratch);
    number_tree(&dominators);
    return dominators;
}

IrBlock *ir_common_dominator(const IrDominators *dominators, IrBlock *a, IrBlock *b) {
    if (!a || !b) return a ? a : b;
    if (dominators->nodes[a->id].depth > dominators->nodes[b->id].depth) return ir_common_dominator(dominators, b, a);
    while (!ir_dominates(dominators, a, b)) a = dominators->nodes[a->id].parent;
    return a;
}
