// Every walk is sound by itself: the first assumes nothing of back edges, and each later one only narrows.
#include "ir/analysis/intervals.h"

#include "ir/evaluate.h"
#include "ir/fold/fold.h"
#include "ir/group.h"

enum { DEEPEST_LOOK = 2, MOST_FACTS = 6, LONGEST_STEP = 4, MOST_STEP_CHOICES = 4 };

static const IrInterval NOTHING = {INT64_MAX, INT64_MIN};

IrIntervals ir_create_intervals(const IrFunction *function, Arena *arena) {
    return (IrIntervals){.arena = arena,
                         .value_count = function->value_count,
                         .bounds = ARENA_ARRAY(arena, IrBounds *, function->value_count)};
}

static IrBounds *find_bounds(const IrIntervals *intervals, const IrValue *value) {
    return value->id < intervals->value_count ? intervals->bounds[value->id] : NULL;
}

static IrBounds *make_bounds(IrIntervals *intervals, const IrValue *value) {
    if (!ir_is_integer(value->type) || value->id >= intervals->value_count) return NULL;
    IrBounds **slot = &intervals->bounds[value->id];
    if (*slot) return *slot;
    IrInterval whole = ir_whole_interval(value->type);
    *slot = ARENA_NEW(intervals->arena, IrBounds);
    **slot = (IrBounds){.interval = whole, .entering = NOTHING, .returning = whole, .rises = true, .falls = true};
    return *slot;
}

// Where the two contradict each other control never gets, so any answer will do.
static IrInterval intersect(IrInterval a, IrInterval b) {
    IrInterval both = {ir_greater(a.low, b.low), ir_lesser(a.high, b.high)};
    return both.low <= both.high ? both : a;
}

static IrInterval apply_fact(IrInterval own, unsigned relations, IrInterval other) {
    if (other.low >= 0) relations &= ~(unsigned)IR_UNSIGNED_LESS;
    if (own.low >= 0) relations &= ~(unsigned)IR_SIGNED_LESS;
    IrInterval result = NOTHING;
    IrInterval parts[] = {
        relations & IR_EQUAL ? other : NOTHING,
        relations & IR_LESS && other.high > INT64_MIN ? (IrInterval){other.low >= 0 ? 0 : INT64_MIN, other.high - 1}
                                                      : NOTHING,
        relations & IR_GREATER && other.low < INT64_MAX ? (IrInterval){other.low + 1, other.high < 0 ? -1 : INT64_MAX}
                                                        : NOTHING,
        relations & IR_SIGNED_LESS ? (IrInterval){INT64_MIN, -1} : NOTHING,
        relations & IR_UNSIGNED_LESS ? (IrInterval){0, INT64_MAX} : NOTHING,
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        IrInterval part = {ir_greater(own.low, parts[i].low), ir_lesser(own.high, parts[i].high)};
        if (part.low <= part.high) result = ir_hull(result, part);
    }
    return intersect(own, result);
}

static IrInterval look(IrIntervals *intervals, const IrValue *value, unsigned depth);

static IrInterval look_at_operands(IrIntervals *intervals, const IrValue *value, unsigned depth) {
    if (value->op == IR_SELECT)
        return ir_hull(look(intervals, ir_operand(value, 1), depth), look(intervals, ir_operand(value, 2), depth));
    IrType first = value->operand_count ? ir_operand(value, 0)->type : IR_VOID;
    if (!ir_has_property(value, IR_PURE | IR_PARTIAL) || value->callee || !(ir_is_integer(first) || first == IR_BOOL))
        return ir_whole_interval(value->type);
    IrInterval a = look(intervals, ir_operand(value, 0), depth);
    return ir_transfer_interval(value, a, value->operand_count > 1 ? look(intervals, ir_operand(value, 1), depth) : a);
}

static IrInterval interval_of_bits(const IrValue *value) {
    uint64_t possible = value->op == IR_PLACE ? ir_largest_place(value) : ir_possible_bits(value);
    return possible <= ir_type_mask(value->type) >> 1 ? (IrInterval){0, (int64_t)possible}
                                                      : ir_whole_interval(value->type);
}

static IrInterval look(IrIntervals *intervals, const IrValue *value, unsigned depth) {
    if (value->op == IR_CONST) return (IrInterval){ir_signed_value(value), ir_signed_value(value)};
    if (value->type == IR_BOOL) return ir_whole_interval(IR_BOOL);
    const IrBounds *bounds = find_bounds(intervals, value);
    IrInterval result = bounds ? bounds->interval : interval_of_bits(value);
    if (depth == 0) return result;
    result = intersect(result, look_at_operands(intervals, value, depth - 1));
    const IrFact *facts[MOST_FACTS];
    uint32_t count = 0;
    for (const IrFact *fact = ir_facts_about(&intervals->facts, value); fact && count < MOST_FACTS;
         fact = fact->previous)
        facts[count++] = fact;
    while (count--)
        result =
            apply_fact(result, facts[count]->relations, look(intervals, ir_resolve(facts[count]->other), depth - 1));
    return result;
}

IrInterval ir_interval_of(IrIntervals *intervals, const IrValue *value) { return look(intervals, value, DEEPEST_LOOK); }

bool ir_never_wraps(IrIntervals *intervals, const IrValue *value) {
    const IrBounds *bounds = find_bounds(intervals, value);
    IrInterval result;
    if (bounds && bounds->never_wraps) return true;
    return ir_exact_interval(value->op, value->type, ir_interval_of(intervals, ir_operand(value, 0)),
                             ir_interval_of(intervals, ir_operand(value, 1)), &result);
}

static bool is_back_edge(const IrIntervals *intervals, const IrBlock *from, const IrBlock *to) {
    const IrDominatorNode *nodes = intervals->facts.dominators->nodes;
    return nodes[from->id].enter >= nodes[to->id].enter;
}

static IrInterval define_phi(const IrIntervals *intervals, const IrValue *phi, IrBounds *bounds) {
    IrInterval entering = bounds->entering;
    IrInterval result = entering;
    bool is_header = false;
    VEC_EACH (predecessor, phi->block->predecessors) is_header |= is_back_edge(intervals, *predecessor, phi->block);
    if (is_header) result = ir_hull(entering, bounds->returning);
    if (!bounds->rises) result.high = entering.high;
    if (!bounds->falls) result.low = entering.low;
    bounds->always_falls = is_header && !bounds->rises;
    bounds->always_rises = is_header && !bounds->falls;
    bounds->entering = bounds->returning = NOTHING;
    bounds->rises = bounds->falls = false;
    return result;
}

void ir_define_interval(IrIntervals *intervals, const IrValue *value) {
    IrBounds *bounds = make_bounds(intervals, value);
    if (!bounds) return;
    IrInterval found =
        value->op == IR_PHI ? define_phi(intervals, value, bounds) : look_at_operands(intervals, value, DEEPEST_LOOK);
    bounds->interval = intersect(intersect(bounds->interval, found), interval_of_bits(value));
    if (value->op == IR_ADD || value->op == IR_SUB) bounds->never_wraps = ir_never_wraps(intervals, value);
}

static bool is_latest_choice(const IrIntervals *intervals, const IrValue *value, const IrValue *phi) {
    if (value->op != IR_PHI || value->operand_count > MOST_STEP_CHOICES || value->block == phi->block) return false;
    return ir_dominates(intervals->facts.dominators, phi->block, value->block);
}

// Whether `value` is certain to be at least the phi, for a direction of 1, or at most the phi, for -1. An operand of
// another phi may belong to another time than the facts here, so from there on only what holds everywhere counts.
static bool is_ahead(IrIntervals *intervals, const IrValue *value, const IrValue *phi, int direction, unsigned depth,
                     bool is_here) {
    if (value == phi || depth == 0) return value == phi;
    if (value->op == IR_SELECT || is_latest_choice(intervals, value, phi)) {
        for (uint32_t i = value->op == IR_SELECT; i < value->operand_count; i++)
            if (!is_ahead(intervals, ir_operand(value, i), phi, direction, depth - 1, is_here && value->op != IR_PHI))
                return false;
        return true;
    }
    if (value->op != IR_ADD && value->op != IR_SUB) return false;
    const IrBounds *bounds = find_bounds(intervals, value);
    if (is_here ? !ir_never_wraps(intervals, value) : !bounds || !bounds->never_wraps) return false;
    IrInterval step = look(intervals, ir_operand(value, 1), is_here ? DEEPEST_LOOK : 0);
    if ((direction > 0) == (value->op == IR_ADD) ? step.low < 0 : step.high > 0) return false;
    return is_ahead(intervals, ir_operand(value, 0), phi, direction, depth - 1, is_here);
}

static void cross_edge(IrIntervals *intervals, const IrBlock *from, const IrValue *phi, IrBounds *bounds) {
    const IrValue *operand = ir_operand(phi, ir_predecessor_index(phi->block, from));
    IrInterval interval = ir_interval_of(intervals, operand);
    if (!is_back_edge(intervals, from, phi->block)) {
        bounds->entering = ir_hull(bounds->entering, interval);
        return;
    }
    bounds->returning = ir_hull(bounds->returning, interval);
    bounds->falls |= !is_ahead(intervals, operand, phi, 1, LONGEST_STEP, true);
    bounds->rises |= !is_ahead(intervals, operand, phi, -1, LONGEST_STEP, true);
}

void ir_leave_block(IrIntervals *intervals, const IrBlock *block) {
    for (uint32_t side = 0; side < block->successor_count; side++) {
        IR_EACH_PHI (phi, block->successors[side]) {
            IrBounds *bounds = make_bounds(intervals, phi);
            if (bounds) cross_edge(intervals, block, phi, bounds);
        }
    }
}

const IrValue *ir_monotone_start(const IrIntervals *intervals, const IrValue *value, bool never_rises) {
    const IrBounds *bounds = value->op == IR_PHI && value->operand_count == 2 ? find_bounds(intervals, value) : NULL;
    if (!bounds || !(never_rises ? bounds->always_falls : bounds->always_rises)) return NULL;
    bool is_first_back = is_back_edge(intervals, value->block->predecessors.items[0], value->block);
    const IrBlock *latch = value->block->predecessors.items[!is_first_back];
    return ir_dominates(intervals->facts.dominators, value->block, latch) ? ir_operand(value, is_first_back) : NULL;
}
