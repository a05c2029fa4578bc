// Checks the rules that every pass may assume and must keep: well-formed blocks and edges, operand counts and types,
// and that each definition dominates its uses.
#pragma once

#include "ir/ir.h"

// Returns NULL, or a description of the first broken rule. Operations that only lowering makes get no type checks.
const char *ir_verify_function(const IrFunction *function, Arena *arena);
