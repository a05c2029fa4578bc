// Lavapipe 22 takes x * 0 for 0, and x + 0 for x, even where the module asks it to keep signed zeros and infinities.
// On the driver that cuts loops, which is that one, each constant zero becomes a zero that only the dispatch knows. On
// any other the choice folds away when the pipeline is built.
#include "ir/lower/edit.h"
#include "ir/lower/lower.h"

static IrValue *hide_zero(void *context, IrValue *value) {
    if (value->op != IR_CONST || (value->type != IR_F32 && value->type != IR_F64)) return NULL;
    uint64_t sign = UINT64_C(1) << (8 * ir_type_size(value->type) - 1);
    if (value->imm & ~sign) return NULL;

    IrBuilder *builder = context;
    IrType integer = value->type == IR_F32 ? IR_I32 : IR_I64;
    // No dispatch has 2^31 invocations on its last axis.
    IrValue *zero = ir_emit_immediate(builder, IR_LSHR, ir_floating(builder->function, IR_INVOCATION, IR_I32, 2), 31);
    IrValue *bits = ir_emit_convert(builder, IR_ZEXT, integer, zero);
    bits = ir_emit_binary(builder, IR_OR, bits, ir_constant(builder->function, integer, value->imm));
    IrValue *folds_zeros = ir_floating(builder->function, IR_TRAIT, IR_BOOL, C2S_TRAIT_CUTS_LOOPS);
    return ir_emit_ternary(builder, IR_SELECT, folds_zeros, ir_emit_convert(builder, IR_BITCAST, value->type, bits),
                           value);
}

void ir_hide_zeros(IrFunction *function) {
    IrBuilder prologue = ir_build_prologue(function);
    ir_substitute_floating(function, hide_zero, &prologue);
}
