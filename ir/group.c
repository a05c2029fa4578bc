#include "ir/group.h"

#include "ir/builder.h"

bool ir_holds_barrier(const IrBlock *block) {
    IR_EACH_VALUE (value, block)
        if (ir_is_group_barrier(value)) return true;
    return false;
}

bool ir_has_barriers(const IrFunction *function) {
    IR_EACH_BLOCK (block, function)
        if (ir_holds_barrier(block)) return true;
    return false;
}

IrValue *ir_emit_local_index(IrBuilder *builder, const uint32_t group_size[3]) {
    IrValue *index = ir_constant(builder->function, IR_I32, 0);
    for (uint32_t axis = 3; axis-- > 0;) {
        IrValue *local = ir_place(builder->function, (IrPlace)axis, group_size[axis] - 1);
        index = ir_emit_binary(builder, IR_ADD, ir_emit_immediate(builder, IR_MUL, index, group_size[axis]), local);
    }
    return index;
}
