// Local simplification, shared by build.c and the passes. Each function returns a value that equals `value` and is
// simpler, or NULL. What it needs for that it adds through the builder; when it returns NULL it has added nothing.
//
// In the canonical form constants stand on the right and outermost, a subtracted constant is added, and a truth value
// is a bool, under at most one zext.
#pragma once

#include "ir/fold/build.h"

// `value` need not stand in a block. Its operands may be swapped.
IrValue *ir_fold_value(IrBuilder *builder, IrValue *value);

// The parts of ir_fold_value. They see resolved operands, which are not all constants.
IrValue *ir_fold_arithmetic(IrBuilder *builder, const IrValue *value);
IrValue *ir_fold_bitwise(IrBuilder *builder, const IrValue *value);
IrValue *ir_fold_shift(IrBuilder *builder, const IrValue *value);
IrValue *ir_fold_resize(IrBuilder *builder, const IrValue *value);
IrValue *ir_fold_comparison(IrBuilder *builder, const IrValue *value);
IrValue *ir_fold_not(IrBuilder *builder, const IrValue *value);
IrValue *ir_fold_select(IrBuilder *builder, const IrValue *value);
IrValue *ir_fold_float(IrBuilder *builder, const IrValue *value);
IrValue *ir_fold_pointer(IrBuilder *builder, const IrValue *value);
IrValue *ir_fold_pointer_comparison(IrBuilder *builder, IrOp op, IrValue *a, IrValue *b);
IrValue *ir_fold_pointer_difference(IrBuilder *builder, IrValue *a, IrValue *b);

// The bits of an integer or bool that can be 1.
uint64_t ir_possible_bits(const IrValue *value);
// Whether those bits show that an integer is not negative.
bool ir_lacks_sign_bit(const IrValue *value);
// An existing value that agrees with `value` in the `wanted` bits; `value` itself if there is no simpler one.
IrValue *ir_strip_unwanted_bits(IrValue *value, uint64_t wanted);
// The bool that an integer is the zext of, or that a constant 0 or 1 stands for; otherwise NULL.
IrValue *ir_as_bool(IrFunction *function, IrValue *value);

// An address as base + variable + constant, looking through a few offsets.
typedef struct IrAddress {
    IrValue *base;
    IrValue *variable; // NULL if there is none
    int64_t constant;
} IrAddress;

IrAddress ir_split_address(IrValue *pointer);
// The pointer that a short chain of offsets starts from.
IrValue *ir_pointer_base(IrValue *pointer);

static inline bool ir_is_constant(const IrValue *value, uint64_t bits) {
    return value->op == IR_CONST && value->imm == bits;
}

// Whether `value` is this binary operation with a constant on its right.
static inline bool ir_has_immediate(const IrValue *value, IrOp op) {
    return value->op == op && ir_operand(value, 1)->op == IR_CONST;
}

static inline uint64_t ir_immediate(const IrValue *value) { return ir_operand(value, 1)->imm; }

static inline bool ir_is_power_of_two(uint64_t bits) { return bits && !(bits & (bits - 1)); }
