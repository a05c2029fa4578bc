// Writes lowered IR as SPIR-V. `operands` are the ids of a value's operands; each function returns its result's id.
#pragma once

#include "backend-spirv/writer.h"

// "main" for the general variant.
const char *spirv_entry_point_name(const IrLowering *lowering, uint32_t variant);
// The whole module but for its interface.
SpirvWords spirv_emit_module(SpirvWriter *writer);
void spirv_emit_function(SpirvWriter *writer, const IrFunction *function, uint32_t id);
// The specialization constant of a c2s_trait.
uint32_t spirv_emit_trait(SpirvWriter *writer, uint32_t trait);
// A pure or partial operation.
uint32_t spirv_emit_arithmetic(SpirvWriter *writer, const IrValue *value, const uint32_t *operands);

// Declares the work item's arrays, at the start of the kernel's function.
void spirv_emit_local_arrays(SpirvWriter *writer);
uint32_t spirv_emit_variable(SpirvWriter *writer, const IrValue *alloc);
// An `invocation`, a `place` or a `push`.
uint32_t spirv_emit_input(SpirvWriter *writer, const IrValue *value);
// An atomic on an integer of `type`; `operands` starts with the IR's address or index, which `pointer` stands for.
uint32_t spirv_emit_atomic(SpirvWriter *writer, IrAtomic atomic, SpvScope scope, uint32_t type, uint32_t pointer,
                           const uint32_t *operands);
// A load, store or atomic.
uint32_t spirv_emit_access(SpirvWriter *writer, const IrValue *value, const uint32_t *operands);

// ---- emit_groups.c

// The size of a group in invocations, by axis.
void spirv_find_local_size(const IrLowering *lowering, const IrVariant *variant, uint32_t size[3]);
// An `invocation` or a `place`.
uint32_t spirv_emit_position(SpirvWriter *writer, const IrValue *value);
bool spirv_is_cooperation(const IrValue *value);
// A barrier, a fence, an `across`, or an access to shared memory.
uint32_t spirv_emit_cooperation(SpirvWriter *writer, const IrValue *value, const uint32_t *operands);
