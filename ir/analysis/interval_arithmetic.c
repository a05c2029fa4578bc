// What each operation does to intervals.
#include "ir/analysis/intervals.h"

static bool compute_exactly(IrOp op, int64_t a, int64_t b, int64_t *result) {
    if (op == IR_ADD) return !__builtin_add_overflow(a, b, result);
    return op == IR_SUB ? !__builtin_sub_overflow(a, b, result) : !__builtin_mul_overflow(a, b, result);
}

bool ir_exact_interval(IrOp op, IrType type, IrInterval a, IrInterval b, IrInterval *result) {
    IrInterval whole = ir_whole_interval(type);
    IrInterval corners = {INT64_MAX, INT64_MIN};
    for (unsigned corner = 0; corner < 4; corner++) {
        int64_t number = 0;
        if (!compute_exactly(op, corner & 1 ? a.high : a.low, corner & 2 ? b.high : b.low, &number)) return false;
        if (number < whole.low || number > whole.high) return false;
        corners = ir_hull(corners, (IrInterval){number, number});
    }
    *result = corners;
    return true;
}

static IrInterval divide(IrOp op, IrInterval a, IrInterval b, IrInterval whole) {
    if (op == IR_UDIV || op == IR_UREM) {
        if (op == IR_UREM && b.low >= 0 && b.high > 0)
            return (IrInterval){0, a.low >= 0 ? ir_lesser(a.high, b.high - 1) : b.high - 1};
        if (a.low < 0) return b.low > 1 ? (IrInterval){0, whole.high} : whole;
        if (b.low <= 0) return (IrInterval){0, a.high};
    }
    if (op == IR_SREM) {
        int64_t most = b.low >= 0 && b.high > 0 ? b.high - 1 : whole.high;
        return (IrInterval){a.low >= 0 ? 0 : ir_greater(a.low, -most), a.high <= 0 ? 0 : ir_lesser(a.high, most)};
    }
    if (b.low < 0 || b.high == 0) return whole;
    b.low = ir_greater(b.low, 1);
    return (IrInterval){a.low / (a.low < 0 ? b.low : b.high), a.high / (a.high < 0 ? b.high : b.low)};
}

static IrInterval shift(const IrValue *value, IrInterval a, IrInterval count) {
    IrInterval result = ir_whole_interval(value->type);
    if (count.low < 0 || count.high >= INT64_C(8) * ir_type_size(value->type)) return result;
    if (value->op == IR_SHL) {
        if (count.high == 63) return result;
        IrInterval factor = {INT64_C(1) << count.low, INT64_C(1) << count.high};
        ir_exact_interval(IR_MUL, value->type, a, factor, &result);
        return result;
    }
    if (value->op == IR_LSHR && a.low < 0) return count.low ? (IrInterval){0, result.high >> (count.low - 1)} : result;
    return (IrInterval){a.low >> (a.low < 0 ? count.low : count.high), a.high >> (a.high < 0 ? count.high : count.low)};
}

static IrInterval combine_bits(IrOp op, IrInterval a, IrInterval b, IrInterval whole) {
    if (op == IR_AND || op == IR_UMIN) {
        if (a.low < 0 && b.low < 0) return whole;
        return (IrInterval){0, ir_lesser(a.low < 0 ? whole.high : a.high, b.low < 0 ? whole.high : b.high)};
    }
    if (a.low < 0 || b.low < 0) return whole;
    if (op == IR_UMAX) return (IrInterval){ir_greater(a.low, b.low), ir_greater(a.high, b.high)};
    return (IrInterval){0, (int64_t)(UINT64_MAX >> __builtin_clzll((uint64_t)(a.high | b.high | 1)))};
}

IrInterval ir_transfer_interval(const IrValue *value, IrInterval a, IrInterval b) {
    IrInterval whole = ir_whole_interval(value->type);
    IrInterval result = whole;
    switch (value->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL: ir_exact_interval(value->op, value->type, a, b, &result); return result;
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM: return divide(value->op, a, b, whole);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return shift(value, a, b);
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_UMIN:
    case IR_UMAX: return combine_bits(value->op, a, b, whole);
    case IR_SMIN: return (IrInterval){ir_lesser(a.low, b.low), ir_lesser(a.high, b.high)};
    case IR_SMAX: return (IrInterval){ir_greater(a.low, b.low), ir_greater(a.high, b.high)};
    case IR_POPCOUNT:
    case IR_CLZ:
    case IR_CTZ: return (IrInterval){0, 32};
    case IR_SEXT: return a;
    case IR_ZEXT: return a.low >= 0 ? a : (IrInterval){0, UINT32_MAX};
    case IR_NARROW: return a.low >= whole.low && a.high <= whole.high ? a : whole;
    default: return whole;
    }
}
