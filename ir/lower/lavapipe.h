// Ways around the miscompilations of lavapipe 22. It is the one driver that cuts loops, so that trait stands for it; on
// any other, all that is added here folds away when the pipeline is built.
#pragma once

#include "ir/builder.h"

// It takes x * 0 for 0, and x + 0 for x, even where the module asks it to keep signed zeros and infinities. So each
// constant zero becomes a zero that only the dispatch knows.
void ir_hide_zeros(IrFunction *function);

// It goes on computing a loop's values for the invocations that have left the loop, and spoils their results unless
// those leave through phis. It also removes a phi with one operand. So loops get a second way out, which is taken if
// this condition is false: never, but the driver cannot tell.
IrValue *ir_emit_hidden_truth(IrBuilder *builder);
