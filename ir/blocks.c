// Blocks and the edges between them.
#include "ir/ir.h"

#include <assert.h>

static void unlink_block(IrBlock *block) {
    IrFunction *function = block->function;
    *(block->previous ? &block->previous->next : &function->entry) = block->next;
    *(block->next ? &block->next->previous : &function->last) = block->previous;
}

static void link_block(IrBlock *block, IrBlock *previous) {
    IrFunction *function = block->function;
    block->previous = previous;
    block->next = previous ? previous->next : function->entry;
    *(previous ? &previous->next : &function->entry) = block;
    *(block->next ? &block->next->previous : &function->last) = block;
}

// Blocks lie side by side, apart from the values, since many passes walk only the graph.
IrBlock *ir_add_block(IrFunction *function) {
    if (!function->spare_block_count) {
        function->spare_block_count = 1 + function->block_count / 4;
        function->spare_blocks = ARENA_ARRAY(function->arena, IrBlock, function->spare_block_count);
    }
    function->spare_block_count--;
    IrBlock *block = function->spare_blocks++;
    block->id = function->block_count++;
    block->function = function;
    link_block(block, function->last);
    return block;
}

void ir_move_block_after(IrBlock *block, IrBlock *previous) {
    if (block == previous) return;
    unlink_block(block);
    link_block(block, previous);
}

static uint32_t successor_index(const IrBlock *block, const IrBlock *successor) {
    uint32_t index = block->successors[0] == successor ? 0 : 1;
    assert(index < block->successor_count && block->successors[index] == successor);
    return index;
}

uint32_t ir_predecessor_index(const IrBlock *block, const IrBlock *predecessor) {
    uint32_t index = predecessor->edge_hints[predecessor->successors[0] == block ? 0 : 1];
    if (index < block->predecessors.count && block->predecessors.items[index] == predecessor) return index;
    for (index = 0; index < block->predecessors.count; index++)
        if (block->predecessors.items[index] == predecessor) break;
    assert(index < block->predecessors.count);
    return index;
}

static void attach(IrBlock *from, uint32_t side, IrBlock *to) {
    from->successors[side] = to;
    from->edge_hints[side] = to->predecessors.count;
    VEC_PUSH(to->function->arena, to->predecessors, from);
}

// Takes `from` out of the predecessors and phis of `to`.
static void detach(const IrBlock *from, IrBlock *to) {
    uint32_t index = ir_predecessor_index(to, from);
    IrBlock *moved = VEC_POP(to->predecessors);
    to->predecessors.items[index] = moved;
    moved->edge_hints[moved->successors[0] == to ? 0 : 1] = index;
    IR_EACH_PHI (phi, to) {
        assert(phi->operand_count == to->predecessors.count + 1);
        phi->operands[index] = phi->operands[--phi->operand_count];
    }
}

void ir_add_edge(IrBlock *from, IrBlock *to) {
    assert(from->successor_count < 2);
    attach(from, from->successor_count++, to);
}

void ir_swap_successors(IrBlock *block) {
    IrBlock *first = block->successors[0];
    uint32_t hint = block->edge_hints[0];
    block->successors[0] = block->successors[1];
    block->edge_hints[0] = block->edge_hints[1];
    block->successors[1] = first;
    block->edge_hints[1] = hint;
}

void ir_remove_edge(IrBlock *from, IrBlock *to) {
    detach(from, to);
    if (from->successor_count == 2 && successor_index(from, to) == 0) ir_swap_successors(from);
    from->successors[--from->successor_count] = NULL;
    if (from->last && from->last->op == IR_BRANCH) {
        from->last->op = IR_JUMP;
        from->last->operand_count = 0;
    }
}

void ir_redirect_edge(IrBlock *from, IrBlock *to, IrBlock *target) {
    detach(from, to);
    attach(from, successor_index(from, to), target);
}

IrBlock *ir_split_edge(IrBlock *from, IrBlock *to) {
    IrBlock *middle = ir_add_block(from->function);
    ir_move_block_after(middle, from);
    uint32_t index = ir_predecessor_index(to, from);
    to->predecessors.items[index] = middle;
    middle->successors[middle->successor_count++] = to;
    middle->edge_hints[0] = index;
    attach(from, successor_index(from, to), middle);
    IrValue *jump = ir_create_value(from->function, IR_JUMP, IR_VOID, 0, NULL, 0);
    jump->location = from->last ? from->last->location : NULL;
    ir_place_value(jump, middle, NULL);
    return middle;
}

void ir_move_successors(IrBlock *from, IrBlock *block) {
    assert(block->successor_count == 0);
    for (uint32_t side = 0; side < from->successor_count; side++) {
        IrBlock *successor = from->successors[side];
        uint32_t index = ir_predecessor_index(successor, from);
        successor->predecessors.items[index] = block;
        block->successors[side] = successor;
        block->edge_hints[side] = index;
    }
    block->successor_count = from->successor_count;
    from->successor_count = 0;
    from->successors[0] = from->successors[1] = NULL;
}

void ir_move_predecessors(IrBlock *from, IrBlock *block) {
    assert(block->predecessors.count == 0);
    VEC_EACH (predecessor, from->predecessors) attach(*predecessor, successor_index(*predecessor, from), block);
    from->predecessors.count = 0;
    if (from->function->entry == from) ir_move_block_after(block, NULL);
}

IrBlock *ir_split_block(IrValue *first) {
    IrBlock *head = first->block;
    IrBlock *tail = ir_add_block(head->function);
    ir_move_block_after(tail, head);
    for (IrValue *value = first, *next = NULL; value; value = next) {
        next = value->next;
        ir_place_value(value, tail, NULL);
    }
    ir_move_successors(head, tail);
    return tail;
}

void ir_remove_terminator(IrBlock *block) {
    if (block->last && ir_has_property(block->last, IR_ENDS_BLOCK)) ir_remove_value(block->last);
    while (block->successor_count) ir_remove_edge(block, block->successors[block->successor_count - 1]);
}

void ir_remove_block(IrBlock *block) {
    if (block->removed) return;
    ir_remove_terminator(block);
    while (block->last) ir_remove_value(block->last);
    unlink_block(block);
    block->removed = true;
}

const IrValue *ir_find_value(const IrFunction *function, IrOp op) {
    IR_EACH_BLOCK (block, function) {
        IR_EACH_VALUE (value, block) {
            if (value->op == op) return value;
        }
    }
    return NULL;
}
