// Estimates how far apart the values of neighbouring work items lie, which for an address tells how many cache lines a
// subgroup touches with it.
#pragma once

#include "ir/analysis/dominators.h"

enum { IR_SCATTERED = 128 }; // a stride in bytes from which each work item has a line of its own

// By value: about how much it grows from one work item to the next on this axis, up to IR_SCATTERED.
const uint32_t *ir_find_strides(const IrDominators *dominators, uint32_t axis, Arena *arena);
