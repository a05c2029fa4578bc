// Keeps three shapes of code from drivers. NVIDIA's 580 gives wrong quotients for several 64-bit divisions side by
// side, cannot build some three-way comparisons of 64-bit integers, and crashes on a loop whose bool variable takes one
// value from before the loop in the first iteration and another in all the others.
#include "ir/lower/nvidia.h"

#include "ir/analysis/dominators.h"
#include "ir/edit.h"
#include "ir/lower/division.h"

// Granlund and Montgomery, "Division by Invariant Integers using Multiplication", figure 4.1. The divisor is above 2.
static IrValue *divide_by_constant(IrBuilder *builder, IrValue *dividend, uint64_t divisor) {
    int bits = 64 - __builtin_clzll(divisor - 1);
    __uint128_t excess = ((__uint128_t)1 << bits) - divisor;
    uint64_t multiplier = (uint64_t)((excess << 64) / divisor) + 1;
    IrValue *high = ir_emit_immediate(builder, IR_UMULHI, dividend, (int64_t)multiplier);
    IrValue *half = ir_emit_immediate(builder, IR_LSHR, ir_emit_binary(builder, IR_SUB, dividend, high), 1);
    return ir_emit_immediate(builder, IR_LSHR, ir_emit_binary(builder, IR_ADD, high, half), bits - 1);
}

// Small operands take the far quicker 32-bit division, and each long one stands alone in its branch.
static IrValue *divide_unsigned(IrBuilder *builder, IrValue *dividend, IrValue *divisor) {
    if (divisor->op == IR_CONST && divisor->imm & (divisor->imm - 1))
        return divide_by_constant(builder, dividend, divisor->imm);
    if (divisor->op == IR_CONST)
        return ir_emit_immediate(builder, IR_LSHR, dividend, divisor->imm ? __builtin_ctzll(divisor->imm) : 0);
    IrValue *low_dividend = ir_emit_convert(builder, IR_NARROW, IR_I32, dividend);
    IrValue *low_divisor = ir_emit_immediate(builder, IR_UMAX, ir_emit_convert(builder, IR_NARROW, IR_I32, divisor), 1);
    IrValue *quick =
        ir_emit_convert(builder, IR_ZEXT, IR_I64, ir_emit_binary(builder, IR_UDIV, low_dividend, low_divisor));
    IrValue *upper = ir_emit_immediate(builder, IR_LSHR, ir_emit_binary(builder, IR_OR, dividend, divisor), 32);
    IrBuilder inside = ir_build_conditional(builder, ir_emit_immediate(builder, IR_NE, upper, 0));
    IrValue *slow = ir_emit(&inside, IR_UDIV, IR_I64, 0, (IrValue *[]){dividend, divisor}, 2);
    return ir_join_conditional(builder, slow, quick);
}

static void expand_division(IrValue *division) {
    IrBuilder builder = ir_build_before(division);
    IrValue *dividend = ir_emit_magnitude(&builder, division, 0);
    IrValue *divisor = ir_emit_magnitude(&builder, division, 1);
    IrValue *quotient = divide_unsigned(&builder, dividend, divisor);
    bool is_remainder = division->op == IR_SREM || division->op == IR_UREM;
    IrValue *taken = is_remainder ? ir_emit_binary(&builder, IR_MUL, quotient, divisor) : NULL;
    ir_replace_division(&builder, division, quotient, taken ? ir_emit_binary(&builder, IR_SUB, dividend, taken) : NULL);
}

// The comparison of 64-bit integers that decides a select or a widened bool; else NULL.
static const IrValue *find_comparison(const IrValue *value) {
    if (value->op != IR_SELECT && value->op != IR_ZEXT) return NULL;
    const IrValue *condition = ir_operand(value, 0);
    if (condition->op == IR_NOT) condition = ir_operand(condition, 0);
    return ir_has_property(condition, IR_COMPARES) && ir_operand(condition, 0)->type == IR_I64 ? condition : NULL;
}

static bool compare_the_same(const IrValue *first, const IrValue *second) {
    if (!first || !second) return false;
    uint32_t swapped = ir_operand(first, 0) != ir_operand(second, 0);
    return ir_operand(first, 0) == ir_operand(second, swapped) && ir_operand(first, 1) == ir_operand(second, !swapped);
}

// Adds a zero that the driver cannot see between the two comparisons: no dispatch has 2^32 - 1 work items.
static void hide_three_way_comparison(IrLowering *lowering, IrValue *value) {
    if ((value->op != IR_SELECT && value->op != IR_SUB) || (value->type != IR_I32 && value->type != IR_I64)) return;
    const IrValue *outer = find_comparison(value->op == IR_SUB ? ir_operand(value, 0) : value);
    for (uint32_t index = 1; index < value->operand_count; index++) {
        if (!compare_the_same(outer, find_comparison(ir_operand(value, index)))) continue;
        IrBuilder builder = ir_build_before(value);
        IrValue *count = ir_launch_argument(lowering, IR_I32, C2S_ARGUMENT_COUNT, 0);
        IrValue *zero = ir_emit_convert(&builder, IR_ZEXT, value->type, ir_emit_immediate(&builder, IR_EQ, count, -1));
        value->operands[index] = ir_emit_binary(&builder, IR_XOR, ir_operand(value, index), zero);
    }
}

void ir_lower_wide_integers(IrLowering *lowering) {
    Arena scratch = {0};
    IrValueList divisions = {0};
    IR_EACH_BLOCK (block, lowering->function) {
        IR_EACH_VALUE (value, block) {
            hide_three_way_comparison(lowering, value);
            if (ir_is_division(value) && value->type == IR_I64) VEC_PUSH(&scratch, divisions, value);
        }
    }
    while (divisions.count && ir_has_room(lowering)) expand_division(VEC_POP(divisions));
    arena_free(&scratch);
}

// No square leaves a remainder of 5 when divided by 8.
static IrValue *emit_hidden_falsehood(IrBuilder *builder) {
    IrValue *position = ir_floating(builder->function, IR_INVOCATION, IR_I32, 0);
    return ir_emit_immediate(builder, IR_EQ, ir_emit_binary(builder, IR_MUL, position, position), 5);
}

void ir_hide_settled_flags(IrFunction *function) {
    Arena scratch = {0};
    IrDominators dominators = ir_find_dominators(function, &scratch);
    IR_EACH_BLOCK (header, function) {
        if (!header->latch) continue;
        uint32_t back = ir_predecessor_index(header, header->latch);
        IR_EACH_PHI (phi, header) {
            IrValue *next = ir_operand(phi, back);
            if (phi->type != IR_BOOL || next->op == IR_CONST) continue;
            if (next->block && ir_dominates(&dominators, header, next->block)) continue;
            IrBuilder builder = ir_build_before(header->latch->last);
            phi->operands[back] = ir_emit_ternary(&builder, IR_SELECT, emit_hidden_falsehood(&builder), phi, next);
        }
    }
    arena_free(&scratch);
}
