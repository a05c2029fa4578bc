// Builds SSA form for variables. The caller walks the blocks in the dominator tree's pre-order, and reports each read
// and write. Phis appear only where a read needs them. A variable that would need too many stays in memory.
#pragma once

#include "ir/analysis/dominators.h"

typedef struct IrBinding {
    IrBlock *block;
    IrValue *value;
} IrBinding;

typedef struct IrVariable {
    IrType type;
    IrBinding current;     // the latest read or write
    VEC(IrBinding) writes; // the last of each block. The first comes before all others, and its block dominates them.
    VEC(IrBinding) reads;  // stand-ins for what it holds on entry to a block
} IrVariable;

typedef struct IrSsaBuilder {
    IrFunction *function;
    const IrDominators *dominators;
    Arena *scratch;
    bool favours_references;
    // The rest is set when it is first needed.
    IrBlockList *frontiers; // these two by block id
    struct IrBlockState *states;
    uint32_t stamp;
    uint64_t steps, budget;
} IrSsaBuilder;

void ir_write_variable(IrSsaBuilder *ssa, IrVariable *variable, IrBlock *block, IrValue *value);
// The result may be a stand-in, which ir_finish_variable replaces.
IrValue *ir_read_variable(IrSsaBuilder *ssa, IrVariable *variable, IrBlock *block);
void ir_finish_variable(IrSsaBuilder *ssa, const IrVariable *variable);
