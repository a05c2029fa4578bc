// A GPU has no instruction for integer division. Where one divisor serves many divisions, as a launch's argument does
// in a loop or in merged work items, its reciprocal is found once, and each division becomes a product and one
// correction.
#include "ir/lower/division.h"

#include "ir/analysis/loops.h"

enum { USES_WORTH_A_RECIPROCAL = 3 };

typedef struct Divisor {
    uint32_t weight;
    IrValue *magnitude, *reciprocal; // made at the first use
} Divisor;

bool ir_is_division(const IrValue *value) {
    return value->op == IR_UDIV || value->op == IR_SDIV || value->op == IR_UREM || value->op == IR_SREM;
}

static bool is_signed(const IrValue *division) { return division->op == IR_SDIV || division->op == IR_SREM; }

// 0 or -1.
static IrValue *emit_sign(IrBuilder *builder, const IrValue *division, IrValue *number) {
    if (!is_signed(division)) return ir_constant(builder->function, number->type, 0);
    return ir_emit_immediate(builder, IR_ASHR, number, 8 * (int64_t)ir_type_size(number->type) - 1);
}

static IrValue *apply_sign(IrBuilder *builder, IrValue *number, IrValue *sign) {
    return ir_emit_binary(builder, IR_SUB, ir_emit_binary(builder, IR_XOR, number, sign), sign);
}

IrValue *ir_emit_magnitude(IrBuilder *builder, const IrValue *division, uint32_t operand) {
    IrValue *number = ir_operand(division, operand);
    return apply_sign(builder, number, emit_sign(builder, division, number));
}

void ir_replace_division(IrBuilder *builder, IrValue *division, IrValue *quotient, IrValue *remainder) {
    bool is_remainder = division->op == IR_SREM || division->op == IR_UREM;
    IrValue *sign = emit_sign(builder, division, ir_operand(division, 0));
    if (!is_remainder)
        sign = ir_emit_binary(builder, IR_XOR, sign, emit_sign(builder, division, ir_operand(division, 1)));
    ir_replace_value(division, apply_sign(builder, is_remainder ? remainder : quotient, sign));
}

// Right where the divisor is defined, so before the check that it is not 0.
static void find_reciprocal(Divisor *divisor, const IrValue *division) {
    IrValue *number = ir_operand(division, 1);
    IrFunction *function = division->block->function;
    IrValue *before = !number->block         ? function->entry->first
                      : number->op == IR_PHI ? ir_first_after_phis(number->block)
                                             : number->next;
    IrBuilder builder = ir_build_before(before);
    divisor->magnitude = ir_emit_immediate(&builder, IR_UMAX, ir_emit_magnitude(&builder, division, 1), 1);
    divisor->reciprocal =
        ir_emit_binary(&builder, IR_UDIV, ir_constant(function, number->type, UINT64_MAX), divisor->magnitude);
}

// With w bits, the reciprocal (2^w - 1) / d is at most 1 short of 2^w / d, and so is the estimate of the quotient.
static void divide_by_reciprocal(const Divisor *divisor, IrValue *division) {
    IrBuilder builder = ir_build_before(division);
    IrValue *dividend = ir_emit_magnitude(&builder, division, 0);
    IrValue *estimate = ir_emit_binary(&builder, IR_UMULHI, dividend, divisor->reciprocal);
    IrValue *left =
        ir_emit_binary(&builder, IR_SUB, dividend, ir_emit_binary(&builder, IR_MUL, estimate, divisor->magnitude));
    IrValue *is_short = ir_emit_binary(&builder, IR_ULE, divisor->magnitude, left);
    IrValue *quotient =
        ir_emit_binary(&builder, IR_ADD, estimate, ir_emit_convert(&builder, IR_ZEXT, division->type, is_short));
    IrValue *less = ir_emit_binary(&builder, IR_SUB, left, divisor->magnitude);
    ir_replace_division(&builder, division, quotient, ir_emit_binary(&builder, IR_UMIN, left, less));
}

static IrValueList list_divisions(const IrFunction *function, Arena *arena) {
    IrValueList divisions = {0};
    IR_EACH_BLOCK (block, function) {
        IR_EACH_VALUE (value, block) {
            if (ir_is_division(value) && ir_operand(value, 1)->op != IR_CONST) VEC_PUSH(arena, divisions, value);
        }
    }
    return divisions;
}

static void share_reciprocals(const IrLowering *lowering, IrValueList divisions, Arena *scratch) {
    const IrFunction *function = lowering->function;
    IrDominators dominators = ir_find_dominators(function, scratch);
    IrLoops loops = ir_find_loops(function, &dominators, scratch);
    Divisor *table = ARENA_ARRAY(scratch, Divisor, 2 * (size_t)function->value_count); // by value and signedness
    Divisor **divisors = ARENA_ARRAY(scratch, Divisor *, divisions.count);
    for (uint32_t index = 0; index < divisions.count; index++) {
        const IrValue *division = divisions.items[index], *number = ir_operand(division, 1);
        const IrLoop *loop = loops.innermost[division->block->id];
        divisors[index] = &table[2 * number->id + is_signed(division)];
        divisors[index]->weight += loop && !ir_loop_contains(&loops, loop, number->block) ? USES_WORTH_A_RECIPROCAL : 1;
    }
    for (uint32_t index = 0; index < divisions.count && ir_has_room(lowering); index++) {
        if (divisors[index]->weight < USES_WORTH_A_RECIPROCAL) continue;
        if (!divisors[index]->reciprocal) find_reciprocal(divisors[index], divisions.items[index]);
        divide_by_reciprocal(divisors[index], divisions.items[index]);
    }
}

void ir_lower_steady_divisors(const IrLowering *lowering) {
    Arena scratch = {0};
    IrValueList divisions = list_divisions(lowering->function, &scratch);
    if (divisions.count) share_reciprocals(lowering, divisions, &scratch);
    arena_free(&scratch);
}
