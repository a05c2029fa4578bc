// Marks what effects need, and removes the rest, cycles of phis included.
#include "ir/passes/steps.h"

bool ir_remove_dead_values(IrFunction *function) {
    Arena scratch = {0};
    bool *live = ARENA_ARRAY(&scratch, bool, function->value_count);
    IrValueList pending = {0};
    IR_EACH_BLOCK (block, function) {
        IR_EACH_VALUE (value, block) {
            if (!ir_has_effect(value)) continue;
            live[value->id] = true;
            VEC_PUSH(&scratch, pending, value);
        }
    }
    while (pending.count) {
        const IrValue *value = VEC_POP(pending);
        for (uint32_t i = 0; i < value->operand_count; i++) {
            IrValue *operand = ir_operand(value, i);
            if (live[operand->id]) continue;
            live[operand->id] = true;
            VEC_PUSH(&scratch, pending, operand);
        }
    }
    bool changed = false;
    IR_EACH_BLOCK (block, function) {
        IR_EACH_VALUE (value, block) {
            if (live[value->id]) continue;
            ir_remove_value(value);
            changed = true;
        }
    }
    arena_free(&scratch);
    return changed;
}
