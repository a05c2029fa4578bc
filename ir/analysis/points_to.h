// Finds the memory that each pointer may point into: Andersen's analysis, blind to the order of statements and to the
// fields within an alloc. It follows pointers through offsets, selects, phis, allocs and integer arithmetic.
//
// What is loaded from memory other than an alloc, and an integer of no known origin that is cast to a ptr, point to
// the unknown root. The result of a pure call points wherever its first operand does, and wherever what is stored
// there does. Other calls are ignored. Null points nowhere.
#pragma once

#include "ir/ir.h"

typedef enum IrRootKind {
    IR_ROOT_UNKNOWN,  // device memory or a handle; always root 0, and has no value
    IR_ROOT_ALLOC,    // memory of the work item
    IR_ROOT_SHARED,   // memory of the group
    IR_ROOT_ARGUMENT, // an `argument` or `param` of type ptr: a buffer's address, or a handle
    IR_ROOT_DATA,     // constant bytes
    IR_ROOT_HANDLE,   // a constant other than null, a `caught`, or every `exception` of one fault
} IrRootKind;

typedef struct IrRoot {
    IrRootKind kind;
    IrValue *value;
    bool is_read, is_written; // by some load, store or atomic
} IrRoot;

// Indices into IrPointsTo.roots, ascending.
typedef VEC(uint32_t) IrRootSet;

typedef struct IrPointsTo {
    Arena *arena;
    IrFunction *function;
    VEC(IrRoot) roots;
    uint32_t value_count;   // when the analysis ran
    uint32_t alloc_choices; // the allocs that accesses may reach, beyond the first of each
    struct IrFlowNode *nodes;
} IrPointsTo;

// Sets the function's `excess` if the sets grow too large to finish.
IrPointsTo *ir_find_points_to(IrFunction *function, Arena *arena);
// Empty for a value that is newer than the analysis.
IrRootSet ir_roots_of(const IrPointsTo *points_to, const IrValue *value);

// An alloc in a loop whose previous instance may still be reachable when it runs again.
typedef struct IrEscape {
    const IrValue *alloc;
    const IrValue *through; // a store, or a phi of a loop's header
} IrEscape;

typedef VEC(IrEscape) IrEscapes;

#define IR_ESCAPE_PROBLEM                                                                                              \
    "this allocation is in a loop, and too many of its objects may stay alive for a kernel, which has no heap; "       \
    "allocate once before the loop, or use a struct"

// Lists each such alloc once. The function must be reducible, and unchanged since the analysis.
IrEscapes ir_find_escapes(IrPointsTo *points_to);
