// Prints a checksum of what each floating-point operation folds to, over awkward operands. Folding calls the C
// library, so the lines must be compared between platforms.
#include "ir/evaluate.h"
#include "tests/common/random.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static uint64_t choose_operand(IrType type, uint64_t *state) {
    static const double special[] = {0.0, -0.0, 0.5, -0.5, 1.5, 2.5, 1, -1, INFINITY, -INFINITY, NAN, 1e-310, 1e-40};
    uint64_t bits = test_random(state);
    switch (test_random(state) >> 62) {
    case 0: return ir_float_to_bits(type, special[bits % COUNT_OF(special)]);
    case 1: return bits & ir_type_mask(type);
    default: return ir_float_to_bits(type, (double)(int64_t)bits / (double)(UINT64_C(1) << bits % 64));
    }
}

static uint64_t fold_many(IrOp op, IrType type) {
    uint64_t state = 1, checksum = 0;
    for (int i = 0; i < 50000; i++) {
        uint64_t operands[3], result = 0;
        for (size_t k = 0; k < COUNT_OF(operands); k++) operands[k] = choose_operand(type, &state);
        // The error of a product is where a multiply-add that rounds twice goes wrong.
        if (i % 2 && ir_evaluate(IR_FMUL, type, type, operands, &result))
            operands[2] = ir_float_to_bits(type, -ir_bits_to_float(type, result));
        if (ir_evaluate(op, type, type, operands, &result)) checksum = (checksum ^ checksum >> 31) * 31 + result;
    }
    return checksum;
}

int main(void) {
    static const struct {
        IrOp op;
        const char *name;
    } operations[] = {{IR_FADD, "add"},    {IR_FMUL, "mul"},  {IR_FDIV, "div"},    {IR_FSQRT, "sqrt"}, {IR_FMA, "fma"},
                      {IR_FLOOR, "floor"}, {IR_CEIL, "ceil"}, {IR_TRUNC, "trunc"}, {IR_ROUND, "round"}};
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        printf("%s %" PRIx64 " %" PRIx64 "\n", operations[i].name, fold_many(operations[i].op, IR_F32),
               fold_many(operations[i].op, IR_F64));
    return 0;
}
