// Ways around faults of NVIDIA's driver. They cost next to nothing, so every device gets them.
#pragma once

#include "ir/lower/lower.h"

// Expands 64-bit divisions, and hides three-way comparisons. Nothing may simplify control flow after it.
void ir_lower_wide_integers(IrLowering *lowering);
// Makes each bool variable of a loop seem to depend on its last value. The function must be structured.
void ir_hide_settled_flags(IrFunction *function);
