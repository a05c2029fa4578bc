// Finds how many low bits of each integer and pointer are always zero. Loops are solved optimistically.
#pragma once

#include "ir/analysis/points_to.h"
#include "ir/kernel.h"

typedef struct IrAlignment IrAlignment;

IrAlignment *ir_find_alignment(const IrKernel *kernel, const IrPointsTo *points_to, Arena *arena);
// A power of two up to 16 that divides the value, which must be older than the analysis.
uint32_t ir_alignment_of(const IrAlignment *alignment, const IrValue *value);
