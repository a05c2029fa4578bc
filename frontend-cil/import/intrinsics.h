// The expanders that intrinsics.def names. Each takes the method's arguments from the stack and pushes its result, or
// leaves the stack alone and returns false.
#pragma once

#include "frontend-cil/import/translator.h"
#include "ir/group.h"

typedef bool CilExpander(CilTranslator *translator, CilMethod *method, int detail);

enum { BOUND_LENGTH, BOUND_LOWER, BOUND_UPPER };
enum { ONLY_ONE_DIMENSION = 1 };
enum { TYPE_IS_VALUE, TYPE_IS_ENUM, TYPE_IS_PRIMITIVE, TYPE_UNDERLYING };

#define INTRINSIC(type, method, expander, detail) CilExpander cil_##expander;
#include "frontend-cil/import/intrinsics.def"
#undef INTRINSIC

// The stack entry `depth` below the top; the stack holds all of the method's arguments.
static inline CilOperand *cil_peek(CilTranslator *translator, uint32_t depth) {
    return &translator->stack.items[translator->stack.count - 1 - depth];
}
