#include "ir/fold/build.h"

#include "ir/evaluate.h"
#include "ir/fold/fold.h"
#include "ir/group.h"

IrValue *ir_emit_folded(IrBuilder *builder, IrOp op, IrType type, uint64_t imm, IrValue *const *operands,
                        uint32_t count) {
    IrValue *resolved[3] = {0};
    if (count > COUNT_OF(resolved)) return ir_emit(builder, op, type, imm, operands, count);
    for (uint32_t i = 0; i < count; i++) resolved[i] = ir_resolve(operands[i]);
    IrValue wanted = {.op = op, .type = type, .imm = imm, .operands = resolved, .operand_count = count};
    IrValue *simpler = ir_fold_value(builder, &wanted);
    return simpler ? simpler : ir_emit(builder, op, type, imm, resolved, count);
}

IrValue *ir_emit_like(IrBuilder *builder, const IrValue *model, IrValue *const *operands) {
    if (!model->callee)
        return ir_emit_folded(builder, model->op, model->type, model->imm, operands, model->operand_count);
    IrValue *call = ir_emit(builder, model->op, model->type, model->imm, operands, model->operand_count);
    call->callee = model->callee;
    return call;
}

IrValue *ir_emit_unary(IrBuilder *builder, IrOp op, IrValue *a) {
    return ir_emit_folded(builder, op, op == IR_TAG ? IR_I32 : a->type, 0, &a, 1);
}

IrValue *ir_emit_binary(IrBuilder *builder, IrOp op, IrValue *a, IrValue *b) {
    IrType type = ir_op_properties(op) & IR_COMPARES ? IR_BOOL : a->type;
    return ir_emit_folded(builder, op, type, 0, (IrValue *[]){a, b}, 2);
}

IrValue *ir_emit_ternary(IrBuilder *builder, IrOp op, IrValue *a, IrValue *b, IrValue *c) {
    return ir_emit_folded(builder, op, b->type, 0, (IrValue *[]){a, b, c}, 3);
}

IrValue *ir_emit_immediate(IrBuilder *builder, IrOp op, IrValue *a, int64_t b) {
    IrType type = a->type;
    if (op == IR_SHL || op == IR_LSHR || op == IR_ASHR) type = IR_I32;
    if (op == IR_OFFSET) type = IR_I64;
    IrValue *constant = type == IR_F32 || type == IR_F64 ? ir_float_constant(builder->function, type, (double)b)
                                                         : ir_constant(builder->function, type, (uint64_t)b);
    return ir_emit_binary(builder, op, a, constant);
}

IrValue *ir_emit_convert(IrBuilder *builder, IrOp op, IrType type, IrValue *a) {
    return a->type == type ? ir_resolve(a) : ir_emit_folded(builder, op, type, 0, &a, 1);
}

IrValue *ir_convert_bits(IrBuilder *builder, IrValue *value, IrType type) {
    if (value->type == type) return value;
    if (value->type == IR_BOOL) return ir_emit_convert(builder, IR_ZEXT, type, value);
    if (type == IR_BOOL) return ir_emit_immediate(builder, IR_NE, value, 0);
    IrType integer = ir_integer_of_size(ir_type_size(type));
    value = ir_emit_convert(builder, IR_BITCAST, ir_integer_of_size(ir_type_size(value->type)), value);
    value = ir_emit_convert(builder, integer == IR_I64 ? IR_ZEXT : IR_NARROW, integer, value);
    return ir_emit_convert(builder, IR_BITCAST, type, value);
}

IrValue *ir_emit_load(IrBuilder *builder, IrType type, IrValue *address, uint32_t size) {
    return ir_emit_folded(builder, IR_LOAD, type, size, &address, 1);
}

IrValue *ir_emit_atomic_result(IrBuilder *builder, const IrValue *atomic, IrValue *old) {
    IrValue *operand = ir_operand(atomic, 1);
    switch ((IrAtomic)atomic->imm) {
    case IR_ATOMIC_LOAD: return old;
    case IR_ATOMIC_EXCHANGE: return operand;
    case IR_ATOMIC_COMPARE_EXCHANGE:
        return ir_emit_ternary(builder, IR_SELECT, ir_emit_binary(builder, IR_EQ, old, ir_operand(atomic, 2)), operand,
                               old);
    case IR_ATOMIC_FADD: {
        IrType real = old->type == IR_I32 ? IR_F32 : IR_F64;
        IrValue *left = ir_emit_convert(builder, IR_BITCAST, real, old);
        IrValue *sum = ir_emit_binary(builder, IR_FADD, left, ir_emit_convert(builder, IR_BITCAST, real, operand));
        return ir_emit_convert(builder, IR_BITCAST, old->type, sum);
    }
    default: return ir_emit_binary(builder, ir_atomic_operation((IrAtomic)atomic->imm), old, operand);
    }
}

void ir_emit_check(IrBuilder *builder, IrValue *holds, uint32_t fault) {
    holds = ir_resolve(holds);
    if (!ir_is_constant(holds, 1)) ir_emit(builder, IR_CHECK, IR_VOID, fault, &holds, 1);
}

IrValue *ir_emit_local_index(IrBuilder *builder, const uint32_t group_size[3]) {
    IrValue *index = ir_constant(builder->function, IR_I32, 0);
    for (uint32_t axis = 3; axis-- > 0;) {
        IrValue *local = ir_place(builder->function, (IrPlace)axis, group_size[axis] - 1);
        index = ir_emit_binary(builder, IR_ADD, ir_emit_immediate(builder, IR_MUL, index, group_size[axis]), local);
    }
    return index;
}
