// The arithmetic of the IR, shared by constant folding and the interpreter. Values are bits, zero-extended.
#pragma once

#include "ir/ir.h"

// Computes a pure or partial operation whose result has `type` and whose first operand has `operand_type`. Returns
// false if the result is undefined, or if the operation needs more than its operands. The device's own instructions are
// computed as accurately as the host can.
bool ir_evaluate(IrOp op, IrType type, IrType operand_type, const uint64_t operands[3], uint64_t *result);
// The binary operation of an atomic that is no load or exchange.
IrOp ir_atomic_operation(IrAtomic kind);
// What an atomic operation on an i32 or i64 leaves in memory.
uint64_t ir_evaluate_atomic(IrAtomic kind, IrType type, uint64_t old, uint64_t operand, uint64_t comparand);

// The bits that a type has.
static inline uint64_t ir_type_mask(IrType type) {
    if (type == IR_BOOL) return 1;
    return type == IR_I32 || type == IR_F32 ? UINT32_MAX : UINT64_MAX;
}

static inline int64_t ir_extend_sign(IrType type, uint64_t bits) {
    return type == IR_I32 ? (int32_t)(uint32_t)bits : (int64_t)bits;
}

double ir_bits_to_float(IrType type, uint64_t bits);
uint64_t ir_float_to_bits(IrType type, double number);
