// A rough model of a GPU's time. A subgroup issues about four instructions while its cache serves one line, so an
// access costs four for each line that neighbouring invocations touch with it.
#include "ir/analysis/bundles.h"
#include "ir/fold/fold.h"
#include "ir/variants/plan.h"

enum {
    LOOP_ITERATIONS = 16,
    DEEPEST_LOOP = 4,
    START_COST = 60, // the indices, a share of starting the group, and the wait for the first loads
    LINE_COST = 4,
    SLOW_OPERATION_COST = 12,
    SCATTERED = 128, // a stride in bytes from which each invocation has a line of its own
    BYTES_PER_LANE = 4,
};

typedef struct Estimator {
    IrWidening *widening;
    Arena scratch;
    const uint8_t *dependences;
    uint32_t *strides; // by value: about how much it grows from one work item to the next on axis 0
    bool *is_joined;   // by value: an access that another one's cost covers
} Estimator;

static uint32_t at_most_scattered(uint64_t stride) { return stride < SCATTERED ? (uint32_t)stride : SCATTERED; }

static uint32_t stride_of(const Estimator *estimator, const IrValue *value) {
    return value->op == IR_INDEX ? value->imm == 0 : estimator->strides[value->id];
}

static uint32_t find_stride(const Estimator *estimator, const IrValue *value) {
    if (!(estimator->dependences[value->id] & 1)) return 0;
    if (ir_has_immediate(value, IR_MUL)) {
        int64_t factor = ir_signed_value(ir_operand(value, 1));
        uint64_t size = at_most_scattered(factor < 0 ? 0 - (uint64_t)factor : (uint64_t)factor);
        return at_most_scattered(stride_of(estimator, ir_operand(value, 0)) * size);
    }
    if (value->op == IR_MUL || value->op == IR_SHL || value->op == IR_LOAD) return SCATTERED;
    uint32_t stride = 1;
    for (uint32_t index = 0; index < value->operand_count; index++) {
        const IrValue *operand = ir_operand(value, index);
        if (operand->type != IR_BOOL && stride_of(estimator, operand) > stride) stride = stride_of(estimator, operand);
    }
    return stride;
}

static uint32_t price_value(const Estimator *estimator, const IrValue *value) {
    switch (value->op) {
    case IR_LOAD:
    case IR_STORE: {
        if (estimator->is_joined[value->id]) return 0;
        uint64_t stride = stride_of(estimator, ir_operand(value, 0));
        uint32_t lines = at_most_scattered(stride * estimator->widening->variant->items[0]) / BYTES_PER_LANE;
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
        estimator->strides[value->id] = find_stride(estimator, value);
        double time = runs * price_value(estimator, value);
        cost->time += time;
        if (value->type == IR_PTR || ir_has_property(value, IR_READS | IR_WRITES)) cost->avoidable += time;
    }
}

IrCost ir_estimate_cost(IrWidening *widening) {
    const IrFunction *function = widening->variant->function;
    Estimator estimator = {.widening = widening};
    estimator.dependences = ir_find_dependences(function, 0, &estimator.scratch).values;
    estimator.strides = ARENA_ARRAY(&estimator.scratch, uint32_t, function->value_count);
    estimator.is_joined = ARENA_ARRAY(&estimator.scratch, bool, function->value_count);
    IrDominators dominators = ir_find_dominators(function, &estimator.scratch);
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
