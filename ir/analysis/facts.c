// Facts are kept in stacks. One that no longer holds is dropped when it is next looked at: in a pre-order, a block that
// does not dominate the current one will dominate no later one.
#include "ir/analysis/facts.h"

#include "ir/fold/fold.h"

enum { DEEPEST_CONDITION = 6 };

IrFacts ir_create_facts(IrFunction *function, const IrDominators *dominators, Arena *arena) {
    return (IrFacts){.function = function,
                     .dominators = dominators,
                     .arena = arena,
                     .value_count = function->value_count,
                     .by_value = ARENA_ARRAY(arena, IrFact *, function->value_count),
                     .constants = ARENA_ARRAY(arena, IrFact *, function->value_count)};
}

unsigned ir_comparison_relations(IrOp op) {
    switch (op) {
    case IR_NE: return IR_ANY_RELATION & ~(unsigned)IR_EQUAL;
    case IR_ULT: return IR_LESS | IR_UNSIGNED_LESS;
    case IR_ULE: return IR_LESS | IR_UNSIGNED_LESS | IR_EQUAL;
    case IR_SLT: return IR_LESS | IR_SIGNED_LESS;
    case IR_SLE: return IR_LESS | IR_SIGNED_LESS | IR_EQUAL;
    case IR_FLT: return IR_LESS;
    case IR_FLE: return IR_LESS | IR_EQUAL;
    default: return IR_EQUAL;
    }
}

static unsigned swap_bits(unsigned relations, unsigned a, unsigned b) {
    return (relations & ~(a | b)) | (relations & a ? b : 0) | (relations & b ? a : 0);
}

unsigned ir_mirror_relations(unsigned relations, IrType type) {
    relations = swap_bits(relations, IR_LESS, IR_GREATER);
    return ir_is_float(type) ? relations : swap_bits(relations, IR_SIGNED_LESS, IR_UNSIGNED_LESS);
}

static IrFact *drop_stale(const IrFacts *facts, IrFact *fact) {
    while (fact && !ir_dominates(facts->dominators, fact->block, facts->block)) fact = fact->previous;
    return fact;
}

static IrFact *push_fact(IrFacts *facts, IrFact *stack, IrValue *other, unsigned relations) {
    IrFact *fact = ARENA_NEW(facts->arena, IrFact);
    *fact = (IrFact){facts->block, other, relations, drop_stale(facts, stack)};
    return fact;
}

static void push_about(IrFacts *facts, IrFact **stacks, const IrValue *value, IrValue *other, unsigned relations) {
    if (value->op == IR_CONST || value->id >= facts->value_count) return;
    stacks[value->id] = push_fact(facts, stacks[value->id], other, relations);
}

static const IrFact *find_about(const IrFacts *facts, IrFact **stacks, const IrValue *value) {
    if (value->id >= facts->value_count) return NULL;
    return stacks[value->id] = drop_stale(facts, stacks[value->id]);
}

unsigned ir_known_relations(IrFacts *facts, const IrValue *a, const IrValue *b) {
    if (!find_about(facts, facts->by_value, a->op == IR_CONST ? b : a)) return IR_ANY_RELATION;
    const uint32_t key[] = {a->id, b->id};
    if (!map_find(&facts->by_pair, key, sizeof key)) return IR_ANY_RELATION;
    void **slot = map_insert(facts->arena, &facts->by_pair, key, sizeof key);
    const IrFact *fact = *slot = drop_stale(facts, *slot);
    return fact ? fact->relations : IR_ANY_RELATION;
}

static void relate(IrFacts *facts, const IrValue *a, IrValue *b, unsigned relations) {
    const uint32_t key[] = {a->id, b->id};
    void **slot = map_insert(facts->arena, &facts->by_pair, key, sizeof key);
    IrFact *known = drop_stale(facts, *slot);
    if (known) relations &= known->relations;
    *slot = push_fact(facts, known, b, relations);
    push_about(facts, facts->by_value, a, b, relations);
    if (relations == IR_EQUAL && b->op == IR_CONST && ir_is_integer(a->type))
        push_about(facts, facts->constants, a, b, IR_EQUAL);
}

static void assume(IrFacts *facts, IrValue *condition, bool holds, unsigned depth) {
    push_about(facts, facts->constants, condition, ir_constant(facts->function, IR_BOOL, holds), IR_EQUAL);
    if (depth == DEEPEST_CONDITION) return;
    if (condition->op == IR_NOT) {
        assume(facts, ir_operand(condition, 0), !holds, depth + 1);
    } else if (condition->op == (holds ? IR_AND : IR_OR)) {
        assume(facts, ir_operand(condition, 0), holds, depth + 1);
        assume(facts, ir_operand(condition, 1), holds, depth + 1);
    } else if (ir_has_property(condition, IR_COMPARES)) {
        IrValue *a = ir_operand(condition, 0);
        IrValue *b = ir_operand(condition, 1);
        unsigned relations = ir_comparison_relations(condition->op) ^ (holds ? 0 : (unsigned)IR_ANY_RELATION);
        relate(facts, a, b, relations);
        if (a != b) relate(facts, b, a, ir_mirror_relations(relations, a->type));
    }
}

void ir_assume(IrFacts *facts, IrValue *condition, bool holds) { assume(facts, condition, holds, 0); }

void ir_enter_block(IrFacts *facts, const IrBlock *block) {
    facts->block = block;
    const IrBlock *from = block->predecessors.count == 1 ? block->predecessors.items[0] : NULL;
    if (from && from->last->op == IR_BRANCH) ir_assume(facts, ir_operand(from->last, 0), from->successors[0] == block);
}

IrValue *ir_known_constant(IrFacts *facts, const IrValue *value) {
    const IrFact *fact = find_about(facts, facts->constants, value);
    if (fact) return fact->other;
    if (!ir_has_property(value, IR_COMPARES)) return NULL;
    unsigned known = ir_known_relations(facts, ir_operand(value, 0), ir_operand(value, 1));
    unsigned wanted = ir_comparison_relations(value->op);
    return known & wanted && known & ~wanted ? NULL : ir_constant(facts->function, IR_BOOL, (known & wanted) != 0);
}

const IrFact *ir_facts_about(IrFacts *facts, const IrValue *value) { return find_about(facts, facts->by_value, value); }
