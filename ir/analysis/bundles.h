// Finds the loads, and the stores, of a block that lie side by side in memory and can be done as one aligned access:
// loads where the first of them stands, and stores where the last does. It takes accesses before and after lowering.
#pragma once

#include "ir/ir.h"

typedef struct IrBundleMember {
    IrValue *access;
    int64_t offset; // from a base that the bundle's members share
    uint32_t size;
    uint32_t position; // in the block
    uint32_t run;      // accesses of one run have one base, and may change places
} IrBundleMember;

typedef struct IrBundle {
    const IrBundleMember *members; // by address, without gaps
    uint32_t count;                // at least 2
    uint32_t size;                 // 4, 8 or 16 bytes
} IrBundle;

typedef VEC(IrBundle) IrBundles;

// A power of two that divides the address of an access.
typedef uint32_t IrAlignmentQuery(void *context, const IrValue *access);

IrBundles ir_find_bundles(const IrBlock *block, IrAlignmentQuery *query, void *context, Arena *arena);
