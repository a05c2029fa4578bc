// The conv instructions (ECMA-335 III.3.27 to III.3.29), with the results that .NET 10 gives out of range.
#include "frontend-cil/import/translator.h"

#include <math.h>

typedef struct IntegerTarget {
    CilKind kind;
    CilOpcode plain, checked, checked_unsigned;
    uint32_t bits;
    bool is_signed;
} IntegerTarget;

static const IntegerTarget TARGETS[] = {
    {CIL_I1, CIL_OP_CONV_I1, CIL_OP_CONV_OVF_I1, CIL_OP_CONV_OVF_I1_UN, 8, true},
    {CIL_U1, CIL_OP_CONV_U1, CIL_OP_CONV_OVF_U1, CIL_OP_CONV_OVF_U1_UN, 8, false},
    {CIL_I2, CIL_OP_CONV_I2, CIL_OP_CONV_OVF_I2, CIL_OP_CONV_OVF_I2_UN, 16, true},
    {CIL_U2, CIL_OP_CONV_U2, CIL_OP_CONV_OVF_U2, CIL_OP_CONV_OVF_U2_UN, 16, false},
    {CIL_I4, CIL_OP_CONV_I4, CIL_OP_CONV_OVF_I4, CIL_OP_CONV_OVF_I4_UN, 32, true},
    {CIL_U4, CIL_OP_CONV_U4, CIL_OP_CONV_OVF_U4, CIL_OP_CONV_OVF_U4_UN, 32, false},
    {CIL_I8, CIL_OP_CONV_I8, CIL_OP_CONV_OVF_I8, CIL_OP_CONV_OVF_I8_UN, 64, true},
    {CIL_U8, CIL_OP_CONV_U8, CIL_OP_CONV_OVF_U8, CIL_OP_CONV_OVF_U8_UN, 64, false},
    {CIL_NINT, CIL_OP_CONV_I, CIL_OP_CONV_OVF_I, CIL_OP_CONV_OVF_I_UN, 64, true},
    {CIL_NUINT, CIL_OP_CONV_U, CIL_OP_CONV_OVF_U, CIL_OP_CONV_OVF_U_UN, 64, false},
};

static IrValue *from_float(CilTranslator *translator, IrValue *value, const IntegerTarget *target, bool is_checked) {
    IrBuilder *builder = &translator->builder;
    if (is_checked) {
        // The fraction goes first. Both bounds are zero or powers of two, which every float holds exactly.
        double end = ldexp(1, (int)target->bits - target->is_signed), start = target->is_signed ? -end : 0;
        IrValue *whole = ir_emit_unary(builder, IR_TRUNC, value);
        IrValue *above =
            ir_emit_binary(builder, IR_FLE, ir_float_constant(builder->function, value->type, start), whole);
        IrValue *below = ir_emit_binary(builder, IR_FLT, whole, ir_float_constant(builder->function, value->type, end));
        cil_check(translator, ir_emit_binary(builder, IR_AND, above, below), "System.OverflowException");
    }
    // Types narrower than int saturate to int, and are cut from there.
    IrOp op = target->is_signed || target->bits < 32 ? IR_FTOS : IR_FTOU;
    return cil_narrow(translator, ir_emit_convert(builder, op, target->bits == 64 ? IR_I64 : IR_I32, value),
                      target->kind);
}

static void check_range(CilTranslator *translator, IrValue *value, const IntegerTarget *target, bool is_unsigned) {
    IrBuilder *builder = &translator->builder;
    uint32_t source_bits = 8 * ir_type_size(value->type) - !is_unsigned, target_bits = target->bits - target->is_signed;
    IrValue *holds = NULL;
    if (!is_unsigned && target->is_signed) {
        if (target_bits >= source_bits) return;
        IrValue *shifted = ir_emit_immediate(builder, IR_ADD, value, INT64_C(1) << target_bits);
        holds = ir_emit_immediate(builder, IR_ULT, shifted, INT64_C(1) << target->bits);
    } else {
        if (is_unsigned && target_bits >= source_bits) return;
        uint32_t bits = target_bits < source_bits ? target_bits : source_bits;
        holds = ir_emit_immediate(builder, IR_ULE, value, (int64_t)((UINT64_C(1) << bits) - 1));
    }
    cil_check(translator, holds, "System.OverflowException");
}

static IrValue *to_integer(CilTranslator *translator, const IntegerTarget *target, CilOpcode opcode) {
    IrValue *value = cil_pop(translator).value;
    bool is_checked = opcode != target->plain;
    if (cil_is_float(value->type)) return from_float(translator, value, target, is_checked);
    if (value->type == IR_PTR && (target->kind == CIL_NINT || target->kind == CIL_NUINT)) return value;
    if (value->type == IR_PTR) value = cil_coerce(translator, value, IR_I64);
    bool is_unsigned = is_checked ? opcode == target->checked_unsigned : !target->is_signed;
    if (is_checked) check_range(translator, value, target, is_unsigned);
    if (target->bits == 64)
        return ir_emit_convert(&translator->builder, is_unsigned ? IR_ZEXT : IR_SEXT, IR_I64, value);
    return cil_narrow(translator, cil_coerce(translator, value, IR_I32), target->kind);
}

static IrValue *to_float(CilTranslator *translator, IrType type, IrOp op) {
    IrValue *value = cil_pop(translator).value;
    if (value->type == IR_PTR) value = cil_coerce(translator, value, IR_I64);
    return ir_emit_convert(&translator->builder, cil_is_float(value->type) ? IR_FCONVERT : op, type, value);
}

// The CLR rounds `conv.r.un; conv.r4` once.
static bool narrows_next(const CilTranslator *translator) {
    CilInstruction next;
    return cil_decode_instruction(translator->body->code, translator->body->size, translator->instruction.next,
                                  &next) &&
           next.opcode == CIL_OP_CONV_R4;
}

bool cil_translate_conversion(CilTranslator *translator) {
    CilOpcode opcode = translator->instruction.opcode;
    IrValue *result = NULL;
    if (opcode == CIL_OP_CONV_R4 || opcode == CIL_OP_CONV_R8)
        result = to_float(translator, opcode == CIL_OP_CONV_R4 ? IR_F32 : IR_F64, IR_STOF);
    else if (opcode == CIL_OP_CONV_R_UN)
        result = to_float(translator, narrows_next(translator) ? IR_F32 : IR_F64, IR_UTOF);
    for (const IntegerTarget *target = TARGETS; !result && target < TARGETS + COUNT_OF(TARGETS); target++)
        if (opcode == target->plain || opcode == target->checked || opcode == target->checked_unsigned)
            result = to_integer(translator, target, opcode);
    if (result) cil_push(translator, result);
    return result != NULL;
}
