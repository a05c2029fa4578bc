// What the checks and branches above a place say about values. The user walks the blocks in the dominator tree's
// pre-order: it enters each block, and reports each check as it passes it.
#pragma once

#include "ir/analysis/dominators.h"

// The ways in which a can relate to b; a set of them is a mask. For floats the first three are used, and the fourth
// stands for "unordered".
typedef enum IrRelation {
    IR_EQUAL = 1,
    IR_LESS = 2,           // signed and unsigned
    IR_GREATER = 4,        // signed and unsigned
    IR_SIGNED_LESS = 8,    // but unsigned greater
    IR_UNSIGNED_LESS = 16, // but signed greater
    IR_ANY_RELATION = 31,
} IrRelation;

// While control is below `block`, a value relates to `other` in one of these ways.
typedef struct IrFact {
    const IrBlock *block;
    IrValue *other;
    unsigned relations;
    struct IrFact *previous;
} IrFact;

typedef struct IrFacts {
    IrFunction *function;
    const IrDominators *dominators;
    Arena *arena;
    const IrBlock *block;
    uint32_t value_count;
    IrFact **by_value;  // the facts about each value, newest first
    IrFact **constants; // by value id: that it equals a constant
    Map by_pair;        // the sum of the facts about two values
} IrFacts;

IrFacts ir_create_facts(IrFunction *function, const IrDominators *dominators, Arena *arena);
void ir_enter_block(IrFacts *facts, const IrBlock *block);
void ir_assume(IrFacts *facts, IrValue *condition, bool holds);

// The relations of a comparison's operands for which it holds.
unsigned ir_comparison_relations(IrOp op);
// The relations of b to a.
unsigned ir_mirror_relations(unsigned relations, IrType type);
unsigned ir_known_relations(IrFacts *facts, const IrValue *a, const IrValue *b);
// The constant that an integer or bool is here, or NULL.
IrValue *ir_known_constant(IrFacts *facts, const IrValue *value);
// The newest fact about a value that holds here; all before it hold too.
const IrFact *ir_facts_about(IrFacts *facts, const IrValue *value);
