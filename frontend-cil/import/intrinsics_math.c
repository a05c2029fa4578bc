// The intrinsics that are one arithmetic operation of the IR.
#include "frontend-cil/import/intrinsics.h"

bool cil_float_operation(CilTranslator *translator, CilMethod *method, int detail) {
    IrOp op = (IrOp)detail;
    IrType type = cil_ir_type(method->result);
    uint32_t count = method->parameters.count;
    if (!cil_is_float(type) || (int)count != ir_op_operand_count(op)) return false;
    IrValue *operands[3] = {0};
    for (uint32_t i = count; i-- > 0;) operands[i] = cil_pop_as(translator, type);
    cil_push(translator, ir_emit(&translator->builder, op, type, 0, operands, count));
    return true;
}

static bool is_signed(CilKind kind) {
    return kind == CIL_I1 || kind == CIL_I2 || kind == CIL_I4 || kind == CIL_I8 || kind == CIL_NINT;
}

bool cil_choose_integer(CilTranslator *translator, CilMethod *method, int detail) {
    CilKind kind = method->result->kind;
    if (kind > CIL_NUINT) return false;
    IrType type = cil_ir_type(method->result);
    IrValue *b = cil_narrow(translator, cil_pop_as(translator, type), kind);
    IrValue *a = cil_narrow(translator, cil_pop_as(translator, type), kind);
    IrOp op = is_signed(kind) ? (detail ? IR_SMAX : IR_SMIN) : (detail ? IR_UMAX : IR_UMIN);
    cil_push(translator, ir_emit_binary(&translator->builder, op, a, b));
    return true;
}

// The overloads that return the upper half and have an out parameter for the lower.
bool cil_multiply_fully(CilTranslator *translator, CilMethod *method, int detail) {
    (void)detail;
    if (method->parameters.count != 3 || cil_ir_type(method->result) != IR_I64 ||
        method->parameters.items[0] != method->result || method->parameters.items[1] != method->result)
        return false;
    IrBuilder *builder = &translator->builder;
    IrValue *low = cil_pop_as(translator, IR_PTR);
    IrValue *b = cil_pop_as(translator, IR_I64), *a = cil_pop_as(translator, IR_I64);
    ir_emit_store(builder, low, ir_emit_binary(builder, IR_MUL, a, b), 8);
    cil_push(translator, ir_emit_binary(builder, is_signed(method->result->kind) ? IR_SMULHI : IR_UMULHI, a, b));
    return true;
}

bool cil_count_bits(CilTranslator *translator, CilMethod *method, int detail) {
    if (cil_ir_type(method->parameters.items[0]) != IR_I32) return false;
    cil_push(translator, ir_emit_unary(&translator->builder, (IrOp)detail, cil_pop_as(translator, IR_I32)));
    return true;
}
