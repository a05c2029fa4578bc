#include "ir/builder.h"

#include <assert.h>

IrBuilder ir_build_at_end(IrBlock *block) { return (IrBuilder){.function = block->function, .block = block}; }

IrBuilder ir_build_before(IrValue *value) {
    return (IrBuilder){
        .function = value->block->function, .block = value->block, .before = value, .location = value->location};
}

IrValue *ir_emit(IrBuilder *builder, IrOp op, IrType type, uint64_t imm, IrValue *const *operands, uint32_t count) {
    IrValue *value = ir_create_value(builder->function, op, type, imm, operands, count);
    value->location = builder->location;
    ir_place_value(value, builder->block, builder->before);
    return value;
}

IrValue *ir_emit_alloc(IrBuilder *builder, IrValue *size, uint32_t tag) {
    return ir_emit(builder, IR_ALLOC, IR_PTR, tag, &size, 1);
}

void ir_emit_store(IrBuilder *builder, IrValue *address, IrValue *value, uint32_t size) {
    ir_emit(builder, IR_STORE, IR_VOID, size, (IrValue *[]){address, value}, 2);
}

IrValue *ir_emit_exception(IrBuilder *builder, uint32_t fault) {
    return ir_emit(builder, IR_EXCEPTION, IR_PTR, fault, NULL, 0);
}

static IrValue *emit_with_callee(IrBuilder *builder, IrOp op, IrFunction *callee, IrValue *const *arguments) {
    IrValue *call = ir_emit(builder, op, callee->result, 0, arguments, callee->parameter_count);
    call->callee = callee;
    return call;
}

IrValue *ir_emit_call(IrBuilder *builder, IrFunction *callee, IrValue *const *arguments) {
    return emit_with_callee(builder, IR_CALL, callee, arguments);
}

void ir_emit_jump(IrBuilder *builder, IrBlock *target) {
    ir_emit(builder, IR_JUMP, IR_VOID, 0, NULL, 0);
    ir_add_edge(builder->block, target);
}

void ir_emit_branch(IrBuilder *builder, IrValue *condition, IrBlock *if_true, IrBlock *if_false) {
    if (if_true == if_false) {
        ir_emit_jump(builder, if_true);
        return;
    }
    ir_emit(builder, IR_BRANCH, IR_VOID, 0, &condition, 1);
    ir_add_edge(builder->block, if_true);
    ir_add_edge(builder->block, if_false);
}

IrValue *ir_emit_invoke(IrBuilder *builder, IrFunction *callee, IrValue *const *arguments, IrBlock *returned,
                        IrBlock *threw) {
    assert(returned != threw);
    IrValue *invoke = emit_with_callee(builder, IR_INVOKE, callee, arguments);
    ir_add_edge(builder->block, returned);
    ir_add_edge(builder->block, threw);
    return invoke;
}

void ir_emit_return(IrBuilder *builder, IrValue *result) {
    ir_emit(builder, IR_RETURN, IR_VOID, 0, &result, result ? 1 : 0);
}

void ir_emit_throw(IrBuilder *builder, IrValue *exception) { ir_emit(builder, IR_THROW, IR_VOID, 0, &exception, 1); }
