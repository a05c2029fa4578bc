// Copies the body of one function into another.
#pragma once

#include "ir/ir.h"

typedef struct IrCopy {
    IrFunction *target;
    IrValue *call; // if set, its operands stand for the parameters, and copied locations are nested in its own
    Arena *scratch;
    IrValue **values; // these two by the source's ids
    IrBlock **blocks;
    Map locations;
} IrCopy;

// Adds the copied blocks, in their order, after `previous`, or at the end if that is NULL. Set the first three fields.
void ir_copy_body(IrCopy *copy, const IrFunction *source, IrBlock *previous);
