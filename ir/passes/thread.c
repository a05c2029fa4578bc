// Jump threading. A short block whose values nothing else uses is bypassed by each predecessor for which it is clear
// where the block would go. Loop headers stay, so that no loop gains an entry.
#include "ir/passes/steps.h"

enum { LONGEST_BLOCK = 8 };

typedef struct Threader {
    IrFunction *function;
    Arena scratch;
    bool *is_header;      // by block id
    bool *is_needed;      // by block id: it has a value that is used beyond it, other than by its successors' phis
    uint32_t block_count; // before any were added
    IrValue **copies;     // by value id: what a value of the bypassed block is for one predecessor
} Threader;

static void survey(Threader *threader, IrBlockList order) {
    bool *seen = ARENA_ARRAY(&threader->scratch, bool, threader->function->block_count);
    VEC_EACH (item, order) {
        const IrBlock *block = *item;
        VEC_EACH (predecessor, block->predecessors) threader->is_header[block->id] |= !seen[(*predecessor)->id];
        seen[block->id] = true;
        for (const IrValue *value = block->first; value; value = value->next) {
            for (uint32_t i = 0; i < value->operand_count; i++) {
                const IrBlock *home = ir_operand(value, i)->block;
                if (home && home != (value->op == IR_PHI ? block->predecessors.items[i] : block))
                    threader->is_needed[home->id] = true;
            }
        }
    }
}

static IrValue *translate(const Threader *threader, const IrBlock *block, IrValue *value) {
    return value->block == block ? threader->copies[value->id] : value;
}

static bool is_telling(const IrValue *value) {
    return value->op == IR_CONST || value->op == IR_EXCEPTION || value->op == IR_ALLOC;
}

// Notes what the block's phis are on this edge. Returns whether that might decide something.
static bool translate_phis(Threader *threader, const IrBlock *block, const IrBlock *from) {
    bool has_news = false;
    IR_EACH_PHI (phi, block) has_news |= is_telling(threader->copies[phi->id] = ir_phi_operand_from(phi, from));
    return has_news;
}

// Repeats the block's other values in `trial`, which is no part of the function.
static void translate_values(Threader *threader, const IrBlock *block, IrBlock *trial) {
    IrBuilder builder = ir_build_at_end(trial);
    for (const IrValue *value = ir_first_after_phis(block); value != block->last; value = value->next) {
        IrValue *operands[3] = {0};
        for (uint32_t i = 0; i < value->operand_count; i++)
            operands[i] = translate(threader, block, ir_operand(value, i));
        builder.location = value->location;
        threader->copies[value->id] = ir_emit_like(&builder, value, operands);
    }
}

static bool uses_trial(const Threader *threader, const IrBlock *block, const IrBlock *target, const IrBlock *trial) {
    IR_EACH_PHI (phi, target)
        if (translate(threader, block, ir_phi_operand_from(phi, block))->block == trial) return true;
    return false;
}

static bool bypass(Threader *threader, IrBlock *block, IrBlock *from) {
    bool has_news = translate_phis(threader, block, from);
    IrBlock trial = {.function = threader->function};
    IrBlock *target = block->successors[0];
    if (block->last->op == IR_BRANCH) {
        if (!has_news) return false;
        translate_values(threader, block, &trial);
        const IrValue *condition = translate(threader, block, ir_operand(block->last, 0));
        if (condition->op != IR_CONST) return false;
        target = block->successors[!condition->imm];
    }
    bool needs_block =
        from->last->op == IR_INVOKE || ir_has_successor(from, target) || uses_trial(threader, block, target, &trial);
    if (needs_block && block->last->op == IR_JUMP) return false;
    if (needs_block) {
        if (from->id < threader->block_count) threader->is_needed[from->id] = true;
        from = ir_split_edge(from, block);
        while (trial.first) ir_place_value(trial.first, from, from->last);
    }
    IR_EACH_PHI (phi, target) ir_add_phi_operand(phi, translate(threader, block, ir_phi_operand_from(phi, block)));
    ir_redirect_edge(from, block, target);
    return true;
}

static bool can_bypass(const Threader *threader, const IrBlock *block) {
    if (threader->is_header[block->id] || threader->is_needed[block->id]) return false;
    const IrValue *value = ir_first_after_phis(block);
    // One way into a loop, and one way round it, serve later passes better than a saved jump.
    if (block->last->op == IR_JUMP) {
        const IrBlock *target = block->successors[0];
        bool is_join = block->predecessors.count > 1;
        bool is_old = target->id < threader->block_count;
        return value == block->last && is_old && !(is_join && threader->is_header[target->id]);
    }
    for (uint32_t length = 0; value != block->last; value = value->next)
        if (!ir_has_property(value, IR_PURE) || value->callee || ++length > LONGEST_BLOCK) return false;
    return block->last->op == IR_BRANCH;
}

bool ir_thread_jumps(IrFunction *function) {
    Threader threader = {.function = function, .block_count = function->block_count};
    IrBlockList order = ir_order_blocks(function, &threader.scratch);
    threader.is_header = ARENA_ARRAY(&threader.scratch, bool, function->block_count);
    threader.is_needed = ARENA_ARRAY(&threader.scratch, bool, function->block_count);
    threader.copies = ARENA_ARRAY(&threader.scratch, IrValue *, function->value_count);
    survey(&threader, order);
    bool changed = false;
    while (order.count > 1) {
        IrBlock *block = VEC_POP(order);
        if (!can_bypass(&threader, block)) continue;
        for (uint32_t i = block->predecessors.count; i-- > 0;)
            changed |= bypass(&threader, block, block->predecessors.items[i]);
        if (!block->predecessors.count) ir_remove_block(block);
    }
    arena_free(&threader.scratch);
    return changed;
}
