// Slots let a pass change the control flow without minding SSA form. A slot is an alloc that holds one value of
// any type, bools included, until ir_promote_memory turns it into values again.
#pragma once

#include "ir/fold/build.h"

typedef struct IrSlot {
    IrValue *alloc;
    IrType type;
} IrSlot;

// It starts as zero.
IrSlot ir_add_slot(IrFunction *function, IrType type);
IrValue *ir_read_slot(IrBuilder *builder, IrSlot slot);
void ir_write_slot(IrBuilder *builder, IrSlot slot, IrValue *value);

// Replaces each phi by a slot.
void ir_demote_phis(IrFunction *function);
// Likewise, with the same few slots for all blocks.
void ir_demote_phis_to_shared_slots(IrFunction *function);
// Makes a use read its operand, which is no phi, from that value's slot. A zeroed slot is added first.
void ir_pass_through_slot(IrSlot *slot, IrValue *user, uint32_t index);
// Passes each value through a slot to the uses that it no longer dominates. The function must have no phis.
void ir_demote_stranded_values(IrFunction *function);
// In a structured function, keeps loops from carrying the slots from this value id on, by clearing them in the header
// of each loop that writes them. Those that a loop reads in the block after its header stood for its phis, and are
// spared.
void ir_reset_slots_in_loops(IrFunction *function, uint32_t first_id);
// Turns slots into values and tidies up, leaving the control flow alone.
void ir_promote_slots(IrFunction *function);
