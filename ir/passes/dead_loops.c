// Skips each loop that does nothing, yields nothing and can be left in only one way. Kernels are promised to end, so
// the loop is taken to end too.
#include "ir/passes/loop_nest.h"
#include "ir/passes/steps.h"

typedef struct Usage {
    bool is_needed;
    IrBlock *from, *to; // an edge that leaves the loop
} Usage;

static void note_use(const IrLoops *loops, Usage *usages, const IrValue *value, const IrBlock *user) {
    const IrLoop *loop = value->block ? loops->innermost[value->block->id] : NULL;
    for (; loop && !ir_loop_contains(loops, loop, user); loop = loop->parent) usages[loop->index].is_needed = true;
}

static void note_exit(const IrLoops *loops, Usage *usages, IrBlock *from, IrBlock *to) {
    const IrLoop *loop = loops->innermost[from->id];
    for (; loop && !ir_loop_contains(loops, loop, to); loop = loop->parent) {
        Usage *usage = &usages[loop->index];
        if (usage->to && (usage->to != to || to->first->op == IR_PHI)) usage->is_needed = true;
        usage->from = from;
        usage->to = to;
    }
}

static void survey_block(const IrLoops *loops, Usage *usages, IrBlock *block) {
    bool has_effect = false;
    IR_EACH_VALUE (value, block) {
        has_effect |= ir_has_property(value, IR_WRITES | IR_THROWS);
        for (uint32_t i = 0; i < value->operand_count; i++) note_use(loops, usages, ir_operand(value, i), block);
    }
    for (const IrLoop *loop = loops->innermost[block->id]; loop && has_effect; loop = loop->parent)
        usages[loop->index].is_needed = true;
    for (uint32_t side = 0; side < block->successor_count; side++)
        note_exit(loops, usages, block, block->successors[side]);
}

bool ir_remove_dead_loops(IrFunction *function) {
    Arena scratch = {0};
    IrLoopNest nest = ir_prepare_loops(function, &scratch);
    Usage *usages = ARENA_ARRAY(&scratch, Usage, nest.loops.count);
    for (uint32_t position = 0; nest.loops.count && position < nest.dominators.count; position++)
        survey_block(&nest.loops, usages, nest.dominators.order[position]);
    bool changed = false;
    for (uint32_t index = 0; index < nest.loops.count; index++) {
        const IrLoop *loop = nest.loops.items[index];
        const Usage *usage = &usages[index];
        if (usage->is_needed || !usage->to) continue;
        IR_EACH_PHI (phi, usage->to) ir_add_phi_operand(phi, ir_phi_operand_from(phi, usage->from));
        ir_redirect_edge(ir_preheader(loop), loop->header, usage->to);
        index = loop->end - 1;
        changed = true;
    }
    if (changed) ir_remove_unreachable_blocks(function);
    arena_free(&scratch);
    return changed;
}
