#include "ir/passes/slices.h"

#include <stdlib.h>

static int compare_offsets(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static IrSlice *find_slice(IrSliceList slices, uint64_t offset) {
    uint32_t low = 0;
    for (uint32_t high = slices.count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(slices.items[middle].offset <= offset ? &low : &high) = middle;
    }
    return &slices.items[low];
}

// A pointer outranks other types, so that it stays clear where it points.
static IrType agree_on_type(IrType a, IrType b, uint32_t size) {
    if (a == IR_VOID || b == IR_VOID || a == b) return a == IR_VOID ? b : a;
    return a == IR_PTR || b == IR_PTR ? IR_PTR : ir_integer_of_size(size);
}

// The last slice only marks the end.
IrSliceList ir_cut_slices(IrAccessList accesses, Arena *arena) {
    size_t cut_count = 2 * (size_t)accesses.count;
    uint64_t *cuts = ARENA_ARRAY(arena, uint64_t, cut_count);
    for (size_t i = 0; i < accesses.count; i++) {
        cuts[2 * i] = accesses.items[i].offset;
        cuts[2 * i + 1] = accesses.items[i].offset + accesses.items[i].size;
    }
    qsort(cuts, cut_count, sizeof *cuts, compare_offsets);
    IrSliceList slices = {0};
    for (size_t i = 0; i < cut_count; i++)
        if (i == 0 || cuts[i] != cuts[i - 1]) VEC_PUSH(arena, slices, (IrSlice){.offset = cuts[i]});
    VEC_EACH (access, accesses) {
        for (IrSlice *slice = find_slice(slices, access->offset); slice->offset < access->offset + access->size;
             slice++) {
            slice->is_read |= access->reads;
            slice->size = (uint32_t)(slice[1].offset - slice->offset);
            if (slice->size == access->size)
                slice->variable.type = agree_on_type(slice->variable.type, access->type, slice->size);
        }
    }
    VEC_EACH (slice, slices)
        if (slice->variable.type == IR_VOID) slice->variable.type = ir_integer_of_size(slice->size);
    return slices;
}

bool ir_is_any_slice_read(IrSliceList slices, IrAccess access) {
    for (IrSlice *slice = find_slice(slices, access.offset); slice->offset < access.offset + access.size; slice++)
        if (slice->is_read) return true;
    return false;
}

IrValue *ir_emit_reinterpret(IrBuilder *builder, IrValue *value, uint32_t size, IrType type) {
    value = ir_convert_bits(builder, value, type);
    if (size >= ir_type_size(type)) return value;
    return ir_emit_immediate(builder, IR_AND, value, (int64_t)((UINT64_C(1) << 8 * size) - 1));
}

IrValue *ir_read_slices(IrSsaBuilder *ssa, IrBuilder *builder, IrSliceList slices, IrAccess access) {
    IrSlice *slice = find_slice(slices, access.offset);
    IrValue *whole = ir_read_variable(ssa, &slice->variable, builder->block);
    if (slice->size == access.size) return ir_convert_bits(builder, whole, access.type);
    IrType integer = ir_integer_of_size(access.size);
    whole = ir_convert_bits(builder, whole, integer);
    for (slice++; slice->offset < access.offset + access.size; slice++) {
        IrValue *part = ir_convert_bits(builder, ir_read_variable(ssa, &slice->variable, builder->block), integer);
        part = ir_emit_immediate(builder, IR_SHL, part, (int64_t)(8 * (slice->offset - access.offset)));
        whole = ir_emit_binary(builder, IR_OR, whole, part);
    }
    return ir_convert_bits(builder, whole, access.type);
}

void ir_write_slices(IrSsaBuilder *ssa, IrBuilder *builder, IrSliceList slices, IrAccess access, IrValue *value) {
    IrSlice *slice = find_slice(slices, access.offset);
    if (slice->size != access.size) value = ir_convert_bits(builder, value, ir_integer_of_size(access.size));
    for (; slice->offset < access.offset + access.size; slice++) {
        if (!slice->is_read) continue;
        int64_t shift = (int64_t)(8 * (slice->offset - access.offset));
        IrValue *part = shift ? ir_emit_immediate(builder, IR_LSHR, value, shift) : value;
        part = ir_emit_reinterpret(builder, part, slice->size, slice->variable.type);
        ir_write_variable(ssa, &slice->variable, builder->block, part);
    }
}
