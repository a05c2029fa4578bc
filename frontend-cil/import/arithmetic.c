// Arithmetic and comparisons, with the checks that the CLR makes (ECMA-335 III.1.5 and III.3).
#include "frontend-cil/import/translator.h"

typedef struct Pair {
    IrValue *a, *b;
} Pair;

// Brings both operands to the wider of their types. Pointers become integers unless `pointers` and both are.
static Pair unify(CilTranslator *translator, Pair pair, bool pointers) {
    IrType a = pair.a->type, b = pair.b->type;
    IrType type = a == b && (a != IR_PTR || pointers) ? a : cil_is_float(pair.a->type) ? IR_F64 : IR_I64;
    if (pointers && (a == IR_PTR || b == IR_PTR)) type = IR_PTR;
    pair.a = cil_coerce(translator, pair.a, type);
    pair.b = cil_coerce(translator, pair.b, type);
    return pair;
}

// Beside a native int, the CLR extends an int32 with zeros in the unsigned branches and overflow checks, and with its
// sign everywhere else.
static Pair extend_unsigned(CilTranslator *translator, Pair pair) {
    if (pair.a->type == IR_I32 && (pair.b->type == IR_I64 || pair.b->type == IR_PTR))
        pair.a = ir_emit_convert(&translator->builder, IR_ZEXT, IR_I64, pair.a);
    else if (pair.b->type == IR_I32 && (pair.a->type == IR_I64 || pair.a->type == IR_PTR))
        pair.b = ir_emit_convert(&translator->builder, IR_ZEXT, IR_I64, pair.b);
    return pair;
}

static Pair pop_pair(CilTranslator *translator) {
    IrValue *b = cil_pop(translator).value;
    return (Pair){cil_pop(translator).value, b};
}

static Pair pop_integers(CilTranslator *translator) {
    IrValue *b = cil_pop_integer(translator);
    return unify(translator, (Pair){cil_pop_integer(translator), b}, false);
}

// Whether a is less than b. The `.un` forms hold for unordered floats, and compare unsigned.
static IrValue *compare(CilTranslator *translator, Pair pair, bool or_equal, bool is_un) {
    IrBuilder *builder = &translator->builder;
    if (cil_is_float(pair.a->type) && is_un)
        return ir_emit_unary(builder, IR_NOT, ir_emit_binary(builder, or_equal ? IR_FLT : IR_FLE, pair.b, pair.a));
    if (cil_is_float(pair.a->type)) return ir_emit_binary(builder, or_equal ? IR_FLE : IR_FLT, pair.a, pair.b);
    // `cgt.un` with null is how C# tests a reference.
    if (is_un && !or_equal && pair.a->op == IR_CONST && pair.a->imm == 0)
        return ir_emit_binary(builder, IR_NE, pair.b, pair.a);
    IrOp op = is_un ? (or_equal ? IR_ULE : IR_ULT) : (or_equal ? IR_SLE : IR_SLT);
    return ir_emit_binary(builder, op, pair.a, pair.b);
}

IrValue *cil_pop_condition(CilTranslator *translator, CilOpcode opcode) {
    IrBuilder *builder = &translator->builder;
    if (opcode == CIL_OP_BRTRUE || opcode == CIL_OP_BRFALSE) {
        IrValue *value = cil_pop(translator).value;
        if (cil_is_float(value->type)) value = cil_coerce(translator, value, IR_I32);
        IrValue *zero = ir_constant(builder->function, value->type, 0);
        return ir_emit_binary(builder, opcode == CIL_OP_BRTRUE ? IR_NE : IR_EQ, value, zero);
    }
    bool is_equality = opcode == CIL_OP_CEQ || opcode == CIL_OP_BEQ || opcode == CIL_OP_BNE_UN;
    IrValue *is_same = is_equality ? cil_pop_identity_test(translator) : NULL;
    if (is_same) return opcode == CIL_OP_BNE_UN ? ir_emit_unary(builder, IR_NOT, is_same) : is_same;
    Pair pair = pop_pair(translator);
    if (opcode >= CIL_OP_BNE_UN && opcode <= CIL_OP_BLT_UN) pair = extend_unsigned(translator, pair);
    pair = unify(translator, pair, true);
    Pair swapped = {pair.b, pair.a};
    switch (opcode) {
    case CIL_OP_BLT:
    case CIL_OP_CLT: return compare(translator, pair, false, false);
    case CIL_OP_BLT_UN:
    case CIL_OP_CLT_UN: return compare(translator, pair, false, true);
    case CIL_OP_BGT:
    case CIL_OP_CGT: return compare(translator, swapped, false, false);
    case CIL_OP_BGT_UN:
    case CIL_OP_CGT_UN: return compare(translator, swapped, false, true);
    case CIL_OP_BLE: return compare(translator, pair, true, false);
    case CIL_OP_BLE_UN: return compare(translator, pair, true, true);
    case CIL_OP_BGE: return compare(translator, swapped, true, false);
    case CIL_OP_BGE_UN: return compare(translator, swapped, true, true);
    default: {
        IrValue *equal = ir_emit_binary(builder, cil_is_float(pair.a->type) ? IR_FEQ : IR_EQ, pair.a, pair.b);
        return opcode == CIL_OP_BNE_UN ? ir_emit_unary(builder, IR_NOT, equal) : equal;
    }
    }
}

// A pointer plus or minus an integer stays a pointer, so that analyses can follow it.
static IrValue *offset_pointer(CilTranslator *translator, IrOp op, Pair pair) {
    IrBuilder *builder = &translator->builder;
    if (op == IR_ADD && pair.b->type == IR_PTR) pair = (Pair){pair.b, pair.a};
    if (op == IR_MUL || pair.a->type != IR_PTR || pair.b->type == IR_PTR) return NULL;
    IrValue *distance = cil_coerce(translator, pair.b, IR_I64);
    if (op == IR_SUB) distance = ir_emit_binary(builder, IR_SUB, cil_int64(translator, 0), distance);
    return ir_emit_binary(builder, IR_OFFSET, pair.a, distance);
}

static IrValue *add_or_multiply(CilTranslator *translator, IrOp op, IrOp float_op) {
    Pair pair = pop_pair(translator);
    IrValue *pointer = offset_pointer(translator, op, pair);
    if (pointer) return pointer;
    pair = unify(translator, pair, false);
    return ir_emit_binary(&translator->builder, cil_is_float(pair.a->type) ? float_op : op, pair.a, pair.b);
}

static IrValue *fits(IrBuilder *builder, IrOp op, bool is_unsigned, Pair pair, IrValue *result) {
    IrValue *zero = ir_constant(builder->function, result->type, 0);
    if (op == IR_MUL) {
        IrValue *high = ir_emit_binary(builder, is_unsigned ? IR_UMULHI : IR_SMULHI, pair.a, pair.b);
        IrValue *sign =
            is_unsigned ? zero : ir_emit_immediate(builder, IR_ASHR, result, 8 * ir_type_size(result->type) - 1);
        return ir_emit_binary(builder, IR_EQ, high, sign);
    }
    if (is_unsigned)
        return ir_emit_binary(builder, IR_ULE, op == IR_ADD ? pair.a : pair.b, op == IR_ADD ? result : pair.a);
    // The result's sign is wrong if it differs from that of both summands, or of a minuend unlike its subtrahend.
    IrValue *first = ir_emit_binary(builder, IR_XOR, pair.a, result);
    IrValue *second = ir_emit_binary(builder, IR_XOR, pair.b, op == IR_ADD ? result : pair.a);
    return ir_emit_binary(builder, IR_SLE, zero, ir_emit_binary(builder, IR_AND, first, second));
}

static IrValue *checked(CilTranslator *translator, IrOp op, bool is_unsigned) {
    Pair pair = pop_pair(translator);
    if (is_unsigned) pair = extend_unsigned(translator, pair);
    IrValue *pointer = offset_pointer(translator, op, pair);
    cil_push(translator, pair.a);
    cil_push(translator, pair.b);
    pair = pop_integers(translator);
    IrValue *result = ir_emit_binary(&translator->builder, op, pair.a, pair.b);
    cil_check(translator, fits(&translator->builder, op, is_unsigned, pair, result), "System.OverflowException");
    return pointer ? pointer : result;
}

static IrValue *float_remainder(CilTranslator *translator, Pair pair) {
    CilType *type = cil_primitive_type(translator->program, pair.a->type == IR_F32 ? CIL_R4 : CIL_R8);
    cil_push(translator, pair.a);
    cil_push(translator, pair.b);
    cil_call_device_method(translator, "Cil2Spv.Device.Exact", "Remainder", type);
    return cil_pop(translator).value;
}

static IrValue *divide(CilTranslator *translator, IrOp op) {
    IrBuilder *builder = &translator->builder;
    Pair pair = unify(translator, pop_pair(translator), false);
    if (cil_is_float(pair.a->type) && op == IR_SDIV) return ir_emit_binary(builder, IR_FDIV, pair.a, pair.b);
    if (cil_is_float(pair.a->type) && op == IR_SREM) return float_remainder(translator, pair);
    if (cil_is_float(pair.a->type)) return cil_coerce(translator, pair.a, IR_I32);
    cil_check(translator, ir_emit_immediate(builder, IR_NE, pair.b, 0), "System.DivideByZeroException");
    if (op == IR_SDIV || op == IR_SREM) {
        IrValue *not_least = ir_emit_immediate(builder, IR_NE, pair.a, pair.a->type == IR_I32 ? INT32_MIN : INT64_MIN);
        IrValue *not_minus_one = ir_emit_immediate(builder, IR_NE, pair.b, -1);
        cil_check(translator, ir_emit_binary(builder, IR_OR, not_least, not_minus_one), "System.OverflowException");
    }
    return ir_emit_binary(builder, op, pair.a, pair.b);
}

static IrValue *bitwise(CilTranslator *translator, IrOp op) {
    Pair pair = pop_integers(translator);
    return ir_emit_binary(&translator->builder, op, pair.a, pair.b);
}

static IrValue *shift(CilTranslator *translator, IrOp op) {
    IrValue *count = cil_pop_as(translator, IR_I32), *value = cil_pop_integer(translator);
    count = ir_emit_immediate(&translator->builder, IR_AND, count, 8 * ir_type_size(value->type) - 1);
    return ir_emit_binary(&translator->builder, op, value, count);
}

static IrValue *negate(CilTranslator *translator) {
    IrBuilder *builder = &translator->builder;
    IrValue *value = cil_pop(translator).value;
    if (cil_is_float(value->type)) return ir_emit_unary(builder, IR_FNEG, value);
    if (value->type == IR_PTR) value = cil_coerce(translator, value, IR_I64);
    return ir_emit_binary(builder, IR_SUB, ir_constant(builder->function, value->type, 0), value);
}

static IrValue *check_finite(CilTranslator *translator) {
    IrBuilder *builder = &translator->builder;
    IrValue *value = cil_pop(translator).value;
    if (!cil_is_float(value->type)) value = cil_coerce(translator, value, IR_F64);
    IrValue *infinity = ir_float_constant(builder->function, value->type, __builtin_inf());
    cil_check(translator, ir_emit_binary(builder, IR_FLT, ir_emit_unary(builder, IR_FABS, value), infinity),
              "System.OverflowException");
    return value;
}

static IrValue *compute(CilTranslator *translator, CilOpcode opcode) {
    switch (opcode) {
    case CIL_OP_ADD: return add_or_multiply(translator, IR_ADD, IR_FADD);
    case CIL_OP_SUB: return add_or_multiply(translator, IR_SUB, IR_FSUB);
    case CIL_OP_MUL: return add_or_multiply(translator, IR_MUL, IR_FMUL);
    case CIL_OP_ADD_OVF: return checked(translator, IR_ADD, false);
    case CIL_OP_SUB_OVF: return checked(translator, IR_SUB, false);
    case CIL_OP_MUL_OVF: return checked(translator, IR_MUL, false);
    case CIL_OP_ADD_OVF_UN: return checked(translator, IR_ADD, true);
    case CIL_OP_SUB_OVF_UN: return checked(translator, IR_SUB, true);
    case CIL_OP_MUL_OVF_UN: return checked(translator, IR_MUL, true);
    case CIL_OP_DIV: return divide(translator, IR_SDIV);
    case CIL_OP_DIV_UN: return divide(translator, IR_UDIV);
    case CIL_OP_REM: return divide(translator, IR_SREM);
    case CIL_OP_REM_UN: return divide(translator, IR_UREM);
    case CIL_OP_AND: return bitwise(translator, IR_AND);
    case CIL_OP_OR: return bitwise(translator, IR_OR);
    case CIL_OP_XOR: return bitwise(translator, IR_XOR);
    case CIL_OP_SHL: return shift(translator, IR_SHL);
    case CIL_OP_SHR: return shift(translator, IR_ASHR);
    case CIL_OP_SHR_UN: return shift(translator, IR_LSHR);
    case CIL_OP_NEG: return negate(translator);
    case CIL_OP_NOT: return ir_emit_immediate(&translator->builder, IR_XOR, cil_pop_integer(translator), -1);
    case CIL_OP_CKFINITE: return check_finite(translator);
    case CIL_OP_CEQ:
    case CIL_OP_CGT:
    case CIL_OP_CGT_UN:
    case CIL_OP_CLT:
    case CIL_OP_CLT_UN: return cil_pop_condition(translator, opcode);
    default: return NULL;
    }
}

bool cil_translate_arithmetic(CilTranslator *translator) {
    IrValue *result = compute(translator, translator->instruction.opcode);
    if (result) cil_push(translator, result);
    return result != NULL;
}
