#include "ir/lower/slots.h"

#include "ir/analysis/dominators.h"
#include "ir/passes.h"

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

// A predecessor writes the slot even if it then goes elsewhere. That is harmless, as only the phi's block reads it.
void ir_demote_phis(IrFunction *function) {
    IR_EACH_BLOCK (block, function) {
        IR_EACH_PHI (phi, block) {
            IrSlot slot = ir_add_slot(function, phi->type);
            for (uint32_t index = 0; index < phi->operand_count; index++) {
                IrBuilder source = ir_build_before(block->predecessors.items[index]->last);
                ir_write_slot(&source, slot, ir_operand(phi, index));
            }
            IrBuilder builder = ir_build_before(phi);
            ir_replace_value(phi, ir_read_slot(&builder, slot));
        }
    }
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
                IrSlot *slot = &slots[operand->id];
                if (!slot->alloc) {
                    *slot = ir_add_slot(function, operand->type);
                    IrBuilder definition = ir_build_before(operand->next);
                    ir_write_slot(&definition, *slot, operand);
                }
                IrBuilder use = ir_build_before(user);
                user->operands[index] = ir_read_slot(&use, *slot);
            }
        }
    }
    arena_free(&scratch);
}

void ir_narrow_slots(IrFunction *function, uint32_t first_id) {
    Arena scratch = {0};
    IrDominators dominators = ir_find_dominators(function, &scratch);
    IrBlock **homes = ARENA_ARRAY(&scratch, IrBlock *, function->value_count);
    IR_EACH_BLOCK (block, function) {
        IR_EACH_VALUE (access, block) {
            if (access->op != IR_LOAD && access->op != IR_STORE) continue;
            IrBlock **home = &homes[ir_operand(access, 0)->id];
            *home = ir_common_dominator(&dominators, *home, block);
        }
    }
    IR_EACH_VALUE (alloc, function->entry) {
        IrBlock *home = alloc->op == IR_ALLOC && alloc->id >= first_id ? homes[alloc->id] : NULL;
        if (home && home != function->entry) ir_place_value(alloc, home, home->first);
    }
    arena_free(&scratch);
}

void ir_promote_slots(IrFunction *function) {
    ir_promote_memory(function);
    ir_fold_values(function);
    ir_remove_dead_values(function);
}
