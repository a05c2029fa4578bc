// Turns checks into guards. A check goes if its condition follows from comparisons of ranges that the host can evaluate
// for a whole dispatch. Nothing changes until all ranges are found, as they rest on the checks.
#include "ir/fold/fold.h"
#include "ir/passes/loop_nest.h"
#include "ir/variants/plan.h"

enum { MOST_GUARDS = 96, DEEPEST_CONDITION = 6, DEEPEST_ADDRESS = 8, LOOP_WEIGHT = 8 };

typedef struct Prover {
    IrPlan *plan;
    IrRanges *ranges;
    IrConditions *conditions;
    IrGuards *guards;
    const IrBlock *block;
    IrValueList proven, extensions;
    bool *is_visited; // by value, in addresses
    IrRange all_indices;
} Prover;

static IrRange signed_range(const Prover *prover, const IrValue *value) {
    return ir_signed_range(prover->ranges, ir_range_of(prover->ranges, value, prover->block), value->type);
}

static bool is_constant(const Prover *prover, IrRange range, int64_t *number) {
    const c2s_expression *expression = &prover->ranges->expressions.items[range.expression];
    *number = expression->value;
    return expression->kind == C2S_EXPRESSION_CONSTANT;
}

static bool require_less(const Prover *prover, IrRange lower, IrRange upper) {
    if (lower.expression == C2S_NONE || upper.expression == C2S_NONE) return false;
    int64_t low = 0;
    int64_t high = 0;
    if (is_constant(prover, lower, &low) && is_constant(prover, upper, &high)) return low < high;
    if (prover->guards->count >= MOST_GUARDS) return false;
    ir_add_guard(prover->plan, prover->guards, (c2s_guard){C2S_GUARD_LESS, lower.expression, upper.expression});
    return true;
}

static bool require_above(const Prover *prover, int64_t number, IrRange range) {
    return require_less(prover, ir_constant_range(prover->ranges, number), range);
}

// Guards compare whole ranges, which says little if both sides move with the work item.
static bool prove_order(const Prover *prover, const IrValue *comparison, bool holds) {
    const IrValue *left = ir_operand(comparison, !holds);
    if (!ir_is_integer(left->type)) return false;
    bool is_signed = comparison->op == IR_SLT || comparison->op == IR_SLE;
    // What is congruent to a number from 0 to a signed value is that number, even if it wrapped on the way.
    IrRange lower = is_signed ? signed_range(prover, left) : ir_range_of(prover->ranges, left, prover->block);
    IrRange upper = signed_range(prover, ir_operand(comparison, holds));
    if (lower.shape != IR_SHAPE_UNIFORM && upper.shape != IR_SHAPE_UNIFORM) return false;
    int64_t number = 0;
    if (!is_signed && upper.expression != C2S_NONE && is_constant(prover, upper, &number) && number < 0) return false;
    if ((comparison->op == IR_ULT || comparison->op == IR_SLT) != holds)
        upper = ir_combine_ranges(prover->ranges, C2S_EXPRESSION_ADD, upper, ir_constant_range(prover->ranges, 1));
    return (is_signed || require_above(prover, -1, lower)) && require_less(prover, lower, upper);
}

// Divisors, and the marks of references that are not null, are nearly always positive.
static bool prove_difference(const Prover *prover, const IrValue *comparison) {
    const IrValue *constant = ir_operand(comparison, 1);
    if (constant->op != IR_CONST || !ir_is_integer(constant->type) || ir_signed_value(constant) > 0) return false;
    IrRange range = signed_range(prover, ir_operand(comparison, 0));
    return range.shape == IR_SHAPE_UNIFORM && require_above(prover, ir_signed_value(constant), range);
}

static bool prove(const Prover *prover, const IrValue *test, bool holds, uint32_t depth);

static bool try_to_prove(const Prover *prover, const IrValue *test, bool holds, uint32_t depth) {
    uint32_t guard_count = prover->guards->count;
    if (depth < DEEPEST_CONDITION && prove(prover, test, holds, depth + 1)) return true;
    prover->guards->count = guard_count;
    return false;
}

static bool prove(const Prover *prover, const IrValue *test, bool holds, uint32_t depth) {
    switch (test->op) {
    case IR_NOT: return try_to_prove(prover, ir_operand(test, 0), !holds, depth);
    case IR_AND:
    case IR_OR: {
        bool first = try_to_prove(prover, ir_operand(test, 0), holds, depth);
        bool needs_both = (test->op == IR_AND) == holds;
        return first == needs_both ? try_to_prove(prover, ir_operand(test, 1), holds, depth) : first;
    }
    case IR_ULT:
    case IR_ULE:
    case IR_SLT:
    case IR_SLE: return prove_order(prover, test, holds);
    case IR_EQ:
    case IR_NE: return (test->op == IR_NE) == holds && prove_difference(prover, test);
    case IR_ARGUMENT:
        return holds && prover->plan->kernel->arguments.items[test->imm].kind == C2S_ARGUMENT_PRESENT &&
               require_above(prover, 0, ir_argument_range(prover->ranges, (uint32_t)test->imm));
    default: return false;
    }
}

// ---- Indices

static void bound_extension(Prover *prover, IrValue *extension) {
    const IrValue *index = ir_operand(extension, 0);
    if (index->type != IR_I32) return;
    ir_view_from(prover->conditions, extension->block);
    IrRange range = ir_range_of(prover->ranges, index, extension->block);
    if (range.shape == IR_SHAPE_UNIFORM || range.expression == C2S_NONE) return;
    if (extension->op == IR_ZEXT && !require_above(prover, -1, range)) return;
    prover->all_indices = ir_combine_ranges(prover->ranges, C2S_EXPRESSION_HULL, prover->all_indices, range);
    VEC_PUSH(prover->plan->scratch, prover->extensions, extension);
}

static void bound_address(Prover *prover, IrValue *part, uint32_t depth) {
    if (!part->block || depth == DEEPEST_ADDRESS || prover->is_visited[part->id]) return;
    prover->is_visited[part->id] = true;
    if (part->op == IR_ZEXT || part->op == IR_SEXT) bound_extension(prover, part);
    if (part->op != IR_OFFSET && part->op != IR_ADD && part->op != IR_SUB && part->op != IR_MUL) return;
    for (uint32_t side = 0; side < 2; side++) bound_address(prover, ir_operand(part, side), depth + 1);
}

static void mark_small_indices(Prover *prover) {
    if (!prover->extensions.count) return;
    IrRange lowest = ir_constant_range(prover->ranges, INT32_MIN + IR_LARGEST_INDEX_OFFSET);
    IrRange highest = ir_constant_range(prover->ranges, INT32_MAX - IR_LARGEST_INDEX_OFFSET);
    uint32_t all = prover->all_indices.expression;
    ir_add_guard(prover->plan, prover->guards, (c2s_guard){C2S_GUARD_LESS, lowest.expression, all});
    ir_add_guard(prover->plan, prover->guards, (c2s_guard){C2S_GUARD_LESS, all, highest.expression});
    VEC_EACH (extension, prover->extensions) (*extension)->op = IR_SEXT_SMALL;
}

static void visit_block(Prover *prover, const IrBlock *block) {
    IrKernel *kernel = prover->plan->kernel;
    prover->block = block;
    IR_EACH_VALUE (value, block) {
        if (value->op == IR_LOAD || value->op == IR_STORE) {
            if (ir_buffer_of(kernel, ir_operand(value, 0)) != C2S_NONE) bound_address(prover, ir_operand(value, 0), 0);
        } else if (value->op == IR_CHECK) {
            ir_view_from(prover->conditions, block);
            bool is_proven = try_to_prove(prover, ir_operand(value, 0), true, 0);
            if (is_proven) VEC_PUSH(prover->plan->scratch, prover->proven, value);
            ir_remark(kernel, is_proven ? IR_REMARK_CHECK_REMOVED : IR_REMARK_CHECK_KEPT, value->location,
                      is_proven ? "the host tests it once for the launch"
                                : "it does not follow from the launch's arguments and indices");
        }
    }
}

uint32_t ir_prove_checks(IrPlan *plan, IrVariant *variant) {
    IrFunction *general = plan->kernel->function;
    plan->kernel->function = variant->function;
    ir_prepare_loops(variant->function, plan->scratch); // so that an outer loop's test has a block in which it holds
    plan->ranges = ir_prepare_ranges(plan->kernel, plan->scratch);
    Prover prover = {.plan = plan, .ranges = &plan->ranges, .guards = &variant->guards};
    prover.conditions = ir_watch_conditions(prover.ranges);
    plan->kernel->function = general;
    if (plan->ranges.loops.irreducible) return 0;

    prover.is_visited = ARENA_ARRAY(plan->scratch, bool, variant->function->value_count);
    prover.all_indices = ir_constant_range(prover.ranges, 0);
    const IrDominators *dominators = &plan->ranges.dominators;
    for (uint32_t position = 0; position < dominators->count; position++)
        visit_block(&prover, dominators->order[position]);

    mark_small_indices(&prover);
    uint32_t weight = 0;
    VEC_EACH (check, prover.proven) {
        weight += plan->ranges.loops.innermost[(*check)->block->id] ? LOOP_WEIGHT : 1;
        ir_remove_value(*check);
    }
    return weight;
}
