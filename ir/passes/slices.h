// Cuts an alloc into slices that every access covers either wholly or not at all, and reads and writes them as
// variables. A slice that is smaller than its type holds zeros above its bytes.
#pragma once

#include "ir/fold/build.h"
#include "ir/passes/variables.h"

typedef struct IrAccess {
    uint64_t offset;
    uint32_t size;
    IrType type; // IR_VOID for a stored constant, which fits any type
    bool reads;
} IrAccess;

typedef VEC(IrAccess) IrAccessList;

typedef struct IrSlice {
    uint64_t offset;
    uint32_t size;
    bool is_read; // what is written to any other is dropped
    IrVariable variable;
} IrSlice;

typedef VEC(IrSlice) IrSliceList;

IrSliceList ir_cut_slices(IrAccessList accesses, Arena *arena);
// The access must be one that the slices were cut for.
bool ir_is_any_slice_read(IrSliceList slices, IrAccess access);
IrValue *ir_read_slices(IrSsaBuilder *ssa, IrBuilder *builder, IrSliceList slices, IrAccess access);
void ir_write_slices(IrSsaBuilder *ssa, IrBuilder *builder, IrSliceList slices, IrAccess access, IrValue *value);
// What a load of `type` gives after a store of `value`, both of `size` bytes.
IrValue *ir_emit_reinterpret(IrBuilder *builder, IrValue *value, uint32_t size, IrType type);
