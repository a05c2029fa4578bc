// Interval arithmetic at run time, in 64 bits. Sums and products of i32 stay congruent to the wrapped ones, so they
// need to fit only where something looks at their sign or size.
#include "ir/passes/loop_tests.h"

#include "ir/fold/fold.h"

enum { MOST_STEPS = 48 };

// If `holds` is true, the value is congruent to a number from `low` to `high`.
typedef struct Span {
    IrValue *low, *high;
    IrValue *holds; // NULL if nothing is known
    bool is_huge;   // they may be as large as a product of two i32
    bool fits;      // they lie within i32, so the value is that number
} Span;

static Span find_span(IrLoopTester *tester, IrValue *value);

static IrValue *emit(IrLoopTester *tester, IrOp op, IrValue *a, IrValue *b) {
    return ir_emit_binary(&tester->builder, op, a, b);
}

static IrValue *wide(const IrLoopTester *tester, int64_t number) {
    return ir_constant(tester->builder.function, IR_I64, (uint64_t)number);
}

static void require(IrLoopTester *tester, Span *span, IrOp op, IrValue *a, IrValue *b) {
    span->holds = emit(tester, IR_AND, span->holds, emit(tester, op, a, b));
}

static bool is_invariant(const IrLoopTester *tester, const IrValue *value) {
    return !ir_loop_contains(&tester->nest->loops, tester->loop, value->block);
}

static Span fit(IrLoopTester *tester, Span span) {
    if (!span.holds || span.fits) return span;
    require(tester, &span, IR_SLE, wide(tester, INT32_MIN), span.low);
    require(tester, &span, IR_SLE, span.high, wide(tester, INT32_MAX));
    span.is_huge = false;
    span.fits = true;
    return span;
}

static Span fit_unsigned(IrLoopTester *tester, Span span) {
    span = fit(tester, span);
    if (span.holds) require(tester, &span, IR_SLE, wide(tester, 0), span.low);
    return span;
}

static Span invariant_span(IrLoopTester *tester, IrValue *value) {
    IrValue *number = ir_emit_convert(&tester->builder, IR_SEXT, IR_I64, value);
    IrValue *yes = ir_constant(tester->builder.function, IR_BOOL, 1);
    return (Span){number, number, yes, false, value->type == IR_I32};
}

// The last value that passes the counter's test.
static IrValue *find_last(IrLoopTester *tester, const IrCounter *counter, IrValue *start, IrValue *limit) {
    IrBuilder *builder = &tester->builder;
    bool ascends = counter->step > 0;
    IrValue *last = counter->is_inclusive ? limit : emit(tester, IR_ADD, limit, wide(tester, ascends ? -1 : 1));
    IrValue *distance = emit(tester, IR_SUB, ascends ? last : start, ascends ? start : last);
    distance = ir_emit_convert(builder, IR_NARROW, IR_I32, distance);
    IrValue *rest = ir_emit_immediate(builder, IR_UREM, distance, ascends ? counter->step : -counter->step);
    return emit(tester, ascends ? IR_SUB : IR_ADD, last, ir_emit_convert(builder, IR_ZEXT, IR_I64, rest));
}

static bool is_tested_before_use(const IrLoopTester *tester, const IrLoop *loop, const IrCounter *counter) {
    const IrBlock *onward = counter->exit.block->successors[!counter->exit.side];
    if (!ir_loop_contains(&tester->nest->loops, loop, tester->user)) return false;
    return counter->tests_next ||
           (onward->predecessors.count == 1 && ir_dominates(&tester->nest->dominators, onward, tester->user));
}

// If the loop does not run at all the span may be anything, as nothing is checked then.
static Span counter_span(IrLoopTester *tester, const IrValue *phi) {
    const IrLoop *loop = tester->nest->loops.innermost[phi->block->id];
    const IrCounter *counter = &tester->counters[loop->index];
    if (counter->phi != phi || !is_invariant(tester, counter->start) || !is_invariant(tester, counter->limit) ||
        !is_tested_before_use(tester, loop, counter))
        return (Span){0};
    Span (*const as_compared)(IrLoopTester *, Span) = counter->is_signed ? fit : fit_unsigned;
    Span start = as_compared(tester, invariant_span(tester, counter->start));
    Span limit = as_compared(tester, invariant_span(tester, counter->limit));
    IrValue *last = find_last(tester, counter, start.low, limit.low);
    bool ascends = counter->step > 0;
    Span span = {ascends ? start.low : last, ascends ? last : start.low, emit(tester, IR_AND, start.holds, limit.holds),
                 false, true};
    if (counter->tests_next) require(tester, &span, IR_SLE, span.low, span.high);
    if (!counter->is_inclusive && (counter->step == 1 || counter->step == -1)) return span;
    IrValue *beyond = emit(tester, IR_ADD, last, wide(tester, counter->step));
    span.holds = as_compared(tester, (Span){beyond, beyond, span.holds, false, false}).holds;
    return span;
}

// A variable factor must not be negative.
static Span multiply(IrLoopTester *tester, Span span, Span factor) {
    if (factor.low != factor.high) return span.low == span.high ? multiply(tester, factor, span) : (Span){0};
    span = fit(tester, span);
    bool is_negative = factor.low->op == IR_CONST && ir_signed_value(factor.low) < 0;
    factor = is_negative ? fit(tester, factor) : fit_unsigned(tester, factor);
    IrValue *low = emit(tester, IR_MUL, span.low, factor.low);
    IrValue *high = emit(tester, IR_MUL, span.high, factor.low);
    return (Span){is_negative ? high : low, is_negative ? low : high, emit(tester, IR_AND, span.holds, factor.holds),
                  true, false};
}

// Two products could overflow together; a product and the few narrow terms that are looked at cannot.
static Span add(IrLoopTester *tester, IrOp op, Span a, Span b) {
    if (a.is_huge && b.is_huge) b = fit(tester, b);
    IrValue *low = emit(tester, op, a.low, op == IR_ADD ? b.low : b.high);
    IrValue *high = emit(tester, op, a.high, op == IR_ADD ? b.high : b.low);
    return (Span){low, high, emit(tester, IR_AND, a.holds, b.holds), a.is_huge || b.is_huge, false};
}

// For an operation that never falls when an operand rises. It is done on i32, which is cheaper.
static Span map_ends(IrLoopTester *tester, IrOp op, Span a, Span b) {
    IrBuilder *builder = &tester->builder;
    IrValue *ends[2][2] = {{a.low, b.low}, {a.high, b.high}};
    for (uint32_t end = 0; end < 2; end++) {
        IrValue *left = ir_emit_convert(builder, IR_NARROW, IR_I32, ends[end][0]);
        IrValue *right = ir_emit_convert(builder, IR_NARROW, IR_I32, ends[end][1]);
        ends[end][0] = ir_emit_convert(builder, IR_SEXT, IR_I64, emit(tester, op, left, right));
    }
    return (Span){ends[0][0], ends[1][0], emit(tester, IR_AND, a.holds, b.holds), false, true};
}

static Span binary_span(IrLoopTester *tester, const IrValue *value) {
    const IrValue *second = ir_operand(value, 1);
    Span a = find_span(tester, ir_operand(value, 0));
    Span b = a.holds ? find_span(tester, ir_operand(value, 1)) : a;
    if (!b.holds) return b;
    bool is_small = second->op == IR_CONST && second->imm < 31;
    bool is_divisor = second->op == IR_CONST && second->imm > 0 && second->imm <= INT32_MAX;
    switch (value->op) {
    case IR_ADD:
    case IR_SUB: return add(tester, value->op, a, b);
    case IR_MUL: return multiply(tester, a, b);
    case IR_SHL:
        if (!is_small) return (Span){0};
        return multiply(
            tester, a,
            invariant_span(tester, ir_constant(tester->builder.function, IR_I32, UINT64_C(1) << second->imm)));
    case IR_SMIN:
    case IR_SMAX: b = fit(tester, b); return map_ends(tester, value->op, fit(tester, a), b);
    case IR_LSHR:
    case IR_ASHR: return is_small ? map_ends(tester, value->op, fit_unsigned(tester, a), b) : (Span){0};
    case IR_UDIV:
    case IR_SDIV: return is_divisor ? map_ends(tester, IR_UDIV, fit_unsigned(tester, a), b) : (Span){0};
    default: return (Span){0};
    }
}

static Span find_span(IrLoopTester *tester, IrValue *value) {
    if (!ir_is_integer(value->type) || ++tester->steps > MOST_STEPS) return (Span){0};
    if (is_invariant(tester, value)) return fit(tester, invariant_span(tester, value));
    switch (value->op) {
    case IR_PHI: return counter_span(tester, value);
    case IR_SEXT: return fit(tester, find_span(tester, ir_operand(value, 0)));
    case IR_ZEXT: return fit_unsigned(tester, find_span(tester, ir_operand(value, 0)));
    case IR_NARROW: return find_span(tester, ir_operand(value, 0));
    default: return value->operand_count == 2 ? binary_span(tester, value) : (Span){0};
    }
}

static IrValue *test_order(IrLoopTester *tester, const IrValue *comparison) {
    IrOp op = comparison->op;
    IrValue *limit = ir_operand(comparison, 1);
    Span a = find_span(tester, ir_operand(comparison, 0));
    if (!a.holds) return NULL;
    Span b = is_invariant(tester, limit) ? invariant_span(tester, limit) : fit(tester, find_span(tester, limit));
    if (!b.holds) return NULL;
    require(tester, &a, IR_SLE, wide(tester, op == IR_ULT || op == IR_ULE ? 0 : INT32_MIN), a.low);
    require(tester, &a, op == IR_ULT || op == IR_SLT ? IR_SLT : IR_SLE, a.high, b.low);
    return emit(tester, IR_AND, a.holds, b.holds);
}

static IrValue *test_condition(IrLoopTester *tester, IrValue *condition) {
    if (is_invariant(tester, condition)) return condition;
    if (condition->op >= IR_ULT && condition->op <= IR_SLE) return test_order(tester, condition);
    if (condition->op != IR_AND || ++tester->steps > MOST_STEPS) return NULL;
    IrValue *left = test_condition(tester, ir_operand(condition, 0));
    IrValue *right = left ? test_condition(tester, ir_operand(condition, 1)) : NULL;
    return right ? emit(tester, IR_AND, left, right) : NULL;
}

IrValue *ir_emit_loop_test(IrLoopTester *tester, const IrValue *check) {
    tester->user = check->block;
    tester->steps = 0;
    tester->builder.location = check->location;
    IrValue *test = test_condition(tester, ir_operand(check, 0));
    return test && !ir_is_constant(test, 0) ? test : NULL;
}
