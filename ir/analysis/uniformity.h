// Finds the blocks that some work items of a group may run while others, which do not throw, pass them by.
#pragma once

#include "ir/analysis/convergence.h"
#include "ir/analysis/points_to.h"

// By block id: the branch that splits the group before the block, or NULL if the group stays together. `group_size` is
// by axis. A load at an address that the whole group agrees on counts as giving them all the same.
const IrValue **ir_find_divergence(const IrPointsTo *points_to, const IrConvergence *convergence,
                                   const uint32_t group_size[3]);
