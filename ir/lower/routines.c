// Each routine is copied once for a kernel and stays a function of its own, so that modules stay small.
#include "ir/builder.h"
#include "ir/lower/lower.h"
#include "ir/passes.h"

typedef struct Routine {
    bool is_looked_up;
    IrFunction *copy; // NULL to use the device's instruction
} Routine;

static IrFunction *find_copy(IrLowering *lowering, Routine *routine, const IrValue *value) {
    const IrModule *module = lowering->function->module;
    if (routine->is_looked_up) return routine->copy;
    routine->is_looked_up = true;
    const IrFunction *original = module->find_routine(module->context, value->op, value->type);
    if (!original) return NULL;
    routine->copy = ir_copy_function(original, lowering->arena);
    routine->copy->is_pure = true;
    ir_simplify(routine->copy);
    VEC_PUSH(lowering->arena, lowering->routines, routine->copy);
    return routine->copy;
}

void ir_lower_routines(IrLowering *lowering) {
    bool is_exact = lowering->function->module->find_routine && !(lowering->kernel->flags & C2S_KERNEL_FAST_MATH);
    Routine routines[IR_OP_COUNT][IR_TYPE_COUNT] = {0};
    IR_EACH_BLOCK (block, lowering->function) {
        IR_EACH_VALUE (value, block) {
            if (value->op != IR_FDIV && value->op != IR_FSQRT && value->op != IR_FMA) continue;
            IrFunction *routine = is_exact ? find_copy(lowering, &routines[value->op][value->type], value) : NULL;
            if (routine) {
                IrBuilder builder = ir_build_before(value);
                ir_replace_value(value, ir_emit_call(&builder, routine, value->operands));
            } else {
                value->op = value->op == IR_FDIV ? IR_HW_DIV : value->op == IR_FSQRT ? IR_HW_SQRT : IR_HW_FMA;
            }
        }
    }
}
