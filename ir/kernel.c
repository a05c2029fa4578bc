// The arguments of a kernel, and the remarks on it.
#include "ir/kernel.h"

void ir_remark(IrKernel *kernel, IrRemarkKind kind, const IrLocation *location, const char *text) {
    VEC_PUSH(kernel->arena, kernel->remarks, (IrRemark){kind, location, text});
}

static bool is_same_argument(const c2s_argument *a, const c2s_argument *b) {
    return a->kind == b->kind && a->source == b->source && a->detail == b->detail && a->size == b->size;
}

IrValue *ir_kernel_argument(IrKernel *kernel, IrType type, c2s_argument argument) {
    uint32_t index = 0;
    while (index < kernel->arguments.count && !is_same_argument(&kernel->arguments.items[index], &argument)) index++;
    if (index == kernel->arguments.count) VEC_PUSH(kernel->arena, kernel->arguments, argument);
    IrValue *value = ir_floating(kernel->function, IR_ARGUMENT, type, index);
    if (argument.kind == C2S_ARGUMENT_LENGTH || argument.kind == C2S_ARGUMENT_DIMENSION) value->zero_bits = 1;
    if (argument.kind == C2S_ARGUMENT_VALUE && argument.size < ir_type_size(type))
        value->zero_bits = (uint8_t)(8 * (ir_type_size(type) - argument.size));
    return value;
}
