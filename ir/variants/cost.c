// A rough model of a GPU's time. A subgroup issues about four instructions while its cache serves one line, so an
// access costs four for each line that neighbouring invocations touch with it.
#include "ir/analysis/bundles.h"
#include "ir/analysis/strides.h"
#include "ir/fold/fold.h"
#include "ir/variants/plan.h"

enum {
    LOOP_ITERATIONS = 16,
    DEEPEST_LOOP = 4,
    START_COST = 60, // the indices, a share of starting the group, and the wait for the first loads
    LINE_COST = 4,
    SLOW_OPERATION_COST = 12,
    BYTES_PER_LANE = 4,
};

typedef struct Estimator {
    IrWidening *widening;
    Arena scratch;
    const uint32_t *strides; // on axis 0
    bool *is_joined;         // by value: an access that another one's cost covers
} Estimator;

static uint32_t price_value(const Estimator *estimator, const IrValue *value) {
    switch (value->op) {
    case IR_LOAD:
    case IR_STORE: {
        if (estimator->is_joined[value->id]) return 0;
        uint32_t stride = estimator->strides[ir_operand(value, 0)->id] * estimator->widening->variant->items[0];
        uint32_t lines = (stride < IR_SCATTERED ? stride : IR_SCATTERED) / BYTES_PER_LANE;
        return LINE_COST * (lines ? lines : 1);
    }
    case IR_FDIV:
    case IR_FSQRT: return SLOW_OPERATION_COST;
    case IR_OFFSET: return ir_operand(value, 1)->op != IR_CONST;
    case IR_PHI:
    case IR_SEXT:
    case IR_ZEXT:
    case IR_BITCAST: return 0;
    case IR_MUL: return value->type != IR_I64 || !ir_has_immediate(value, IR_MUL);
    default: return ir_has_property(value, IR_PARTIAL) ? SLOW_OPERATION_COST : 1;
    }
}

static void price_block(Estimator *estimator, const IrBlock *block, double runs, IrCost *cost) {
    IrBundles bundles = ir_find_bundles(block, ir_reachable_alignment, estimator->widening, &estimator->scratch);
    VEC_EACH (bundle, bundles) {
        for (uint32_t index = 1; index < bundle->count; index++)
            estimator->is_joined[bundle->members[index].access->id] = true;
    }
    IR_EACH_VALUE (value, block) {
        double time = runs * price_value(estimator, value);
        cost->time += time;
        if (value->type == IR_PTR || ir_has_property(value, IR_READS | IR_WRITES)) cost->avoidable += time;
    }
}

IrCost ir_estimate_cost(IrWidening *widening) {
    const IrFunction *function = widening->variant->function;
    Estimator estimator = {.widening = widening};
    estimator.is_joined = ARENA_ARRAY(&estimator.scratch, bool, function->value_count);
    IrDominators dominators = ir_find_dominators(function, &estimator.scratch);
    estimator.strides = ir_find_strides(&dominators, 0, &estimator.scratch);
    IrLoops loops = ir_find_loops(function, &dominators, &estimator.scratch);

    IrCost cost = {.time = START_COST, .avoidable = START_COST};
    for (uint32_t position = 0; position < dominators.count; position++) {
        const IrBlock *block = dominators.order[position];
        const IrLoop *loop = loops.innermost[block->id];
        double runs = 1;
        for (uint32_t depth = 0; loop && depth < loop->depth && depth < DEEPEST_LOOP; depth++) runs *= LOOP_ITERATIONS;
        price_block(&estimator, block, runs, &cost);
        uint32_t carried = 0;
        IR_EACH_PHI (phi, block) carried += ir_type_size(phi->type) > 4 ? 2 : 1;
        if (loop && carried > cost.registers) cost.registers = carried;
    }
    arena_free(&estimator.scratch);
    return cost;
}
