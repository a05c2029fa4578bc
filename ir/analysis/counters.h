// Finds the loops that count: a value moves by a constant step until it passes a limit that the loop does not change.
#pragma once

#include "ir/analysis/loops.h"
#include "ir/fold/build.h"

// A branch out of a loop.
typedef struct IrLoopExit {
    IrBlock *block; // NULL for none
    uint32_t side;  // the successor that is outside
} IrLoopExit;

enum { IR_MAX_COUNTER_STEP = 1 << 16 };

typedef struct IrCounter {
    IrValue *phi;   // NULL if the loop does not count. Its header has one entry and one latch.
    uint32_t entry; // the index of that predecessor
    IrValue *start, *limit;
    int64_t step;
    IrLoopExit exit;
    bool tests_next;   // the exit compares the phi plus the step, and not the phi
    bool is_signed;    // the comparison
    bool is_inclusive; // the loop goes on at the limit itself
} IrCounter;

// The last exit that every iteration passes, outside inner loops; if `after` is given, the last before that one.
IrLoopExit ir_find_steady_exit(const IrLoops *loops, const IrDominators *dominators, const IrLoop *loop,
                               const IrBlock *after);
IrCounter ir_find_counter(const IrLoops *loops, const IrDominators *dominators, const IrLoop *loop);
// Whether a loop that counts in this way would go on, with this value and limit.
IrValue *ir_emit_counter_test(IrBuilder *builder, const IrCounter *counter, IrValue *value, IrValue *limit);
