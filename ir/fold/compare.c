// Identities of integer comparisons, negation and selection.
#include "ir/evaluate.h"
#include "ir/fold/fold.h"

static bool is_equality(IrOp op) { return op == IR_EQ || op == IR_NE; }

static bool is_signed(IrOp op) { return op == IR_SLT || op == IR_SLE; }

static bool is_strict(IrOp op) { return op == IR_ULT || op == IR_SLT; }

static IrValue *truth(IrBuilder *builder, bool holds) { return ir_constant(builder->function, IR_BOOL, holds); }

// The least and greatest that a value can be, as unsigned numbers that order as the comparison does.
static void find_bounds(const IrValue *value, IrOp op, uint64_t bounds[2]) {
    uint64_t mask = ir_type_mask(value->type);
    uint64_t bias = is_signed(op) ? mask / 2 + 1 : 0;
    uint64_t possible = ir_possible_bits(value);
    bool is_unknown = value->op != IR_CONST && possible & bias;
    bounds[0] = is_unknown ? 0 : (value->op == IR_CONST ? possible : 0) ^ bias;
    bounds[1] = is_unknown ? mask : possible ^ bias;
}

static IrValue *fold_order(IrBuilder *builder, IrOp op, IrValue *a, IrValue *b) {
    uint64_t left[2];
    uint64_t right[2];
    find_bounds(a, op, left);
    find_bounds(b, op, right);
    if (is_strict(op) ? left[1] < right[0] : left[1] <= right[0]) return truth(builder, true);
    if (is_strict(op) ? left[0] >= right[1] : left[0] > right[1]) return truth(builder, false);
    if (is_signed(op)) return NULL;
    if (ir_is_constant(a, op == IR_ULE)) return ir_emit_immediate(builder, IR_NE, b, 0);
    if (ir_is_constant(b, op == IR_ULT)) return ir_emit_immediate(builder, IR_EQ, a, 0);
    return NULL;
}

static IrValue *fold_equality_with_constant(IrBuilder *builder, IrOp op, IrValue *a, IrValue *b) {
    if (a->type == IR_BOOL) return (op == IR_EQ) == (b->imm == 1) ? a : ir_emit_unary(builder, IR_NOT, a);
    if (b->imm & ~ir_possible_bits(a)) return truth(builder, op == IR_NE);
    if (ir_has_immediate(a, IR_ADD))
        return ir_emit_immediate(builder, op, ir_operand(a, 0), (int64_t)(b->imm - ir_immediate(a)));
    if (b->imm == 0 && (a->op == IR_SUB || a->op == IR_XOR))
        return ir_emit_binary(builder, op, ir_operand(a, 0), ir_operand(a, 1));
    return NULL;
}

// Whether `value` is, or as a constant could be, the result of `extension`.
static bool is_extended_like(const IrValue *value, const IrValue *extension) {
    IrType narrow = ir_operand(extension, 0)->type;
    if (value->op != IR_CONST) return value->op == extension->op && ir_operand(value, 0)->type == narrow;
    if (extension->op == IR_SEXT) return ir_extend_sign(IR_I32, value->imm) == (int64_t)value->imm;
    return value->imm <= ir_type_mask(narrow);
}

static IrValue *unextend(IrBuilder *builder, const IrValue *value, IrType type) {
    return value->op == IR_CONST ? ir_constant(builder->function, type, value->imm) : ir_operand(value, 0);
}

static IrValue *compare_unextended(IrBuilder *builder, IrOp op, const IrValue *a, const IrValue *b) {
    const IrValue *extension = a->op == IR_CONST ? b : a;
    if (extension->op != IR_ZEXT && extension->op != IR_SEXT) return NULL;
    if (!is_extended_like(a, extension) || !is_extended_like(b, extension)) return NULL;
    IrType type = ir_operand(extension, 0)->type;
    IrValue *left = unextend(builder, a, type);
    IrValue *right = unextend(builder, b, type);
    if (type == IR_BOOL && !is_equality(op))
        return ir_emit_binary(builder, is_strict(op) ? IR_AND : IR_OR, ir_emit_unary(builder, IR_NOT, left), right);
    if (extension->op == IR_ZEXT && is_signed(op)) op = is_strict(op) ? IR_ULT : IR_ULE;
    return ir_emit_binary(builder, op, left, right);
}

static bool selects_constants(const IrValue *value, unsigned depth) {
    if (value->op == IR_CONST || ir_has_property(value, IR_CONVERTS))
        return value->op == IR_CONST || (value->op == IR_ZEXT && ir_operand(value, 0)->type == IR_BOOL);
    return value->op == IR_SELECT && depth > 0 && selects_constants(ir_operand(value, 1), depth - 1) &&
           selects_constants(ir_operand(value, 2), depth - 1);
}

// A three-way comparison that is compared with a constant becomes logic on its conditions.
static IrValue *compare_selected(IrBuilder *builder, IrOp op, IrValue *a, IrValue *b) {
    IrValue *select = a->op == IR_CONST ? b : a;
    if ((a->op != IR_CONST && b->op != IR_CONST) || select->op != IR_SELECT || !selects_constants(select, 2))
        return NULL;
    IrValue *arms[2];
    for (uint32_t side = 0; side < 2; side++) {
        IrValue *arm = ir_operand(select, side + 1);
        arms[side] = ir_emit_binary(builder, op, a == select ? arm : a, b == select ? arm : b);
    }
    return ir_emit_ternary(builder, IR_SELECT, ir_operand(select, 0), arms[0], arms[1]);
}

static IrValue *as_pointer(IrBuilder *builder, const IrValue *value) {
    if (value->op == IR_CONST) return ir_constant(builder->function, IR_PTR, value->imm);
    return value->op == IR_BITCAST && ir_operand(value, 0)->type == IR_PTR ? ir_operand(value, 0) : NULL;
}

IrValue *ir_fold_comparison(IrBuilder *builder, const IrValue *value) {
    IrOp op = value->op;
    IrValue *a = value->operands[0];
    IrValue *b = value->operands[1];
    if (a == b) return truth(builder, op != IR_NE && !is_strict(op));
    if (a->op == IR_BITCAST || b->op == IR_BITCAST) {
        IrValue *left = as_pointer(builder, a);
        IrValue *right = as_pointer(builder, b);
        if (left && right && a->type == IR_I64) return ir_emit_binary(builder, op, left, right);
    }
    IrValue *simpler = a->type == IR_PTR ? ir_fold_pointer_comparison(builder, op, a, b) : NULL;
    if (!simpler && !is_equality(op)) simpler = fold_order(builder, op, a, b);
    if (!simpler && is_equality(op) && b->op == IR_CONST) simpler = fold_equality_with_constant(builder, op, a, b);
    if (!simpler) simpler = compare_unextended(builder, op, a, b);
    return simpler ? simpler : compare_selected(builder, op, a, b);
}

static bool negates_freely(const IrValue *value) {
    return value->op == IR_NOT || (value->op >= IR_EQ && value->op <= IR_SLE);
}

IrValue *ir_fold_not(IrBuilder *builder, const IrValue *value) {
    static const IrOp inverses[] = {
        [IR_EQ] = IR_NE, [IR_NE] = IR_EQ, [IR_ULT] = IR_ULE, [IR_ULE] = IR_ULT, [IR_SLT] = IR_SLE, [IR_SLE] = IR_SLT};
    const IrValue *a = value->operands[0];
    if (a->op == IR_NOT) return ir_operand(a, 0);
    if (is_equality(a->op)) return ir_emit_binary(builder, inverses[a->op], ir_operand(a, 0), ir_operand(a, 1));
    if (negates_freely(a)) return ir_emit_binary(builder, inverses[a->op], ir_operand(a, 1), ir_operand(a, 0));
    if ((a->op != IR_AND && a->op != IR_OR) || !negates_freely(ir_operand(a, 0)) || !negates_freely(ir_operand(a, 1)))
        return NULL;
    IrValue *left = ir_emit_unary(builder, IR_NOT, ir_operand(a, 0));
    IrValue *right = ir_emit_unary(builder, IR_NOT, ir_operand(a, 1));
    return ir_emit_binary(builder, a->op == IR_AND ? IR_OR : IR_AND, left, right);
}

static IrValue *select_bools(IrBuilder *builder, IrValue *condition, IrValue *yes, IrValue *no) {
    if (yes == condition || ir_is_constant(yes, 1)) return ir_emit_binary(builder, IR_OR, condition, no);
    if (no == condition || ir_is_constant(no, 0)) return ir_emit_binary(builder, IR_AND, condition, yes);
    if (yes->op == IR_CONST) return ir_emit_binary(builder, IR_AND, ir_emit_unary(builder, IR_NOT, condition), no);
    if (no->op == IR_CONST) return ir_emit_binary(builder, IR_OR, ir_emit_unary(builder, IR_NOT, condition), yes);
    return NULL;
}

// The condition compares the two values that are selected from.
static IrValue *select_compared(IrBuilder *builder, const IrValue *condition, IrValue *yes, IrValue *no) {
    IrOp op = condition->op;
    if (op < IR_EQ || op > IR_SLE || !ir_is_integer(yes->type)) return NULL;
    const IrValue *a = ir_operand(condition, 0);
    const IrValue *b = ir_operand(condition, 1);
    if (!(a == yes && b == no) && !(a == no && b == yes)) return NULL;
    if (is_equality(op)) return op == IR_EQ ? no : yes;
    if (a == yes) return ir_emit_binary(builder, is_signed(op) ? IR_SMIN : IR_UMIN, yes, no);
    return ir_emit_binary(builder, is_signed(op) ? IR_SMAX : IR_UMAX, yes, no);
}

IrValue *ir_fold_select(IrBuilder *builder, const IrValue *value) {
    IrValue *condition = value->operands[0];
    IrValue *yes = value->operands[1];
    IrValue *no = value->operands[2];
    if (condition->op == IR_CONST) return condition->imm ? yes : no;
    if (yes == no) return yes;
    if (condition->op == IR_NOT) return ir_emit_ternary(builder, IR_SELECT, ir_operand(condition, 0), no, yes);
    if (yes->op == IR_SELECT && ir_operand(yes, 0) == condition)
        return ir_emit_ternary(builder, IR_SELECT, condition, ir_operand(yes, 1), no);
    if (no->op == IR_SELECT && ir_operand(no, 0) == condition)
        return ir_emit_ternary(builder, IR_SELECT, condition, yes, ir_operand(no, 2));
    if (value->type == IR_BOOL) return select_bools(builder, condition, yes, no);
    IrValue *bool_yes = ir_as_bool(builder->function, yes);
    IrValue *bool_no = bool_yes ? ir_as_bool(builder->function, no) : NULL;
    if (bool_no)
        return ir_emit_convert(builder, IR_ZEXT, value->type,
                               ir_emit_ternary(builder, IR_SELECT, condition, bool_yes, bool_no));
    return select_compared(builder, condition, yes, no);
}
