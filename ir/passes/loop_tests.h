// Builds tests, made once before a loop, that imply a condition in all its iterations and those of the loops inside it.
#pragma once

#include "ir/analysis/counters.h"
#include "ir/passes/loop_nest.h"

typedef struct IrLoopTester {
    const IrLoopNest *nest;
    const IrCounter *counters; // by loop index
    const IrLoop *loop;
    IrBuilder builder; // at a place where all that the loop does not change is known
    const IrBlock *user;
    uint32_t steps;
} IrLoopTester;

// Returns a bool that is true only if this check in the loop cannot fail, or NULL. It may add values in either case.
IrValue *ir_emit_loop_test(IrLoopTester *tester, const IrValue *check);
