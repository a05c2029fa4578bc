// Compares two integers by bounding their difference, which sees what their intervals alone do not: that i - 1 is below
// n where i is, or that min(x, n - 1) is.
#include "ir/analysis/intervals.h"

#include "ir/fold/fold.h"

enum { DEEPEST_PROOF = 5, MOST_STEPS = 48, MOST_FACTS = 4 };

typedef struct Proof {
    IrIntervals *intervals;
    uint32_t steps;
} Proof;

static bool prove(Proof *proof, const IrValue *a, const IrValue *b, int64_t limit, unsigned depth);

// Whether a - b <= limit - amount.
static bool prove_less_by(Proof *proof, const IrValue *a, const IrValue *b, int64_t limit, int64_t amount,
                          unsigned depth) {
    return !__builtin_sub_overflow(limit, amount, &limit) && prove(proof, a, b, limit, depth);
}

static IrInterval operand_interval(const Proof *proof, const IrValue *value, uint32_t index) {
    return ir_interval_of(proof->intervals, ir_operand(value, index));
}

static bool prove_from_left(Proof *proof, const IrValue *a, const IrValue *b, int64_t limit, unsigned depth) {
    const IrValue *start = ir_monotone_start(proof->intervals, a, true);
    if (start) return prove(proof, start, b, limit, depth);
    if (a->op == IR_PHI || a->operand_count < 2) return false;
    const IrValue *x = ir_operand(a, a->op == IR_SELECT);
    const IrValue *y = ir_operand(a, a->operand_count - 1);
    switch (a->op) {
    case IR_ADD:
        return ir_never_wraps(proof->intervals, a) &&
               prove_less_by(proof, x, b, limit, operand_interval(proof, a, 1).high, depth);
    case IR_SUB:
        return operand_interval(proof, a, 1).low >= 0 && ir_never_wraps(proof->intervals, a) &&
               prove_less_by(proof, x, b, limit, -operand_interval(proof, a, 1).low, depth);
    case IR_SMIN: return prove(proof, y, b, limit, depth) || prove(proof, x, b, limit, depth);
    case IR_SELECT:
    case IR_SMAX: return prove(proof, y, b, limit, depth) && prove(proof, x, b, limit, depth);
    case IR_UREM:
    case IR_SREM: return operand_interval(proof, a, 1).low >= 0 && prove_less_by(proof, y, b, limit, -1, depth);
    case IR_UMIN:
    case IR_AND:
        if (operand_interval(proof, a, 1).low >= 0 && prove(proof, y, b, limit, depth)) return true;
        return operand_interval(proof, a, 0).low >= 0 && prove(proof, x, b, limit, depth);
    case IR_UDIV:
    case IR_LSHR:
    case IR_ASHR: return operand_interval(proof, a, 0).low >= 0 && prove(proof, x, b, limit, depth);
    default: return false;
    }
}

static bool prove_from_right(Proof *proof, const IrValue *a, const IrValue *b, int64_t limit, unsigned depth) {
    const IrValue *start = ir_monotone_start(proof->intervals, b, false);
    if (start) return prove(proof, a, start, limit, depth);
    if (b->op == IR_SMAX)
        return prove(proof, a, ir_operand(b, 0), limit, depth) || prove(proof, a, ir_operand(b, 1), limit, depth);
    if (b->op == IR_SUB && ir_never_wraps(proof->intervals, b) && ir_interval_of(proof->intervals, a).high <= 0)
        return prove(proof, ir_operand(b, 1), ir_operand(b, 0), limit, depth);
    if (b->op != IR_ADD || !ir_never_wraps(proof->intervals, b)) return false;
    return !__builtin_add_overflow(limit, operand_interval(proof, b, 1).low, &limit) &&
           prove(proof, a, ir_operand(b, 0), limit, depth);
}

// The relations that the facts and the signs leave.
static unsigned narrow_by_signs(unsigned relations, IrInterval a, IrInterval b) {
    if (a.low >= 0 || b.high < 0) relations &= ~(unsigned)IR_SIGNED_LESS;
    if (a.high < 0 || b.low >= 0) relations &= ~(unsigned)IR_UNSIGNED_LESS;
    if ((a.low >= 0 && b.high < 0) || (a.high < 0 && b.low >= 0)) relations &= IR_SIGNED_LESS | IR_UNSIGNED_LESS;
    return relations;
}

static bool prove_from_facts(Proof *proof, const IrValue *a, const IrValue *b, int64_t limit, unsigned depth) {
    const IrFact *fact = ir_facts_about(&proof->intervals->facts, a);
    for (uint32_t count = 0; fact && count < MOST_FACTS; fact = fact->previous, count++) {
        const IrValue *other = ir_resolve(fact->other);
        if (other->op == IR_CONST || fact->relations & IR_GREATER) continue;
        if (fact->relations & IR_UNSIGNED_LESS && ir_interval_of(proof->intervals, other).low < 0) continue;
        if (prove_less_by(proof, other, b, limit, fact->relations & IR_EQUAL ? 0 : -1, depth)) return true;
    }
    return false;
}

// Whether a - b <= limit, in true arithmetic.
static bool prove(Proof *proof, const IrValue *a, const IrValue *b, int64_t limit, unsigned depth) {
    if (a == b) return limit >= 0;
    if (++proof->steps > MOST_STEPS) return false;
    int64_t most = 0;
    if (!__builtin_sub_overflow(ir_interval_of(proof->intervals, a).high, ir_interval_of(proof->intervals, b).low,
                                &most) &&
        most <= limit)
        return true;
    if (depth-- == 0) return false;
    return prove_from_facts(proof, a, b, limit, depth) || prove_from_left(proof, a, b, limit, depth) ||
           prove_from_right(proof, a, b, limit, depth);
}

// The relations that are left if a can be shown to be below b, or not above it.
static unsigned narrow_by_order(IrIntervals *intervals, const IrValue *a, const IrValue *b) {
    Proof proof = {.intervals = intervals};
    if (!prove(&proof, a, b, 0, DEEPEST_PROOF)) return IR_ANY_RELATION;
    proof.steps = 0;
    return ir_comparison_relations(prove(&proof, a, b, -1, DEEPEST_PROOF) ? IR_SLT : IR_SLE);
}

unsigned ir_possible_relations(IrIntervals *intervals, const IrValue *a, const IrValue *b) {
    unsigned relations = narrow_by_signs(ir_known_relations(&intervals->facts, a, b), ir_interval_of(intervals, a),
                                         ir_interval_of(intervals, b));
    relations &= narrow_by_order(intervals, a, b);
    return relations & ir_mirror_relations(narrow_by_order(intervals, b, a), a->type);
}
