// Adds operations that are simplified as they are added, so the result may be a constant or an older value.
#pragma once

#include "ir/builder.h"

// Adds any operation, or what it simplifies to.
IrValue *ir_emit_folded(IrBuilder *builder, IrOp op, IrType type, uint64_t imm, IrValue *const *operands,
                        uint32_t count);
// Adds what `model` does, with other operands, or what that simplifies to. Not for phis and terminators.
IrValue *ir_emit_like(IrBuilder *builder, const IrValue *model, IrValue *const *operands);

// The result's type follows from the operation and its operands.
IrValue *ir_emit_unary(IrBuilder *builder, IrOp op, IrValue *a);
IrValue *ir_emit_binary(IrBuilder *builder, IrOp op, IrValue *a, IrValue *b);
IrValue *ir_emit_ternary(IrBuilder *builder, IrOp op, IrValue *a, IrValue *b, IrValue *c);
// The second operand is a constant of the type that the operation wants there.
IrValue *ir_emit_immediate(IrBuilder *builder, IrOp op, IrValue *a, int64_t b);
// Returns `a` if it has the type already.
IrValue *ir_emit_convert(IrBuilder *builder, IrOp op, IrType type, IrValue *a);
// Between any two types. Keeps the low bits, and adds zeros above them.
IrValue *ir_convert_bits(IrBuilder *builder, IrValue *value, IrType type);

IrValue *ir_emit_load(IrBuilder *builder, IrType type, IrValue *address, uint32_t size);
// What an atomic leaves in a location that held `old`.
IrValue *ir_emit_atomic_result(IrBuilder *builder, const IrValue *atomic, IrValue *old);
void ir_emit_check(IrBuilder *builder, IrValue *holds, uint32_t fault);
// The number of a work item in a group of this size, by axis.
IrValue *ir_emit_local_index(IrBuilder *builder, const uint32_t group_size[3]);
