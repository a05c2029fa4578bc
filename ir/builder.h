// Adds values to a function. Operations without effects are simplified as they are added, so the result may be a
// constant or an older value.
#pragma once

#include "ir/ir.h"

typedef struct IrBuilder {
    IrFunction *function;
    IrBlock *block;
    IrValue *before; // NULL to add at the end of the block
    const IrLocation *location;
    uint32_t depth; // of simplifications under way
} IrBuilder;

IrBuilder ir_build_at_end(IrBlock *block);
// Also takes the value's location.
IrBuilder ir_build_before(IrValue *value);

// Adds exactly this, without simplifying.
IrValue *ir_emit(IrBuilder *builder, IrOp op, IrType type, uint64_t imm, IrValue *const *operands, uint32_t count);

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

IrValue *ir_emit_alloc(IrBuilder *builder, IrValue *size, uint32_t tag);
IrValue *ir_emit_load(IrBuilder *builder, IrType type, IrValue *address, uint32_t size);
void ir_emit_store(IrBuilder *builder, IrValue *address, IrValue *value, uint32_t size);
// What an atomic leaves in a location that held `old`.
IrValue *ir_emit_atomic_result(IrBuilder *builder, const IrValue *atomic, IrValue *old);
void ir_emit_check(IrBuilder *builder, IrValue *holds, uint32_t fault);
IrValue *ir_emit_exception(IrBuilder *builder, uint32_t fault);
IrValue *ir_emit_call(IrBuilder *builder, IrFunction *callee, IrValue *const *arguments);

// Terminators add the block to the end of their successors' predecessors; phis there are the caller's to extend.
void ir_emit_jump(IrBuilder *builder, IrBlock *target);
// A jump if the targets are the same. A constant condition is left to ir_simplify_control.
void ir_emit_branch(IrBuilder *builder, IrValue *condition, IrBlock *if_true, IrBlock *if_false);
IrValue *ir_emit_invoke(IrBuilder *builder, IrFunction *callee, IrValue *const *arguments, IrBlock *returned,
                        IrBlock *threw);
// `result` is NULL in a void function.
void ir_emit_return(IrBuilder *builder, IrValue *result);
void ir_emit_throw(IrBuilder *builder, IrValue *exception);
