// The back end: from a kernel's IR to a validated SPIR-V module that carries its interface.
#pragma once

#include "ir/variants/variants.h"

typedef struct SpirvOptions {
    bool debug_info; // names and source lines for GPU debuggers
    bool checks_all; // by SPIRV-Tools and the IR's verifiers; else by one of them, as the size suggests
} SpirvOptions;

typedef struct SpirvModule {
    const uint32_t *words;
    size_t word_count;
    const c2s_interface *interface;
} SpirvModule;

// Lowers, structurizes, emits and validates. It changes the kernel, and the module lives in the kernel's arena. Returns
// false after reporting an error.
bool spirv_compile_kernel(IrKernel *kernel, IrVariants variants, SpirvOptions options, Diagnostics *diagnostics,
                          SpirvModule *module);
const char *spirv_disassemble(Arena *arena, const SpirvModule *module);
