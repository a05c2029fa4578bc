// A kernel on its way from the front end to the back end: its code, and its interface as far as it is known.
#pragma once

#include "ir/ir.h"
#include "support/include/cil2spv_interface.h"

typedef enum IrRemarkKind {
    IR_REMARK_CHECK_REMOVED, // from the variants that have guards
    IR_REMARK_CHECK_KEPT,
    IR_REMARK_MERGED,
    IR_REMARK_NOT_MERGED,
    IR_REMARK_WIDENED,
} IrRemarkKind;

// A decision of the optimiser, for people. Copies of one piece of code may each leave the same.
typedef struct IrRemark {
    IrRemarkKind kind;
    const IrLocation *location; // may be NULL
    const char *text;           // what was done, or why not
} IrRemark;

// The front end hands over a void function without parameters or calls that does the work of one work item, and fills
// in the first group of fields. All its allocs have a constant size, and it throws only what `exception` and `check`
// make. Arguments, buffers and paths may be unused: lowering drops those.
typedef struct IrKernel {
    Arena *arena;
    IrFunction *function;
    const IrLocation *location; // for errors that concern the whole kernel
    const char *name, *key;
    uint32_t flags; // c2s_kernel_flag
    uint32_t rank, index_sizes[3];
    uint32_t group_size[3]; // by axis; zeros leave the choice to the compiler
    VEC(c2s_path) paths;
    VEC(c2s_buffer) buffers;     // without their accesses
    VEC(c2s_argument) arguments; // without their offsets
    VEC(c2s_type) types;
    VEC(c2s_dependency) dependencies;
    VEC(c2s_binding) bindings;

    VEC(IrRemark) remarks;
} IrKernel;

// `text` must last as long as the kernel.
void ir_remark(IrKernel *kernel, IrRemarkKind kind, const IrLocation *location, const char *text);

// The value of this argument, which is added if it is new.
IrValue *ir_kernel_argument(IrKernel *kernel, IrType type, c2s_argument argument);
