// Ways around the miscompilations of lavapipe, seen in versions 22 and 26. On any other driver, all that is added here
// folds away when the pipeline is built.
#pragma once

#include "ir/fold/build.h"

// It takes x * 0 for 0 and x + 0 for x, and makes one conversion of two, even where the module forbids that. So
// constant zeros, and whatever is converted to a float, are mixed with a zero that only the dispatch knows. The driver
// finds zeros that we do not, such as those in a local array.
void ir_hide_floats(IrFunction *function);

// Version 26 reads from an address that all invocations share even where none of them is active, and so follows null
// pointers and wild indices. So such addresses get a zero added that seems to differ among invocations.
void ir_hide_common_addresses(IrFunction *function);

// It goes on computing a loop's values for the invocations that have left the loop, and spoils their results unless
// those leave through phis. It also removes a phi whose operands are all the same. So loops get another way out, which
// is taken if this condition is false: never, but the driver cannot tell.
IrValue *ir_emit_hidden_truth(IrBuilder *builder);
