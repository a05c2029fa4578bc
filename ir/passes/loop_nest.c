#include "ir/passes/loop_nest.h"

#include "ir/passes/steps.h"

void ir_funnel_edges(IrBlock *header, IrBlockList sources) {
    IrBlock *join = ir_split_edge(sources.items[0], header);
    if (sources.count == 1) return;
    IR_EACH_PHI (phi, header) {
        IrValue *merged = ir_add_phi(join, phi->type);
        for (uint32_t i = 0; i < sources.count; i++)
            ir_add_phi_operand(merged, ir_phi_operand_from(phi, i ? sources.items[i] : join));
        phi->operands[ir_predecessor_index(header, join)] = merged;
    }
    for (uint32_t i = 1; i < sources.count; i++) ir_redirect_edge(sources.items[i], header, join);
}

static void find_nest(IrLoopNest *nest, Arena *arena) {
    nest->dominators = ir_find_dominators(nest->function, arena);
    nest->loops = ir_find_loops(nest->function, &nest->dominators, arena);
}

IrLoopNest ir_prepare_loops(IrFunction *function, Arena *arena) {
    IrLoopNest nest = {.function = function};
    ir_remove_unreachable_blocks(function);
    find_nest(&nest, arena);
    uint32_t block_count = function->block_count;
    for (uint32_t index = 0; index < nest.loops.count; index++) {
        const IrLoop *loop = nest.loops.items[index];
        IrBlockList entries = {0};
        VEC_EACH (source, loop->header->predecessors)
            if (!ir_loop_contains(&nest.loops, loop, *source)) VEC_PUSH(arena, entries, *source);
        if (entries.count > 1 || (entries.count && entries.items[0]->last->op != IR_JUMP))
            ir_funnel_edges(loop->header, entries);
        if (loop->latches.count > 1) ir_funnel_edges(loop->header, loop->latches);
    }
    if (function->block_count != block_count) find_nest(&nest, arena);
    return nest;
}
