// The immediates of the operations by which work items cooperate.
#pragma once

#include "ir/ir.h"

enum { IR_LARGEST_SUBGROUP = 64, IR_NO_AXIS = 3 };

typedef enum IrPlace {
    IR_PLACE_LOCAL_X, // within the group; the next two follow by axis
    IR_PLACE_LOCAL_Y,
    IR_PLACE_LOCAL_Z,
    IR_PLACE_GROUP_INDEX, // within the whole launch
    IR_PLACE_LANE,
    IR_PLACE_SUBGROUP_SIZE,
    IR_PLACE_LOCAL_INDEX, // these two are only asked for: they follow from the group's size
    IR_PLACE_GROUP_SIZE,
    IR_PLACE_GROUP_X, // within the dispatch; only lowering makes these three
    IR_PLACE_GROUP_Y,
    IR_PLACE_GROUP_Z,
} IrPlace;

// A `place` carries the largest number that it can be.
static inline IrValue *ir_place(IrFunction *function, IrPlace place, uint32_t largest) {
    return largest ? ir_floating(function, IR_PLACE, IR_I32, (uint64_t)largest << 8 | place)
                   : ir_constant(function, IR_I32, 0);
}

static inline IrPlace ir_place_kind(const IrValue *place) { return (IrPlace)(place->imm & UINT8_MAX); }

static inline uint32_t ir_largest_place(const IrValue *place) { return (uint32_t)(place->imm >> 8); }

// The axis along which a value counts work items, as an index and a place in the group do; else IR_NO_AXIS.
static inline uint32_t ir_counted_axis(const IrValue *value) {
    if (value->op == IR_INDEX) return (uint32_t)value->imm;
    return value->op == IR_PLACE && ir_place_kind(value) <= IR_PLACE_LOCAL_Z ? ir_place_kind(value) : IR_NO_AXIS;
}

// Each works on the lanes of a subgroup that reach it together.
typedef enum IrAcross {
    IR_ACROSS_SUM, // these three take any number
    IR_ACROSS_INCLUSIVE_SUM,
    IR_ACROSS_EXCLUSIVE_SUM,
    IR_ACROSS_UMIN,
    IR_ACROSS_UMAX,
    IR_ACROSS_SMIN,
    IR_ACROSS_SMAX,
    IR_ACROSS_SHUFFLE,    // an i32, and the lane to read
    IR_ACROSS_BALLOT_LOW, // these three take a bool
    IR_ACROSS_BALLOT_HIGH,
    IR_ACROSS_ANY,
} IrAcross;

// The bits of a `barrier` or a `fence`.
typedef enum IrSync {
    IR_SYNC_SUBGROUP = 1 << 0, // the barrier is for a subgroup, and for shared memory alone
    IR_SYNC_ACQUIRE = 1 << 1,  // what the fence does
    IR_SYNC_RELEASE = 1 << 2,
    IR_SYNC_DEVICE_MEMORY = 1 << 3, // set by lowering: it orders more than shared memory
    IR_SYNC_DEVICE_SCOPE = 1 << 4,  // set by lowering: other groups rely on it
} IrSync;

static inline bool ir_is_group_barrier(const IrValue *value) {
    return value->op == IR_BARRIER && !(value->imm & IR_SYNC_SUBGROUP);
}

// Whether the block, or the function, has a barrier for the whole group.
bool ir_holds_barrier(const IrBlock *block);
bool ir_has_barriers(const IrFunction *function);
