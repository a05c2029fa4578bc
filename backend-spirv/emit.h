// Writes lowered IR as SPIR-V. `operands` are the ids of a value's operands; each function returns its result's id.
#pragma once

#include "backend-spirv/writer.h"

#define SPIRV_ENTRY_POINT "main"

// The whole module but for its interface.
SpirvWords spirv_emit_module(SpirvWriter *writer);
void spirv_emit_function(SpirvWriter *writer, const IrFunction *function, uint32_t id);
// A pure or partial operation.
uint32_t spirv_emit_arithmetic(SpirvWriter *writer, const IrValue *value, const uint32_t *operands);

// Declares the work item's arrays, at the start of the kernel's function.
void spirv_emit_local_arrays(SpirvWriter *writer);
// An `invocation` or a `push`.
uint32_t spirv_emit_input(SpirvWriter *writer, const IrValue *value);
// A load, store or atomic.
uint32_t spirv_emit_access(SpirvWriter *writer, const IrValue *value, const uint32_t *operands);
