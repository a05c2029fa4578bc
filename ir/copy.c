#include "ir/copy.h"

#include <assert.h>
#include <string.h>

static const IrLocation *nest_location(IrCopy *copy, const IrLocation *location) {
    const IrLocation *outer = copy->call ? copy->call->location : NULL;
    if (!location || !outer) return location ? location : outer;
    const uintptr_t key = (uintptr_t)location;
    void **nested = map_insert(copy->scratch, &copy->locations, &key, sizeof key);
    if (!*nested)
        *nested = arena_copy(copy->target->module->arena, &(IrLocation){.inner = location, .outer = outer},
                             sizeof(IrLocation));
    return *nested;
}

static IrValue *copy_operand(IrCopy *copy, const IrValue *operand) {
    IrValue **slot = &copy->values[operand->id];
    if (*slot) return *slot;
    assert(ir_has_property(operand, IR_FLOATING));
    if (copy->call && operand->op == IR_PARAM) return *slot = ir_operand(copy->call, (uint32_t)operand->imm);
    *slot = ir_floating(copy->target, operand->op, operand->type, operand->imm);
    if (operand->zero_bits) (*slot)->zero_bits = operand->zero_bits;
    return *slot;
}

static void copy_values(IrCopy *copy, const IrBlock *block) {
    for (const IrValue *value = block->first; value; value = value->next) {
        IrValue *twin =
            ir_create_value(copy->target, value->op, value->type, value->imm, value->operands, value->operand_count);
        twin->callee = value->callee;
        twin->is_variable = value->is_variable;
        twin->location = nest_location(copy, value->location);
        ir_place_value(twin, copy->blocks[block->id], NULL);
        copy->values[value->id] = twin;
    }
}

static void copy_links(IrCopy *copy, const IrBlock *block) {
    IrBlock *twin = copy->blocks[block->id];
    twin->successor_count = block->successor_count;
    for (uint32_t side = 0; side < block->successor_count; side++) {
        twin->successors[side] = copy->blocks[block->successors[side]->id];
        twin->edge_hints[side] = block->edge_hints[side];
    }
    VEC_EACH (predecessor, block->predecessors)
        VEC_PUSH(copy->target->arena, twin->predecessors, copy->blocks[(*predecessor)->id]);
    if (block->merge) twin->merge = copy->blocks[block->merge->id];
    if (block->latch) twin->latch = copy->blocks[block->latch->id];
    for (IrValue *value = twin->first; value; value = value->next)
        for (uint32_t i = 0; i < value->operand_count; i++)
            value->operands[i] = copy_operand(copy, ir_operand(value, i));
}

void ir_copy_body(IrCopy *copy, const IrFunction *source, IrBlock *previous) {
    if (source->excess) copy->target->excess = source->excess;
    copy->values = ARENA_ARRAY(copy->scratch, IrValue *, source->value_count);
    copy->blocks = ARENA_ARRAY(copy->scratch, IrBlock *, source->block_count);
    IR_EACH_BLOCK (block, source) {
        IrBlock *twin = copy->blocks[block->id] = ir_add_block(copy->target);
        if (previous) ir_move_block_after(twin, previous);
        previous = twin;
        copy_values(copy, block);
    }
    IR_EACH_BLOCK (block, source) copy_links(copy, block);
}

IrFunction *ir_copy_function(const IrFunction *function, Arena *arena) {
    const char *name = function->name ? arena_copy_text(arena, function->name, strlen(function->name)) : NULL;
    IrFunction *twin = ir_create_function(function->module, arena, name, function->result, function->parameters,
                                          function->parameter_count);
    twin->is_pure = function->is_pure;
    twin->owner = function->owner;
    Arena scratch = {0};
    IrCopy copy = {.target = twin, .scratch = &scratch};
    ir_copy_body(&copy, function, NULL);
    arena_free(&scratch);
    return twin;
}
