// Accesses to the group's arrays, and the atomics that a device may lack, for the pass that lowers memory.
#pragma once

#include "ir/fold/build.h"
#include "ir/lower/lower.h"

// Bytes of a shared array that lie within one of its elements.
typedef struct IrSharedBytes {
    const IrLowering *lowering;
    uint32_t array;
    IrValue *address;
    uint32_t size, alignment;
} IrSharedBytes;

// These take and give an i64 for 8 bytes, and else an i32.
IrValue *ir_load_shared(IrBuilder *builder, IrSharedBytes bytes);
void ir_store_shared(IrBuilder *builder, IrSharedBytes bytes, IrValue *bits);
IrValue *ir_lower_shared_atomic(IrBuilder *builder, IrSharedBytes bytes, const IrValue *atomic);

// Adds floats in device memory, by the device's instruction where it has one.
IrValue *ir_lower_float_add(IrBuilder *builder, IrDeviceAccess access, const IrValue *atomic);

static inline uint64_t ir_shared_access(uint32_t array, IrAtomic atomic) {
    IrSharedAccess access = {.imm = 0};
    access.array = array;
    access.atomic = (uint8_t)atomic;
    return access.imm;
}

static inline IrType ir_shared_type(const IrSharedArray *array) { return array->unit == 8 ? IR_I64 : IR_I32; }

static inline uint32_t ir_shared_length(const IrSharedArray *array) {
    return array->size ? (array->size + array->unit - 1) / array->unit : 1;
}
