// Sums up what a kernel does with each buffer, so that the runtime transfers no more than it must.
#pragma once

#include "ir/analysis/points_to.h"
#include "ir/analysis/ranges.h"

typedef struct IrAccesses {
    VEC(c2s_access) accesses;
    IrExpressions expressions; // some may be unused
} IrAccesses;

// Also sets `first_access` and `access_count` in the kernel's buffers. The result lives in the kernel's arena.
IrAccesses ir_summarize_accesses(IrKernel *kernel, const IrPointsTo *points_to);
