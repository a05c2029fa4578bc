// The least and greatest that an integer can be at a place, read as signed, from its operands, the facts that hold
// there, and how loops step it. The user walks as facts.h says, and reports each value and the end of each block. A
// walk learns from the one before it what comes round each loop. Only an edge with a block of its own has its condition
// seen.
#pragma once

#include "ir/analysis/facts.h"

typedef struct IrInterval {
    int64_t low, high;
} IrInterval;

// What holds of a value wherever it is used.
typedef struct IrBounds {
    IrInterval interval;
    bool never_wraps;
    bool always_rises, always_falls; // of a phi, from each iteration to the next; it may also stay
    // Gathered since a phi was last defined: its operands on forward edges and on back edges, and whether the latter
    // can be above or below the phi itself.
    IrInterval entering, returning;
    bool rises, falls;
} IrBounds;

typedef struct IrIntervals {
    Arena *arena;
    IrFacts facts; // the user makes these anew for each walk
    uint32_t value_count;
    IrBounds **bounds; // by value id
} IrIntervals;

IrIntervals ir_create_intervals(const IrFunction *function, Arena *arena);
void ir_define_interval(IrIntervals *intervals, const IrValue *value);
void ir_leave_block(IrIntervals *intervals, const IrBlock *block);

IrInterval ir_interval_of(IrIntervals *intervals, const IrValue *value);
// Whether an add, sub or mul gives the true result here.
bool ir_never_wraps(IrIntervals *intervals, const IrValue *value);
// The operand with which a phi that never rises, or never falls, starts; NULL if there is no such one.
const IrValue *ir_monotone_start(const IrIntervals *intervals, const IrValue *value, bool never_rises);
// The IrRelation bits that two integers can have here.
unsigned ir_possible_relations(IrIntervals *intervals, const IrValue *a, const IrValue *b);

// ---- Arithmetic on intervals

static inline IrInterval ir_whole_interval(IrType type) {
    if (type == IR_BOOL) return (IrInterval){0, 1};
    return type == IR_I32 ? (IrInterval){INT32_MIN, INT32_MAX} : (IrInterval){INT64_MIN, INT64_MAX};
}

static inline int64_t ir_lesser(int64_t a, int64_t b) { return a < b ? a : b; }

static inline int64_t ir_greater(int64_t a, int64_t b) { return a < b ? b : a; }

static inline IrInterval ir_hull(IrInterval a, IrInterval b) {
    return (IrInterval){ir_lesser(a.low, b.low), ir_greater(a.high, b.high)};
}

// Sets the interval of an add, sub or mul, and returns true, if it cannot wrap.
bool ir_exact_interval(IrOp op, IrType type, IrInterval a, IrInterval b, IrInterval *result);
// The interval of a unary or binary operation on integers.
IrInterval ir_transfer_interval(const IrValue *value, IrInterval a, IrInterval b);
