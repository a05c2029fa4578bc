// The front end: finds a program's kernels and turns each into IR.
#pragma once

#include "frontend-cil/types/program.h"
#include "ir/kernel.h"

// Says what a delegate that a kernel reaches through the host calls: the one kept in `field` of a closure, or, if that
// is NULL, passed as the kernel's parameter number `parameter`, not counting the indices.
typedef struct CilBinding {
    CilField *field;
    uint32_t parameter;
    CilMethod *target;
    const struct CilBinding *bindings; // for the delegates that `target` reaches in turn
    uint32_t binding_count;
} CilBinding;

// One module to compile. `method` is closed and returns void. Its first `rank` parameters are int or long; if it is an
// instance method, its `this` is the launched delegate's target.
typedef struct CilKernel {
    CilMethod *method;
    const char *name;      // for people
    const char *file_name; // unique in the program and safe in any file system, without ".spv"
    uint32_t rank;
    uint32_t group_size[3]; // by axis, so the last index comes first; zeros if not given
    bool fast_math, unchecked;
    const CilBinding *bindings;
    uint32_t binding_count;
    // For a kernel of the library, a call in the user's code that leads to it, if there is one.
    CilMethod *caller;
    uint32_t call_offset;
} CilKernel;

typedef VEC(CilKernel) CilKernelList;

// In a fixed order. Kernels that are declared wrongly are reported and left out.
CilKernelList cil_find_kernels(CilProgram *program, Diagnostics *diagnostics);

// Keeps each imported method for the kernels that follow. It lives in the program's arena.
typedef struct CilImporter CilImporter;

CilImporter *cil_create_importer(CilProgram *program, Diagnostics *diagnostics);
// Keeps source file names and lines out of all modules. Errors still show them.
void cil_hide_source(CilImporter *importer);
// The CLR chooses the size of Vector<T> as it starts. A kernel for which that matters is imported again from a program
// with `has_narrow_vectors`, and its key then ends in this.
#define CIL_NARROW_VECTORS ".Vector16"
bool cil_uses_host_vectors(const IrKernel *kernel);
// Returns the kernel, in `arena`, with all calls inlined; or NULL after reporting each reason why it cannot run.
IrKernel *cil_import_kernel(CilImporter *importer, const CilKernel *source, Arena *arena);
