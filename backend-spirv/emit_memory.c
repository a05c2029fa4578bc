// Inputs, the work item's arrays, and device memory. An address is an integer until the access itself.
#include "backend-spirv/emit.h"

void spirv_emit_local_arrays(SpirvWriter *writer) {
    const IrLowering *lowering = writer->lowering;
    writer->local_arrays = ARENA_ARRAY(writer->arena, uint32_t, lowering->local_words.count);
    for (uint32_t index = 0; index < lowering->local_words.count; index++) {
        uint32_t length = spirv_constant(writer, IR_I32, lowering->local_words.items[index]);
        uint32_t array = SPIRV_DECLARE_TYPE(writer, SpvOpTypeArray, spirv_type(writer, IR_I32), length);
        uint32_t pointer = spirv_pointer_type(writer, SpvStorageClassFunction, array);
        writer->local_arrays[index] = SPIRV_COMPUTE(writer, SpvOpVariable, pointer, SpvStorageClassFunction);
    }
}

static uint32_t point_to_member(SpirvWriter *writer, SpvStorageClass storage, uint32_t type, uint32_t variable,
                                uint32_t index) {
    uint32_t pointer = spirv_pointer_type(writer, storage, type);
    return SPIRV_COMPUTE(writer, SpvOpAccessChain, pointer, variable, index);
}

uint32_t spirv_emit_input(SpirvWriter *writer, const IrValue *value) {
    bool is_push = value->op == IR_PUSH;
    uint32_t type = spirv_type(writer, value->type);
    uint32_t index = spirv_constant(writer, IR_I32, is_push ? writer->push_members[value->imm / 4] : value->imm);
    uint32_t member = is_push ? point_to_member(writer, SpvStorageClassPushConstant, type, writer->push_block, index)
                              : point_to_member(writer, SpvStorageClassInput, type, writer->invocation, index);
    return SPIRV_COMPUTE(writer, SpvOpLoad, type, member);
}

static uint32_t emit_local(SpirvWriter *writer, const IrValue *value, const uint32_t *operands) {
    uint32_t type = spirv_type(writer, IR_I32);
    uint32_t word =
        point_to_member(writer, SpvStorageClassFunction, type, writer->local_arrays[value->imm], operands[0]);
    if (value->op == IR_LOCAL_LOAD) return SPIRV_COMPUTE(writer, SpvOpLoad, type, word);
    SPIRV_PUT(writer, SECTION_CODE, SpvOpStore, word, operands[1]);
    return 0;
}

static uint32_t emit_atomic(SpirvWriter *writer, IrDeviceAccess access, uint32_t type, uint32_t pointer,
                            const uint32_t *operands) {
    static const SpvOp opcodes[] = {
        [IR_ATOMIC_EXCHANGE] = SpvOpAtomicExchange, [IR_ATOMIC_ADD] = SpvOpAtomicIAdd,
        [IR_ATOMIC_AND] = SpvOpAtomicAnd,           [IR_ATOMIC_OR] = SpvOpAtomicOr,
        [IR_ATOMIC_UMIN] = SpvOpAtomicUMin,         [IR_ATOMIC_UMAX] = SpvOpAtomicUMax,
        [IR_ATOMIC_SMIN] = SpvOpAtomicSMin,         [IR_ATOMIC_SMAX] = SpvOpAtomicSMax,
    };
    if (access.size == 8) spirv_need(writer, C2S_FEATURE_ATOMICS64);
    uint32_t memory = SpvMemorySemanticsUniformMemoryMask;
    uint32_t scope = spirv_constant(writer, IR_I32, SpvScopeDevice);
    uint32_t reading = spirv_constant(writer, IR_I32, access.is_ordered ? memory | SpvMemorySemanticsAcquireMask : 0);
    if (access.atomic == IR_ATOMIC_LOAD) return SPIRV_COMPUTE(writer, SpvOpAtomicLoad, type, pointer, scope, reading);
    uint32_t both =
        spirv_constant(writer, IR_I32, access.is_ordered ? memory | SpvMemorySemanticsAcquireReleaseMask : 0);
    if (access.atomic == IR_ATOMIC_COMPARE_EXCHANGE) {
        return SPIRV_COMPUTE(writer, SpvOpAtomicCompareExchange, type, pointer, scope, both, reading, operands[1],
                             operands[2]);
    }
    return SPIRV_COMPUTE(writer, opcodes[access.atomic], type, pointer, scope, both, operands[1]);
}

uint32_t spirv_emit_access(SpirvWriter *writer, const IrValue *value, const uint32_t *operands) {
    if (value->op == IR_LOCAL_LOAD || value->op == IR_LOCAL_STORE) return emit_local(writer, value, operands);

    IrDeviceAccess access = {.imm = value->imm};
    bool is_narrow = access.size < 4;
    if (is_narrow) spirv_need(writer, access.size == 1 ? C2S_FEATURE_STORAGE8 : C2S_FEATURE_STORAGE16);
    uint32_t type = SPIRV_DECLARE_TYPE(writer, SpvOpTypeInt, 8U * access.size, 0);
    uint32_t pointer_type = spirv_pointer_type(writer, SpvStorageClassPhysicalStorageBuffer, type);
    uint32_t pointer = SPIRV_COMPUTE(writer, SpvOpConvertUToPtr, pointer_type, operands[0]);
    if (value->op == IR_DEVICE_ATOMIC) return emit_atomic(writer, access, type, pointer, operands);

    uint32_t mask = SpvMemoryAccessAlignedMask | (access.is_ordered ? SpvMemoryAccessVolatileMask : 0);
    if (value->op == IR_DEVICE_LOAD) {
        uint32_t loaded = SPIRV_COMPUTE(writer, SpvOpLoad, type, pointer, mask, access.alignment);
        return is_narrow ? SPIRV_COMPUTE(writer, SpvOpUConvert, spirv_type(writer, IR_I32), loaded) : loaded;
    }
    uint32_t stored = is_narrow ? SPIRV_COMPUTE(writer, SpvOpUConvert, type, operands[1]) : operands[1];
    SPIRV_PUT(writer, SECTION_CODE, SpvOpStore, pointer, stored, mask, access.alignment);
    return 0;
}
