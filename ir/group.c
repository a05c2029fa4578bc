#include "ir/group.h"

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
