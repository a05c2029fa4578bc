// Unroll-and-jam across work items. Neighbours that take the same branches run in step: the blocks stay as they are,
// and each value is repeated once for every work item that it differs in. Work items have no order among themselves,
// so any interleaving is one that a launch could have had, whatever the buffers share.
#include "ir/fold/fold.h"
#include "ir/variants/plan.h"

enum { AXIS_BITS = 7 };

static uint8_t dependence_of(const uint8_t *dependences, const IrValue *value) {
    if (value->op == IR_INDEX) return (uint8_t)(1U << value->imm);
    return dependences[value->id];
}

const uint8_t *ir_find_dependences(const IrFunction *function, Arena *arena) {
    uint8_t *dependences = ARENA_ARRAY(arena, uint8_t, function->value_count);
    IrBlockList order = ir_order_blocks(function, arena);
    for (bool changed = true; changed;) {
        changed = false;
        VEC_EACH (block, order) {
            IR_EACH_VALUE (value, *block) {
                uint8_t bits = value->op == IR_PHI || ir_has_property(value, IR_READS) ? IR_DEPENDS_ON_DATA : 0;
                for (uint32_t index = 0; index < value->operand_count; index++) {
                    const IrValue *operand = ir_operand(value, index);
                    bits |= dependences[operand->id] = dependence_of(dependences, operand);
                }
                changed |= bits != dependences[value->id];
                dependences[value->id] = bits;
            }
        }
    }
    return dependences;
}

static bool is_mergeable(const IrValue *value) {
    for (uint32_t index = 0; index < value->operand_count; index++) {
        const IrValue *operand = ir_operand(value, index);
        IrOp op = operand->op;
        if (!operand->block && op != IR_CONST && op != IR_ARGUMENT && op != IR_DATA && op != IR_INDEX && op != IR_TRAIT)
            return false;
    }
    switch (value->op) {
    case IR_PHI:
    case IR_LOAD:
    case IR_STORE:
    case IR_CHECK:
    case IR_JUMP:
    case IR_BRANCH:
    case IR_RETURN: return true;
    default: return ir_has_property(value, IR_PURE | IR_PARTIAL) && value->op >= IR_ADD && value->op <= IR_TAG;
    }
}

const IrValue *ir_find_merge_obstacle(const IrFunction *function, uint32_t axis, Arena *arena) {
    const uint8_t *dependences = ir_find_dependences(function, arena);
    IR_EACH_BLOCK (block, function) {
        IR_EACH_VALUE (value, block) {
            if (!is_mergeable(value) || (value->op == IR_BRANCH && dependences[value->id] >> axis & 1)) return value;
        }
    }
    return NULL;
}

// ---- Merging

typedef struct Merger {
    Arena scratch;
    IrFunction *function;
    const uint32_t *items;
    uint32_t item_count;
    const uint8_t *dependences;
    uint32_t *leaders[AXIS_BITS + 1]; // by dependence and work item: the first that has the same value
    IrValue ***copies;                // by value and work item
    IrValueList stores;               // that are yet to be repeated
} Merger;

static uint32_t position_on(const Merger *merger, uint32_t item, uint32_t axis) {
    for (uint32_t faster = 0; faster < axis; faster++) item /= merger->items[faster];
    return item % merger->items[axis];
}

static void find_leaders(Merger *merger) {
    for (uint32_t bits = 0; bits <= AXIS_BITS; bits++) {
        uint32_t *leaders = merger->leaders[bits] = ARENA_ARRAY(&merger->scratch, uint32_t, merger->item_count);
        for (uint32_t item = 0; item < merger->item_count; item++) {
            for (uint32_t axis = 3; axis-- > 0;)
                leaders[item] =
                    leaders[item] * merger->items[axis] + (bits >> axis & 1) * position_on(merger, item, axis);
        }
    }
}

static uint32_t leader_of(const Merger *merger, const IrValue *value, uint32_t item) {
    return merger->leaders[merger->dependences[value->id] & AXIS_BITS][item];
}

// The first work item keeps the original.
static IrValue **find_copy(Merger *merger, IrValue *value, uint32_t item) {
    IrValue ***copies = &merger->copies[value->id];
    if (!*copies) {
        *copies = ARENA_ARRAY(&merger->scratch, IrValue *, merger->item_count);
        **copies = value;
    }
    return &(*copies)[leader_of(merger, value, item)];
}

static IrValue *operand_for(Merger *merger, const IrValue *user, uint32_t index, uint32_t item) {
    IrValue *operand = ir_operand(user, index);
    IrValue **copy = find_copy(merger, operand, item);
    if (!*copy) { // an index, which is all that differs without standing in a block
        IrBuilder builder = ir_build_before(merger->function->entry->first);
        *copy = ir_emit_immediate(&builder, IR_ADD, operand, position_on(merger, item, (uint32_t)operand->imm));
    }
    return *copy;
}

static void repeat(Merger *merger, IrValue *value, uint32_t item, IrValue *before) {
    if (leader_of(merger, value, item) != item) return;
    IrBuilder builder = ir_build_before(before);
    builder.location = value->location;
    IrValue *operands[3];
    for (uint32_t index = 0; index < value->operand_count; index++)
        operands[index] = operand_for(merger, value, index, item);
    *find_copy(merger, value, item) = ir_emit_like(&builder, value, operands);
}

// Stores to one buffer go work item by work item, which is the order of their addresses.
static void flush_stores(Merger *merger, IrValue *before) {
    VEC_EACH (store, merger->stores) ir_place_value(*store, before->block, before);
    for (uint32_t item = 1; item < merger->item_count; item++) {
        VEC_EACH (store, merger->stores) repeat(merger, *store, item, before);
    }
    merger->stores.count = 0;
}

static bool ends_stores(const Merger *merger, const IrValue *value) {
    if (!merger->stores.count) return false;
    if (value->op != IR_STORE) return ir_has_property(value, IR_READS | IR_ENDS_BLOCK | IR_THROWS);
    return ir_pointer_base(ir_operand(value, 0)) != ir_pointer_base(ir_operand(merger->stores.items[0], 0));
}

static void merge_value(Merger *merger, IrValue *value) {
    if (ends_stores(merger, value)) flush_stores(merger, value);
    if (value->op == IR_STORE) {
        VEC_PUSH(&merger->scratch, merger->stores, value);
    } else if (value->op == IR_PHI) {
        for (uint32_t item = 1; item < merger->item_count; item++) {
            IrValue **copy = find_copy(merger, value, item);
            if (!*copy) *copy = ir_add_phi(value->block, value->type);
        }
    } else if (!ir_has_property(value, IR_ENDS_BLOCK)) {
        IrValue *next = value->next;
        for (uint32_t item = 1; item < merger->item_count; item++) repeat(merger, value, item, next);
    }
}

static void connect_phi(Merger *merger, IrValue *phi) {
    for (uint32_t item = 1; item < merger->item_count; item++) {
        for (uint32_t index = 0; leader_of(merger, phi, item) == item && index < phi->operand_count; index++)
            ir_add_phi_operand(*find_copy(merger, phi, item), operand_for(merger, phi, index, item));
    }
}

IrFunction *ir_merge_items(const IrFunction *function, const uint32_t items[3], Arena *arena) {
    Merger merger = {
        .function = ir_copy_function(function, arena), .items = items, .item_count = items[0] * items[1] * items[2]};
    merger.dependences = ir_find_dependences(merger.function, &merger.scratch);
    merger.copies = ARENA_ARRAY(&merger.scratch, IrValue **, merger.function->value_count);
    find_leaders(&merger);
    IrValueList values = {0};
    IrBlockList order = ir_order_blocks(merger.function, &merger.scratch);
    VEC_EACH (block, order) {
        IR_EACH_VALUE (value, *block) VEC_PUSH(&merger.scratch, values, value);
    }
    VEC_EACH (value, values) merge_value(&merger, *value);
    VEC_EACH (value, values) {
        if ((*value)->op == IR_PHI) connect_phi(&merger, *value);
    }
    arena_free(&merger.scratch);
    return merger.function;
}
