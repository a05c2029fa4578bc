#include "ir/passes/slots.h"

#include "ir/analysis/loops.h"
#include "ir/passes/steps.h"

IrSlot ir_add_slot(IrFunction *function, IrType type) {
    IrBuilder builder = ir_build_at_end(function->entry);
    builder.before = function->entry->first;
    return (IrSlot){ir_emit_alloc(&builder, ir_constant(function, IR_I64, ir_type_size(type)), 0), type};
}

IrValue *ir_read_slot(IrBuilder *builder, IrSlot slot) {
    return ir_emit(builder, IR_LOAD, slot.type, ir_type_size(slot.type), &slot.alloc, 1);
}

void ir_write_slot(IrBuilder *builder, IrSlot slot, IrValue *value) {
    ir_emit(builder, IR_STORE, IR_VOID, ir_type_size(slot.type), (IrValue *[]){slot.alloc, value}, 2);
}

// A predecessor writes the slot even if it then goes elsewhere.
static void demote_phi(IrValue *phi, IrSlot slot) {
    for (uint32_t index = 0; index < phi->operand_count; index++) {
        IrBuilder source = ir_build_before(phi->block->predecessors.items[index]->last);
        ir_write_slot(&source, slot, ir_operand(phi, index));
    }
    IrBuilder builder = ir_build_before(phi);
    ir_replace_value(phi, ir_read_slot(&builder, slot));
}

void ir_demote_phis(IrFunction *function) {
    IR_EACH_BLOCK (block, function) {
        IR_EACH_PHI (phi, block) demote_phi(phi, ir_add_slot(function, phi->type));
    }
}

// Control is on one edge at a time, so a block must write the slots of one successor only.
void ir_demote_phis_to_shared_slots(IrFunction *function) {
    IR_EACH_BLOCK (block, function) {
        if (block->successor_count == 2 && block->successors[0]->first->op == IR_PHI &&
            block->successors[1]->first->op == IR_PHI)
            ir_split_edge(block, block->successors[1]);
    }
    VEC(IrSlot) slots[IR_TYPE_COUNT] = {0};
    IR_EACH_BLOCK (block, function) {
        uint32_t taken[IR_TYPE_COUNT] = {0};
        IR_EACH_PHI (phi, block) {
            if (taken[phi->type] == slots[phi->type].count)
                VEC_PUSH(function->arena, slots[phi->type], ir_add_slot(function, phi->type));
            demote_phi(phi, slots[phi->type].items[taken[phi->type]++]);
        }
    }
}

void ir_pass_through_slot(IrSlot *slot, IrValue *user, uint32_t index) {
    IrValue *operand = ir_operand(user, index);
    if (!slot->alloc) {
        *slot = ir_add_slot(operand->block->function, operand->type);
        IrBuilder definition = ir_build_before(operand->next);
        ir_write_slot(&definition, *slot, operand);
    }
    IrBuilder use = ir_build_before(user);
    user->operands[index] = ir_read_slot(&use, *slot);
}

void ir_demote_stranded_values(IrFunction *function) {
    Arena scratch = {0};
    IrDominators dominators = ir_find_dominators(function, &scratch);
    IrSlot *slots = ARENA_ARRAY(&scratch, IrSlot, function->value_count);
    IR_EACH_BLOCK (block, function) {
        IR_EACH_VALUE (user, block) {
            for (uint32_t index = 0; index < user->operand_count; index++) {
                IrValue *operand = ir_operand(user, index);
                if (!operand->block || ir_dominates(&dominators, operand->block, block)) continue;
                if (operand->is_variable)
                    ir_place_value(operand, function->entry, function->entry->first);
                else
                    ir_pass_through_slot(&slots[operand->id], user, index);
            }
        }
    }
    arena_free(&scratch);
}

// Returns whether this is the first call for the slot and the loop.
static bool claim(Arena *arena, Map *claimed, const IrValue *alloc, const IrLoop *loop) {
    const uint32_t key[] = {alloc->id, loop->index};
    return map_add(arena, claimed, key, sizeof key);
}

void ir_reset_slots_in_loops(IrFunction *function, uint32_t first_id) {
    Arena scratch = {0};
    IrDominators dominators = ir_find_dominators(function, &scratch);
    IrLoops loops = ir_find_loops(function, &dominators, &scratch);
    Map claimed = {0};
    for (uint32_t index = 0; index < loops.count; index++) {
        IR_EACH_VALUE (load, loops.items[index]->header->successors[0]) {
            if (load->op == IR_LOAD) claim(&scratch, &claimed, ir_operand(load, 0), loops.items[index]);
        }
    }
    IR_EACH_BLOCK (block, function) {
        IR_EACH_VALUE (store, block) {
            if (store->op != IR_STORE || ir_operand(store, 0)->id < first_id) continue;
            IrSlot slot = {ir_operand(store, 0), ir_operand(store, 1)->type};
            for (const IrLoop *loop = loops.innermost[block->id]; loop; loop = loop->parent) {
                if (!claim(&scratch, &claimed, slot.alloc, loop)) continue;
                IrBuilder builder = ir_build_before(loop->header->last);
                ir_write_slot(&builder, slot, ir_constant(function, slot.type, 0));
            }
        }
    }
    arena_free(&scratch);
}

void ir_promote_slots(IrFunction *function) {
    ir_promote_allocs(function, false);
    ir_fold_values(function);
    ir_remove_dead_values(function);
}
