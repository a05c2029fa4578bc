// The evaluation stack, and the moves of typed values between it and memory. Invalid IL fails the translator, and the
// functions here then return harmless values of the expected type.
#include "frontend-cil/import/translator.h"

IrValue *cil_int32(CilTranslator *translator, int64_t number) {
    return ir_constant(translator->builder.function, IR_I32, (uint64_t)number);
}

IrValue *cil_int64(CilTranslator *translator, int64_t number) {
    return ir_constant(translator->builder.function, IR_I64, (uint64_t)number);
}

IrValue *cil_null(CilTranslator *translator) { return ir_constant(translator->builder.function, IR_PTR, 0); }

IrValue *cil_is_null(CilTranslator *translator, IrValue *reference) {
    return ir_emit_binary(&translator->builder, IR_EQ, reference, cil_null(translator));
}

CilOperand cil_pop(CilTranslator *translator) {
    if (translator->stack.count) return VEC_POP(translator->stack);
    cil_reject_il(translator, "an instruction finds too little on the stack");
    return (CilOperand){.value = cil_int32(translator, 0)};
}

// ECMA-335 III.1.6
IrValue *cil_coerce(CilTranslator *translator, IrValue *value, IrType type) {
    IrBuilder *builder = &translator->builder;
    if (value->type == type) return value;
    if (cil_is_float(value->type) != cil_is_float(type) || type == IR_VOID) {
        cil_reject_il(translator, "an instruction finds a value of the wrong type on the stack");
        return ir_constant(builder->function, type == IR_VOID ? IR_I32 : type, 0);
    }
    if (cil_is_float(type)) return ir_emit_convert(builder, IR_FCONVERT, type, value);
    IrValue *wide = ir_emit_convert(builder, value->type == IR_I32 ? IR_SEXT : IR_BITCAST, IR_I64, value);
    return ir_emit_convert(builder, type == IR_I32 ? IR_NARROW : IR_BITCAST, type, wide);
}

IrValue *cil_pop_as(CilTranslator *translator, IrType type) {
    return cil_coerce(translator, cil_pop(translator).value, type);
}

IrValue *cil_pop_integer(CilTranslator *translator) {
    IrValue *value = cil_pop(translator).value;
    return value->type == IR_I32 ? value : cil_coerce(translator, value, IR_I64);
}

void cil_push_operand(CilTranslator *translator, CilOperand operand) {
    VEC_PUSH(translator->scratch, translator->stack, operand);
}

void cil_push(CilTranslator *translator, IrValue *value) {
    if (value->type == IR_BOOL) value = ir_emit_convert(&translator->builder, IR_ZEXT, IR_I32, value);
    cil_push_operand(translator, (CilOperand){.value = value});
}

IrValue *cil_narrow(CilTranslator *translator, IrValue *value, CilKind kind) {
    IrBuilder *builder = &translator->builder;
    switch (kind) {
    case CIL_BOOL:
    case CIL_U1: return ir_emit_immediate(builder, IR_AND, value, 0xFF);
    case CIL_CHAR:
    case CIL_U2: return ir_emit_immediate(builder, IR_AND, value, 0xFFFF);
    case CIL_I1: return ir_emit_immediate(builder, IR_ASHR, ir_emit_immediate(builder, IR_SHL, value, 24), 24);
    case CIL_I2: return ir_emit_immediate(builder, IR_ASHR, ir_emit_immediate(builder, IR_SHL, value, 16), 16);
    default: return value;
    }
}

void cil_use_type(CilTranslator *translator, CilType *type) {
    while (type->element) type = type->element;
    cil_add_assembly(translator->importer, translator->assemblies, type->assembly);
    for (uint32_t i = 0; !type->is_open && i < type->arguments.count; i++)
        cil_use_type(translator, type->arguments.items[i]);
}

const CilLayout *cil_use_layout(CilTranslator *translator, CilType *type) {
    const CilLayout *layout = cil_value_layout(type);
    if (type->kind == CIL_VOID || type->kind == CIL_PARAMETER)
        cil_reject_il(translator, "it has a value of a type that has none");
    if (type->kind == CIL_STRUCT) {
        cil_use_type(translator, type);
        if (type->problem.text) cil_give_up(translator, type->problem);
    }
    return layout;
}

IrValue *cil_add_variable(CilTranslator *translator, uint32_t size) {
    IrBuilder entry = ir_build_before(translator->variables_end);
    entry.location = translator->builder.location;
    return ir_emit_alloc(&entry, cil_int64(translator, size), 0);
}

IrValue *cil_add_temporary(CilTranslator *translator, CilType *type) {
    return ir_emit_alloc(&translator->builder, cil_int64(translator, cil_use_layout(translator, type)->size), 0);
}

CilOperand cil_load(CilTranslator *translator, CilType *type, IrValue *address) {
    uint32_t size = cil_use_layout(translator, type)->size;
    if (translator->problem.text) return (CilOperand){.value = cil_null(translator)};
    if (type->kind == CIL_STRUCT) {
        IrValue *copy = cil_add_temporary(translator, type);
        cil_copy_value(translator, type, copy, address);
        return (CilOperand){.value = copy, .structure = type};
    }
    IrValue *value = ir_emit_load(&translator->builder, cil_ir_type(type), address, size);
    bool is_signed = type->kind == CIL_I1 || type->kind == CIL_I2;
    if (is_signed) value = cil_narrow(translator, value, type->kind);
    return (CilOperand){.value = value,
                        .array = type->kind == CIL_ARRAY ? type : NULL,
                        .declared = type->kind == CIL_CLASS ? type : NULL};
}

void cil_store(CilTranslator *translator, CilType *type, IrValue *address, CilOperand operand) {
    uint32_t size = cil_use_layout(translator, type)->size;
    if (type->kind == CIL_STRUCT ? !operand.structure || cil_value_layout(operand.structure)->size != size
                                 : operand.structure != NULL)
        cil_reject_il(translator, "it stores a value of the wrong type");
    if (translator->problem.text) return;
    if (type->kind == CIL_STRUCT)
        cil_copy_value(translator, type, address, operand.value);
    else
        ir_emit_store(&translator->builder, address, cil_coerce(translator, operand.value, cil_ir_type(type)), size);
}

IrValue *cil_spill(CilTranslator *translator, CilType *type, CilOperand operand) {
    IrValue *copy = cil_add_temporary(translator, type);
    cil_store(translator, type, copy, operand);
    return copy;
}
