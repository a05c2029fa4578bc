// Integer divisions, as work on the magnitudes of their operands.
#pragma once

#include "ir/fold/build.h"
#include "ir/lower/lower.h"

// Replaces the divisions that share a divisor by products with its reciprocal.
void ir_lower_steady_divisors(const IrLowering *lowering);

bool ir_is_division(const IrValue *value);
// The dividend for operand 0, and the divisor for 1, as an unsigned number.
IrValue *ir_emit_magnitude(IrBuilder *builder, const IrValue *division, uint32_t operand);
// Takes the quotient and the remainder of the magnitudes.
void ir_replace_division(IrBuilder *builder, IrValue *division, IrValue *quotient, IrValue *remainder);
