// Adds values to a function, exactly as they are given. fold/build.h has the operations that can be simplified.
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

IrValue *ir_emit(IrBuilder *builder, IrOp op, IrType type, uint64_t imm, IrValue *const *operands, uint32_t count);
IrValue *ir_emit_alloc(IrBuilder *builder, IrValue *size, uint32_t tag);
void ir_emit_store(IrBuilder *builder, IrValue *address, IrValue *value, uint32_t size);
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
