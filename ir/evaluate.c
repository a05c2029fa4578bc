// The host must round to nearest and compute floats in their own precision, as x86-64 and AArch64 do.
#include "ir/evaluate.h"

#include <math.h>
#include <string.h>

double ir_bits_to_float(IrType type, uint64_t bits) {
    if (type == IR_F32) {
        uint32_t word = (uint32_t)bits;
        float single = 0;
        memcpy(&single, &word, sizeof single);
        return single;
    }
    double number = 0;
    memcpy(&number, &bits, sizeof number);
    return number;
}

uint64_t ir_float_to_bits(IrType type, double number) {
    if (type == IR_F32) {
        float single = (float)number;
        uint32_t word = 0;
        memcpy(&word, &single, sizeof word);
        return word;
    }
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static uint64_t multiply_high(IrType type, uint64_t a, uint64_t b) {
    if (type == IR_I32) return a * b >> 32;
    uint64_t low = (a & UINT32_MAX) * (b & UINT32_MAX);
    uint64_t middle = (a >> 32) * (b & UINT32_MAX) + (low >> 32);
    uint64_t other_middle = (a & UINT32_MAX) * (b >> 32) + (middle & UINT32_MAX);
    return (a >> 32) * (b >> 32) + (middle >> 32) + (other_middle >> 32);
}

static bool is_defined(IrOp op, IrType type, uint64_t a, uint64_t b) {
    uint64_t mask = ir_type_mask(type);
    switch (op) {
    case IR_UDIV:
    case IR_UREM: return b != 0;
    case IR_SDIV:
    case IR_SREM: return b != 0 && !(b == mask && a == mask / 2 + 1);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return b < UINT64_C(8) * ir_type_size(type);
    default: return true;
    }
}

static bool evaluate_integer(IrOp op, IrType type, uint64_t a, uint64_t b, uint64_t *result) {
    int64_t signed_a = ir_extend_sign(type, a);
    int64_t signed_b = ir_extend_sign(type, b);
    if (!is_defined(op, type, a, b)) return false;
    switch (op) {
    case IR_OFFSET:
    case IR_ADD: *result = a + b; break;
    case IR_SUB: *result = a - b; break;
    case IR_MUL: *result = a * b; break;
    case IR_UMULHI: *result = multiply_high(type, a, b); break;
    case IR_SMULHI: *result = multiply_high(type, a, b) - (signed_a < 0 ? b : 0) - (signed_b < 0 ? a : 0); break;
    case IR_UDIV: *result = a / b; break;
    case IR_SDIV: *result = (uint64_t)(signed_a / signed_b); break;
    case IR_UREM: *result = a % b; break;
    case IR_SREM: *result = (uint64_t)(signed_a % signed_b); break;
    case IR_AND: *result = a & b; break;
    case IR_OR: *result = a | b; break;
    case IR_XOR: *result = a ^ b; break;
    case IR_SHL: *result = a << b; break;
    case IR_LSHR: *result = a >> b; break;
    case IR_ASHR: *result = (uint64_t)(signed_a >> b); break;
    case IR_UMIN: *result = a < b ? a : b; break;
    case IR_UMAX: *result = a < b ? b : a; break;
    case IR_SMIN: *result = signed_a < signed_b ? a : b; break;
    case IR_SMAX: *result = signed_a < signed_b ? b : a; break;
    case IR_POPCOUNT: *result = (uint64_t)__builtin_popcountll(a); break;
    case IR_CLZ: *result = a ? (uint64_t)__builtin_clz((uint32_t)a) : 32; break;
    case IR_CTZ: *result = a ? (uint64_t)__builtin_ctzll(a) : 32; break;
    case IR_EQ: *result = a == b; break;
    case IR_NE: *result = a != b; break;
    case IR_ULT: *result = a < b; break;
    case IR_ULE: *result = a <= b; break;
    case IR_SLT: *result = signed_a < signed_b; break;
    case IR_SLE: *result = signed_a <= signed_b; break;
    case IR_NOT: *result = !a; break;
    case IR_TAG: *result = a >> 32 & UINT16_MAX; break;
    case IR_ZEXT:
    case IR_NARROW: *result = a; break;
    case IR_SEXT_SMALL:
    case IR_SEXT: *result = (uint64_t)signed_a; break;
    default: return false;
    }
    return true;
}

static uint64_t convert_saturating(double number, IrType type, bool is_signed) {
    uint64_t largest = ir_type_mask(type) >> is_signed;
    double limit = ldexp(1, 8 * (int)ir_type_size(type) - is_signed);
    if (isnan(number)) return 0;
    if (number >= limit) return largest;
    if (!is_signed) return number <= 0 ? 0 : (uint64_t)number;
    return number <= -limit ? ~largest : (uint64_t)(int64_t)number;
}

// An f32 sum, product, quotient or root that goes through double is rounded correctly: double has over twice the bits.
static bool compute_float(IrOp op, IrType type, const uint64_t operands[3], double *result) {
    double a = ir_bits_to_float(type, operands[0]);
    double b = ir_bits_to_float(type, operands[1]);
    double c = ir_bits_to_float(type, operands[2]);
    switch (op) {
    case IR_FADD: *result = a + b; break;
    case IR_FSUB: *result = a - b; break;
    case IR_FMUL: *result = a * b; break;
    case IR_HW_DIV:
    case IR_FDIV: *result = a / b; break;
    case IR_HW_SQRT:
    case IR_FSQRT: *result = sqrt(a); break;
    case IR_HW_FMA:
    case IR_FMA: *result = type == IR_F32 ? (double)fmaf((float)a, (float)b, (float)c) : fma(a, b, c); break;
    case IR_FLOOR: *result = floor(a); break;
    case IR_CEIL: *result = ceil(a); break;
    case IR_TRUNC: *result = trunc(a); break;
    case IR_ROUND: *result = nearbyint(a); break;
    case IR_HW_RSQRT: *result = 1 / sqrt(a); break;
    case IR_HW_EXP2: *result = exp2(a); break;
    case IR_HW_LOG2: *result = log2(a); break;
    case IR_HW_SIN: *result = sin(a); break;
    case IR_HW_COS: *result = cos(a); break;
    case IR_FCONVERT: *result = a; break;
    default: return false;
    }
    return true;
}

static bool evaluate_float(IrOp op, IrType type, IrType operand_type, const uint64_t operands[3], uint64_t *result) {
    double a = ir_bits_to_float(operand_type, operands[0]);
    double b = ir_bits_to_float(operand_type, operands[1]);
    uint64_t magnitude = ir_type_mask(type) >> 1;
    switch (op) {
    case IR_FEQ: *result = a == b; break;
    case IR_FLT: *result = a < b; break;
    case IR_FLE: *result = a <= b; break;
    case IR_FNEG: *result = operands[0] ^ (magnitude + 1); break;
    case IR_FABS: *result = operands[0] & magnitude; break;
    case IR_FTOS:
    case IR_FTOU: *result = convert_saturating(a, type, op == IR_FTOS); break;
    default:
        if (!compute_float(op, operand_type, operands, &a)) return false;
        // Processors differ in which NaN they give, and a module must not depend on where it was compiled.
        *result = ir_float_to_bits(type, isnan(a) ? copysign(NAN, -1) : a);
    }
    return true;
}

bool ir_evaluate(IrOp op, IrType type, IrType operand_type, const uint64_t operands[3], uint64_t *result) {
    uint64_t a = operands[0];
    bool known = true;
    if (op == IR_SELECT) {
        *result = operands[a ? 1 : 2];
    } else if (op == IR_BITCAST) {
        *result = a;
    } else if (op == IR_STOF) {
        int64_t integer = ir_extend_sign(operand_type, a);
        *result = ir_float_to_bits(type, type == IR_F32 ? (double)(float)integer : (double)integer);
    } else if (op == IR_UTOF) {
        *result = ir_float_to_bits(type, type == IR_F32 ? (double)(float)a : (double)a);
    } else if (operand_type == IR_F32 || operand_type == IR_F64) {
        known = evaluate_float(op, type, operand_type, operands, result);
    } else {
        known = evaluate_integer(op, operand_type, a, operands[1], result);
    }
    if (known) *result &= ir_type_mask(type);
    return known;
}

IrOp ir_atomic_operation(IrAtomic kind) {
    static const IrOp operations[] = {
        [IR_ATOMIC_ADD] = IR_ADD,   [IR_ATOMIC_AND] = IR_AND,   [IR_ATOMIC_OR] = IR_OR,     [IR_ATOMIC_UMIN] = IR_UMIN,
        [IR_ATOMIC_UMAX] = IR_UMAX, [IR_ATOMIC_SMIN] = IR_SMIN, [IR_ATOMIC_SMAX] = IR_SMAX, [IR_ATOMIC_FADD] = IR_FADD};
    return operations[kind];
}

uint64_t ir_evaluate_atomic(IrAtomic kind, IrType type, uint64_t old, uint64_t operand, uint64_t comparand) {
    if (kind == IR_ATOMIC_LOAD) return old;
    if (kind == IR_ATOMIC_EXCHANGE) return operand;
    if (kind == IR_ATOMIC_COMPARE_EXCHANGE) return old == comparand ? operand : old;
    uint64_t result = 0;
    if (kind == IR_ATOMIC_FADD) type = type == IR_I32 ? IR_F32 : IR_F64;
    ir_evaluate(ir_atomic_operation(kind), type, type, (uint64_t[3]){old, operand}, &result);
    return result;
}
