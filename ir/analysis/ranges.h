// Expresses the values that an integer can take over a launch in terms of the launch's arguments and indices.
#pragma once

#include "ir/analysis/counters.h"
#include "ir/kernel.h"

typedef VEC(c2s_expression) IrExpressions;

typedef enum IrShape {
    IR_SHAPE_UNIFORM, // one value for the whole launch
    IR_SHAPE_AFFINE,  // one value for each work item, affine in its indices
    IR_SHAPE_LOOSE,
} IrShape;

// The value is congruent, modulo its width, to a number in the expression's range.
typedef struct IrRange {
    uint32_t expression; // C2S_NONE if nothing is known
    IrShape shape;
    bool is_exact; // the value, read as signed, is that number
} IrRange;

typedef struct IrRanges {
    const IrKernel *kernel;
    Arena *arena;
    IrExpressions expressions;
    Map interned;
    IrDominators dominators;
    IrLoops loops;
    IrCounter *counters; // by loop
    IrRange **known;     // by value
    bool *is_checked;    // by value: a zext of what a check has shown not to be negative
    uint32_t depth;
    // If set, has the last word on each value's range.
    IrRange (*revise)(void *context, const IrValue *value, IrRange computed);
    void *context;
} IrRanges;

IrRanges ir_prepare_ranges(const IrKernel *kernel, Arena *arena);
// The range of an integer where `user` uses it. For a pointer, that of its offset from the start of its root.
IrRange ir_range_of(IrRanges *ranges, const IrValue *value, const IrBlock *user);
IrRange ir_constant_range(IrRanges *ranges, int64_t constant);
IrRange ir_argument_range(IrRanges *ranges, uint32_t argument);
// These two make a range exact. It is unbounded where the value may have wrapped, or for the second, be negative.
IrRange ir_signed_range(IrRanges *ranges, IrRange range, IrType type);
IrRange ir_unsigned_range(IrRanges *ranges, IrRange range, IrType type);
bool ir_is_counter(const IrRanges *ranges, const IrValue *value);
// `kind` takes two operands.
IrRange ir_combine_ranges(IrRanges *ranges, c2s_expression_kind kind, IrRange a, IrRange b);
