// Slots let a pass change the control flow without minding SSA form. A slot is an alloc that holds one value of
// any type, bools included, until ir_promote_memory turns it into values again.
#pragma once

#include "ir/builder.h"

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
// Passes each value through a slot to the uses that it no longer dominates. The function must have no phis.
void ir_demote_stranded_values(IrFunction *function);
// Starts each slot from this value id on as late as possible, so that loops around its uses do not carry it.
void ir_narrow_slots(IrFunction *function, uint32_t first_id);
// Turns slots into values and tidies up, leaving the control flow alone.
void ir_promote_slots(IrFunction *function);
