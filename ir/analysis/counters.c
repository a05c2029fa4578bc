#include "ir/analysis/counters.h"

IrLoopExit ir_find_steady_exit(const IrLoops *loops, const IrDominators *dominators, const IrLoop *loop,
                               const IrBlock *after) {
    IrBlock *block = NULL;
    if (after) {
        block = dominators->nodes[after->id].parent;
    } else {
        VEC_EACH (latch, loop->latches) block = ir_common_dominator(dominators, block, *latch);
    }
    for (; ir_loop_contains(loops, loop, block); block = dominators->nodes[block->id].parent) {
        if (loops->innermost[block->id] != loop || block->last->op != IR_BRANCH) continue;
        for (uint32_t side = 0; side < 2; side++) {
            if (!ir_loop_contains(loops, loop, block->successors[side])) return (IrLoopExit){block, side};
        }
    }
    return (IrLoopExit){0};
}

// Whether `next` is its first operand plus a small constant.
static bool find_step(const IrValue *next, int64_t *step) {
    if ((next->op != IR_ADD && next->op != IR_SUB) || ir_operand(next, 1)->op != IR_CONST) return false;
    int64_t constant = ir_signed_value(ir_operand(next, 1));
    if (constant == 0 || constant < -IR_MAX_COUNTER_STEP || constant > IR_MAX_COUNTER_STEP) return false;
    *step = next->op == IR_ADD ? constant : -constant;
    return true;
}

static bool match_counter(const IrLoops *loops, const IrLoop *loop, IrValue *tested, IrCounter *counter) {
    counter->tests_next = tested->op == IR_ADD || tested->op == IR_SUB;
    IrValue *phi = counter->tests_next ? ir_operand(tested, 0) : tested;
    if (phi->op != IR_PHI || phi->block != loop->header || phi->operand_count != 2) return false;
    uint32_t latch = ir_predecessor_index(loop->header, loop->latches.items[0]);
    const IrValue *next = ir_operand(phi, latch);
    if (!find_step(next, &counter->step) || ir_operand(next, 0) != phi) return false;
    if ((counter->tests_next && tested != next) || ir_loop_contains(loops, loop, counter->limit->block)) return false;
    counter->phi = phi;
    counter->entry = !latch;
    counter->start = ir_operand(phi, counter->entry);
    return true;
}

static IrCounter match_exit(const IrLoops *loops, const IrLoop *loop, IrLoopExit exit) {
    const IrValue *test = ir_operand(exit.block->last, 0);
    bool stays_if_false = exit.side == 0;
    for (; test->op == IR_NOT; test = ir_operand(test, 0)) stays_if_false = !stays_if_false;
    if (test->op != IR_SLT && test->op != IR_SLE && test->op != IR_ULT && test->op != IR_ULE) return (IrCounter){0};

    // The loop stays while lower < upper, or lower <= upper.
    IrValue *lower = ir_operand(test, stays_if_false);
    IrValue *upper = ir_operand(test, !stays_if_false);
    for (int ascends = 1; ascends >= 0; ascends--) {
        IrCounter counter = {
            .limit = ascends ? upper : lower,
            .exit = exit,
            .is_signed = test->op == IR_SLT || test->op == IR_SLE,
            .is_inclusive = (test->op == IR_SLE || test->op == IR_ULE) != stays_if_false,
        };
        if (match_counter(loops, loop, ascends ? lower : upper, &counter) && (counter.step > 0) == ascends)
            return counter;
    }
    return (IrCounter){0};
}

IrCounter ir_find_counter(const IrLoops *loops, const IrDominators *dominators, const IrLoop *loop) {
    IrCounter counter = {0};
    IrLoopExit exit = {0};
    while (!counter.phi && (exit = ir_find_steady_exit(loops, dominators, loop, exit.block)).block) {
        counter = match_exit(loops, loop, exit);
    }
    return counter;
}

IrValue *ir_emit_counter_test(IrBuilder *builder, const IrCounter *counter, IrValue *value, IrValue *limit) {
    static const IrOp comparisons[2][2] = {{IR_ULT, IR_ULE}, {IR_SLT, IR_SLE}};
    IrOp op = comparisons[counter->is_signed][counter->is_inclusive];
    return counter->step > 0 ? ir_emit_binary(builder, op, value, limit) : ir_emit_binary(builder, op, limit, value);
}
