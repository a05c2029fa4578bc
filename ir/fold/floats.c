// Floating-point identities. Each holds bit for bit, for zeros and infinities too; only a NaN's bits may change.
#include "ir/evaluate.h"
#include "ir/fold/fold.h"

#include <float.h>
#include <math.h>

static bool is_number(const IrValue *value, double number) {
    return ir_is_constant(value, ir_float_to_bits(value->type, number));
}

static bool is_integral_rounding(IrOp op) {
    return op == IR_FLOOR || op == IR_CEIL || op == IR_TRUNC || op == IR_ROUND;
}

static bool is_from_integer(const IrValue *value) { return value->op == IR_STOF || value->op == IR_UTOF; }

// Whether an f64 is exactly an f32.
static bool is_widened(const IrValue *value) {
    if (value->type != IR_F64) return false;
    if (value->op != IR_CONST) return value->op == IR_FCONVERT;
    double number = ir_bits_to_float(IR_F64, value->imm);
    return ir_bits_to_float(IR_F32, ir_float_to_bits(IR_F32, number)) == number;
}

static bool has_widened_operands(const IrValue *value) {
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (!is_widened(ir_operand(value, i))) return false;
    return true;
}

static IrValue *repeat_on_singles(IrBuilder *builder, const IrValue *value, IrType type) {
    IrValue *operands[2] = {0};
    for (uint32_t i = 0; i < value->operand_count; i++)
        operands[i] = ir_emit_convert(builder, IR_FCONVERT, IR_F32, ir_operand(value, i));
    return ir_emit_folded(builder, value->op, type, 0, operands, value->operand_count);
}

// One basic operation in double, rounded to float, equals the operation in float (Figueroa, "When is double rounding
// innocuous?", 1995).
static IrValue *fold_to_single(IrBuilder *builder, const IrValue *a) {
    if (a->op == IR_FCONVERT) return ir_operand(a, 0);
    if (is_from_integer(a) && ir_operand(a, 0)->type == IR_I32)
        return ir_emit_convert(builder, a->op, IR_F32, ir_operand(a, 0));
    bool is_basic = a->op == IR_FADD || a->op == IR_FSUB || a->op == IR_FMUL || a->op == IR_FDIV || a->op == IR_FSQRT;
    return is_basic && has_widened_operands(a) ? repeat_on_singles(builder, a, IR_F32) : NULL;
}

static IrValue *fold_divide(IrBuilder *builder, IrValue *a, const IrValue *b) {
    if (b->op != IR_CONST) return NULL;
    double divisor = ir_bits_to_float(b->type, b->imm);
    double smallest = b->type == IR_F32 ? FLT_MIN : DBL_MIN;
    int exponent = 0;
    // A subnormal factor would be lost on a device that flushes them.
    if (fabs(frexp(divisor, &exponent)) != 0.5 || fabs(divisor) < smallest || fabs(1 / divisor) < smallest) return NULL;
    return ir_emit_binary(builder, IR_FMUL, a, ir_float_constant(builder->function, b->type, 1 / divisor));
}

static IrValue *fold_binary(IrBuilder *builder, IrOp op, IrValue *a, IrValue *b) {
    // x < Epsilon is a common test for zero, which a device that flushes subnormals would never pass.
    if (op == IR_FLT && ir_is_constant(b, 1))
        return ir_emit_binary(builder, IR_FLE, a, ir_constant(builder->function, a->type, 0));
    if (op == IR_FLE && ir_is_constant(a, 1))
        return ir_emit_binary(builder, IR_FLT, ir_constant(builder->function, b->type, 0), b);
    switch (op) {
    case IR_FADD:
        if (is_number(b, -0.0)) return a;
        if (b->op == IR_FNEG) return ir_emit_binary(builder, IR_FSUB, a, ir_operand(b, 0));
        return a->op == IR_FNEG ? ir_emit_binary(builder, IR_FSUB, b, ir_operand(a, 0)) : NULL;
    case IR_FSUB:
        if (is_number(b, 0.0)) return a;
        return b->op == IR_FNEG ? ir_emit_binary(builder, IR_FADD, a, ir_operand(b, 0)) : NULL;
    case IR_FMUL: return is_number(b, 1.0) ? a : NULL;
    case IR_FDIV: return fold_divide(builder, a, b);
    case IR_FLT: return a == b ? ir_constant(builder->function, IR_BOOL, 0) : NULL;
    case IR_FEQ:
    case IR_FLE: return a == b && is_from_integer(a) ? ir_constant(builder->function, IR_BOOL, 1) : NULL;
    default: return NULL;
    }
}

static IrValue *fold_from_integer(IrBuilder *builder, const IrValue *value, const IrValue *a) {
    if (a->op == IR_ZEXT && ir_operand(a, 0)->type == IR_I32)
        return ir_emit_convert(builder, IR_UTOF, value->type, ir_operand(a, 0));
    if (a->op == IR_SEXT && value->op == IR_STOF)
        return ir_emit_convert(builder, IR_STOF, value->type, ir_operand(a, 0));
    return NULL;
}

static IrValue *fold_to_integer(IrBuilder *builder, const IrValue *value, const IrValue *a) {
    if (is_widened(a) || a->op == IR_TRUNC) return ir_emit_convert(builder, value->op, value->type, ir_operand(a, 0));
    if (a->op != (value->op == IR_FTOS ? IR_STOF : IR_UTOF) || a->type != IR_F64) return NULL;
    if (ir_operand(a, 0)->type != IR_I32) return NULL;
    return ir_emit_convert(builder, value->op == IR_FTOS ? IR_SEXT : IR_ZEXT, value->type, ir_operand(a, 0));
}

IrValue *ir_fold_float(IrBuilder *builder, const IrValue *value) {
    IrOp op = value->op;
    IrValue *a = value->operands[0];
    if (op == IR_FCONVERT) return value->type == IR_F32 ? fold_to_single(builder, a) : NULL;
    if (op == IR_STOF || op == IR_UTOF) return fold_from_integer(builder, value, a);
    if (op == IR_FTOS || op == IR_FTOU) return fold_to_integer(builder, value, a);
    if (ir_op_properties(op) & IR_COMPARES && has_widened_operands(value))
        return repeat_on_singles(builder, value, IR_BOOL);
    if (value->operand_count == 2) return fold_binary(builder, op, a, value->operands[1]);
    if (op == IR_FNEG && a->op == IR_FNEG) return ir_operand(a, 0);
    if (op == IR_FABS && (a->op == IR_FNEG || a->op == IR_FABS)) return ir_emit_unary(builder, op, ir_operand(a, 0));
    if (is_integral_rounding(op) && (is_integral_rounding(a->op) || is_from_integer(a))) return a;
    if ((op == IR_FNEG || op == IR_FABS || is_integral_rounding(op)) && is_widened(a))
        return ir_emit_convert(builder, IR_FCONVERT, IR_F64, repeat_on_singles(builder, value, IR_F32));
    return NULL;
}
