// The order of the optional passes.
#include "ir/passes.h"

void ir_optimize(IrFunction *function) { ir_simplify(function); }
