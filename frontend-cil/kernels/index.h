// Says, for each token of the assemblies that can hold kernels, whether using it may lead to one. It reads only names
// and raw IL, so the search loads nothing of the rest of the program.
#pragma once

#include "frontend-cil/metadata/image.h"
#include "frontend-cil/metadata/instruction.h"
#include "frontend-cil/types/program.h"

#define KERNEL_LIBRARY "Cil2Spv"
#define KERNEL_ATTRIBUTE "Cil2Spv.GpuKernelAttribute"
#define KERNEL_FUSION_ATTRIBUTE "Cil2Spv.Queries.FusionAttribute"
#define KERNEL_LAUNCHER_ATTRIBUTE "Cil2Spv.CompilerServices.GpuLauncherAttribute"

// Attributes and references are matched by simple names, so a mark means "may be".
typedef enum KernelMark {
    MARK_KERNEL = 1 << 0,          // a method with [GpuKernel]
    MARK_LAUNCHER = 1 << 1,        // a method with [GpuLauncher]
    MARK_TAKES_DELEGATES = 1 << 2, // a method with a [GpuKernel] parameter, or with [Fusion]
    MARK_GENERATED = 1 << 3,       // a closure or state machine, a member of one, a lambda or a local function
    MARK_GENERIC = 1 << 4,         // a definition with generic parameters of its own
    MARK_VIRTUAL = 1 << 5,         // a method that can run in place of another
    MARK_LEADS = 1 << 6,           // what uses this token may complete a kernel
    MARK_USES = 1 << 7,            // a method whose body uses such a token
} KernelMark;

typedef struct IndexedAssembly {
    CilAssembly *assembly;
    const CilImage *image;
    uint8_t *marks[TABLE_COUNT]; // by row; NULL for the tables that IL does not name
    uint32_t *method_owners;     // TypeDef rows
} IndexedAssembly;

typedef struct KernelIndex {
    VEC(IndexedAssembly) assemblies; // the main one first; none if it cannot hold kernels
} KernelIndex;

// Covers the main assembly and those of its references that depend on the library, at any depth.
KernelIndex kernel_build_index(CilProgram *program, Diagnostics *diagnostics);
// NULL for an assembly that is not covered.
const IndexedAssembly *kernel_find_indexed(const KernelIndex *index, const CilAssembly *assembly);
// 0 if `assembly` is NULL or has no such token.
uint32_t kernel_token_marks(const IndexedAssembly *assembly, uint32_t token);
uint32_t kernel_method_marks(const KernelIndex *index, const CilMethod *method);
uint32_t kernel_type_marks(const KernelIndex *index, const CilType *type);
// The method, field or type that the instruction runs, touches or makes; else 0.
uint32_t kernel_used_token(const CilInstruction *instruction);

// Sets MARK_LEADS and MARK_USES, once the other marks stand.
void kernel_spread_marks(KernelIndex *index);
// Without namespace or enclosing type. For a TypeSpec, that of its generic definition; else "".
const char *kernel_simple_type_name(const CilMetadata *metadata, uint32_t token);
// Reads the definition's token from a signature that stands at a generic instance; else returns 0.
uint32_t kernel_read_generic_definition(Cursor signature);
