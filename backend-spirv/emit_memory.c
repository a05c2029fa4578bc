// Inputs, the work item's arrays and variables, and device memory. An address is an integer until the access itself.
#include "backend-spirv/emit.h"

#include <assert.h>

static uint32_t declare_local(SpirvWriter *writer, uint32_t type) {
    uint32_t pointer = spirv_pointer_type(writer, SpvStorageClassFunction, type);
    writer->variable_count++;
    return SPIRV_COMPUTE(writer, SpvOpVariable, pointer, SpvStorageClassFunction);
}

void spirv_emit_local_arrays(SpirvWriter *writer) {
    const IrLowering *lowering = writer->lowering;
    writer->local_arrays = ARENA_ARRAY(writer->arena, uint32_t, lowering->local_words.count);
    for (uint32_t index = 0; index < lowering->local_words.count; index++) {
        uint32_t length = spirv_constant(writer, IR_I32, lowering->local_words.items[index]);
        uint32_t array = SPIRV_DECLARE_TYPE(writer, SpvOpTypeArray, spirv_type(writer, IR_I32), length);
        writer->local_arrays[index] = declare_local(writer, array);
    }
}

uint32_t spirv_emit_variable(SpirvWriter *writer, const IrValue *alloc) {
    assert(alloc->is_variable);
    return declare_local(writer, spirv_type(writer, ir_integer_of_size((uint32_t)ir_operand(alloc, 0)->imm)));
}

static uint32_t point_to_member(SpirvWriter *writer, SpvStorageClass storage, uint32_t type, uint32_t variable,
                                uint32_t index) {
    uint32_t pointer = spirv_pointer_type(writer, storage, type);
    return SPIRV_COMPUTE(writer, SpvOpAccessChain, pointer, variable, index);
}

// `pushed` is what the push constants hold for the value.
static uint32_t prefer_loop_length(SpirvWriter *writer, const IrValue *value, uint32_t pushed) {
    const IrLowering *lowering = writer->lowering;
    for (uint32_t index = 0; index < lowering->loop_lengths.count; index++) {
        uint32_t argument = lowering->loop_lengths.items[index];
        if (argument == C2S_NONE || lowering->kernel->arguments.items[argument].offset != value->imm) continue;
        uint32_t type = spirv_type(writer, value->type), truth = spirv_type(writer, IR_BOOL);
        uint32_t zero = spirv_constant(writer, IR_I32, 0);
        uint32_t length =
            spirv_special_constant(writer, &writer->loop_lengths[index], C2S_LOOP_LENGTH_ID + argument, 0);
        uint32_t is_set = SPIRV_COMPUTE(writer, SpvOpINotEqual, truth, length, zero);
        if (value->type == IR_I64) length = SPIRV_COMPUTE(writer, SpvOpUConvert, type, length);
        return SPIRV_COMPUTE(writer, SpvOpSelect, type, is_set, length, pushed);
    }
    return pushed;
}

uint32_t spirv_emit_input(SpirvWriter *writer, const IrValue *value) {
    if (value->op != IR_PUSH) return spirv_emit_position(writer, value);
    uint32_t type = spirv_type(writer, value->type);
    uint32_t index = spirv_constant(writer, IR_I32, writer->push_members[value->imm / 4]);
    uint32_t member = point_to_member(writer, SpvStorageClassPushConstant, type, writer->push_block, index);
    return prefer_loop_length(writer, value, SPIRV_COMPUTE(writer, SpvOpLoad, type, member));
}

static uint32_t emit_local(SpirvWriter *writer, const IrValue *value, const uint32_t *operands) {
    uint32_t type = spirv_type(writer, IR_I32);
    uint32_t word =
        point_to_member(writer, SpvStorageClassFunction, type, writer->local_arrays[value->imm], operands[0]);
    if (value->op == IR_LOCAL_LOAD) return SPIRV_COMPUTE(writer, SpvOpLoad, type, word);
    SPIRV_PUT(writer, SECTION_CODE, SpvOpStore, word, operands[1]);
    return 0;
}

uint32_t spirv_emit_atomic(SpirvWriter *writer, IrAtomic atomic, SpvScope scope, uint32_t type, uint32_t pointer,
                           const uint32_t *operands) {
    static const SpvOp opcodes[] = {
        [IR_ATOMIC_EXCHANGE] = SpvOpAtomicExchange, [IR_ATOMIC_ADD] = SpvOpAtomicIAdd,
        [IR_ATOMIC_AND] = SpvOpAtomicAnd,           [IR_ATOMIC_OR] = SpvOpAtomicOr,
        [IR_ATOMIC_UMIN] = SpvOpAtomicUMin,         [IR_ATOMIC_UMAX] = SpvOpAtomicUMax,
        [IR_ATOMIC_SMIN] = SpvOpAtomicSMin,         [IR_ATOMIC_SMAX] = SpvOpAtomicSMax,
        [IR_ATOMIC_FADD] = SpvOpAtomicFAddEXT,
    };
    uint32_t reach = spirv_constant(writer, IR_I32, scope), relaxed = spirv_constant(writer, IR_I32, 0);
    if (atomic == IR_ATOMIC_LOAD) {
        // Under Vulkan's memory model, only a volatile load is sure to stay in a loop that waits on it.
        bool is_volatile = writer->lowering->orders_device_memory;
        uint32_t semantics = spirv_constant(writer, IR_I32, is_volatile ? SpvMemorySemanticsVolatileMask : 0);
        return SPIRV_COMPUTE(writer, SpvOpAtomicLoad, type, pointer, reach, semantics);
    }
    if (atomic == IR_ATOMIC_COMPARE_EXCHANGE)
        return SPIRV_COMPUTE(writer, SpvOpAtomicCompareExchange, type, pointer, reach, relaxed, relaxed, operands[1],
                             operands[2]);
    return SPIRV_COMPUTE(writer, opcodes[atomic], type, pointer, reach, relaxed, operands[1]);
}

static uint32_t emit_device_atomic(SpirvWriter *writer, const IrValue *value, const uint32_t *operands) {
    IrDeviceAccess access = {.imm = value->imm};
    bool adds_floats = access.atomic == IR_ATOMIC_FADD;
    IrType number = !adds_floats ? value->type : value->type == IR_I32 ? IR_F32 : IR_F64;
    if (number == IR_I64) spirv_need(writer, C2S_FEATURE_ATOMICS64);
    uint32_t type = spirv_type(writer, number);
    uint32_t pointer_type = spirv_pointer_type(writer, SpvStorageClassPhysicalStorageBuffer, type);
    uint32_t pointer = SPIRV_COMPUTE(writer, SpvOpConvertUToPtr, pointer_type, operands[0]);
    SpvScope scope = writer->lowering->orders_device_memory ? SpvScopeQueueFamily : SpvScopeDevice;
    if (access.atomic == IR_ATOMIC_EXCHANGE && access.is_unread) {
        SPIRV_PUT(writer, SECTION_CODE, SpvOpAtomicStore, pointer, spirv_constant(writer, IR_I32, scope),
                  spirv_constant(writer, IR_I32, 0), operands[1]);
        return operands[1];
    }
    if (!adds_floats) return spirv_emit_atomic(writer, (IrAtomic)access.atomic, scope, type, pointer, operands);
    writer->adds_floats[number] = true;
    const uint32_t reals[] = {operands[0], SPIRV_COMPUTE(writer, SpvOpBitcast, type, operands[1])};
    uint32_t old = spirv_emit_atomic(writer, IR_ATOMIC_FADD, scope, type, pointer, reals);
    return SPIRV_COMPUTE(writer, SpvOpBitcast, spirv_type(writer, value->type), old);
}

static uint32_t emit_wide(SpirvWriter *writer, const IrValue *value, const uint32_t *operands) {
    uint32_t word = spirv_type(writer, IR_I32);
    if (value->op == IR_WORD)
        return SPIRV_COMPUTE(writer, SpvOpCompositeExtract, word, operands[0], (uint32_t)value->imm);
    IrDeviceAccess access = {.imm = value->imm};
    uint32_t type = SPIRV_DECLARE_TYPE(writer, SpvOpTypeVector, word, access.size / 4U);
    uint32_t pointer_type = spirv_pointer_type(writer, SpvStorageClassPhysicalStorageBuffer, type);
    uint32_t pointer = SPIRV_COMPUTE(writer, SpvOpConvertUToPtr, pointer_type, operands[0]);
    if (value->op == IR_WIDE_LOAD)
        return SPIRV_COMPUTE(writer, SpvOpLoad, type, pointer, SpvMemoryAccessAlignedMask, access.alignment);
    uint32_t words = spirv_compute(writer, SpvOpCompositeConstruct, type, operands + 1, value->operand_count - 1);
    SPIRV_PUT(writer, SECTION_CODE, SpvOpStore, pointer, words, SpvMemoryAccessAlignedMask, access.alignment);
    return 0;
}

uint32_t spirv_emit_access(SpirvWriter *writer, const IrValue *value, const uint32_t *operands) {
    if (value->op == IR_LOAD) return SPIRV_COMPUTE(writer, SpvOpLoad, spirv_type(writer, value->type), operands[0]);
    if (value->op == IR_STORE) {
        SPIRV_PUT(writer, SECTION_CODE, SpvOpStore, operands[0], operands[1]);
        return 0;
    }
    if (value->op >= IR_WIDE_LOAD && value->op <= IR_WIDE_STORE) return emit_wide(writer, value, operands);
    if (value->op == IR_LOCAL_LOAD || value->op == IR_LOCAL_STORE) return emit_local(writer, value, operands);
    if (value->op == IR_DEVICE_ATOMIC) return emit_device_atomic(writer, value, operands);

    IrDeviceAccess access = {.imm = value->imm};
    bool is_narrow = access.size < 4;
    if (is_narrow) spirv_need(writer, access.size == 1 ? C2S_FEATURE_STORAGE8 : C2S_FEATURE_STORAGE16);
    uint32_t type = SPIRV_DECLARE_TYPE(writer, SpvOpTypeInt, 8U * access.size, 0);
    uint32_t pointer_type = spirv_pointer_type(writer, SpvStorageClassPhysicalStorageBuffer, type);
    uint32_t pointer = SPIRV_COMPUTE(writer, SpvOpConvertUToPtr, pointer_type, operands[0]);

    uint32_t mask = SpvMemoryAccessAlignedMask | (access.is_ordered ? SpvMemoryAccessNonPrivatePointerMask : 0);
    if (value->op == IR_DEVICE_LOAD) {
        uint32_t loaded = SPIRV_COMPUTE(writer, SpvOpLoad, type, pointer, mask, access.alignment);
        return is_narrow ? SPIRV_COMPUTE(writer, SpvOpUConvert, spirv_type(writer, IR_I32), loaded) : loaded;
    }
    uint32_t stored = is_narrow ? SPIRV_COMPUTE(writer, SpvOpUConvert, type, operands[1]) : operands[1];
    SPIRV_PUT(writer, SECTION_CODE, SpvOpStore, pointer, stored, mask, access.alignment);
    return 0;
}
