// Writes a structured function, block by block in the order of its list.
#include "backend-spirv/emit.h"

#include <assert.h>

// A phi may use a value that is written later.
typedef struct Patch {
    uint32_t position; // in the code
    const IrValue *value;
} Patch;

typedef struct FunctionWriter {
    SpirvWriter *writer;
    const IrFunction *function;
    uint32_t *ids;    // by value
    uint32_t *labels; // by block
    uint32_t *parameters;
    VEC(Patch) patches;
    SpirvWords operands;
} FunctionWriter;

uint32_t spirv_emit_trait(SpirvWriter *writer, uint32_t trait) {
    if (!writer->traits[trait]) {
        uint32_t type = spirv_type(writer, IR_BOOL);
        uint32_t id = writer->traits[trait] = spirv_new_id(writer);
        SPIRV_PUT(writer, SECTION_GLOBALS, SpvOpSpecConstantFalse, type, id);
        SPIRV_PUT(writer, SECTION_DECORATIONS, SpvOpDecorate, id, SpvDecorationSpecId, trait);
    }
    return writer->traits[trait];
}

static uint32_t id_of(const FunctionWriter *state, const IrValue *value) {
    switch (value->op) {
    case IR_CONST: return spirv_constant(state->writer, value->type, value->imm);
    case IR_TRAIT: return spirv_emit_trait(state->writer, (uint32_t)value->imm);
    case IR_PARAM: return state->parameters[value->imm];
    default: assert(state->ids[value->id]); return state->ids[value->id];
    }
}

static void declare_variables(const FunctionWriter *state) {
    if (!state->function->may_have_allocs) return;
    IR_EACH_BLOCK (block, state->function)
        IR_EACH_VALUE (value, block)
            if (value->op == IR_ALLOC) state->ids[value->id] = spirv_emit_variable(state->writer, value);
}

static void read_inputs(const FunctionWriter *state) {
    IR_EACH_BLOCK (block, state->function) {
        IR_EACH_VALUE (value, block) {
            for (uint32_t index = 0; index < value->operand_count; index++) {
                const IrValue *operand = ir_operand(value, index);
                bool is_input = operand->op == IR_PUSH || operand->op == IR_INVOCATION || operand->op == IR_PLACE;
                if (!is_input || state->ids[operand->id]) continue;
                state->ids[operand->id] = spirv_emit_input(state->writer, operand);
            }
        }
    }
}

static uint32_t emit_phi(FunctionWriter *state, const IrValue *phi) {
    SpirvWriter *writer = state->writer;
    state->operands.count = 0;
    VEC_EACH (source, phi->block->predecessors) {
        VEC_PUSH(writer->arena, state->operands, 0);
        VEC_PUSH(writer->arena, state->operands, state->labels[(*source)->id]);
    }
    uint32_t type = spirv_type(writer, phi->type);
    uint32_t id = spirv_compute(writer, SpvOpPhi, type, state->operands.items, state->operands.count);
    uint32_t first = writer->sections[SECTION_CODE].count - state->operands.count;
    for (uint32_t index = 0; index < phi->operand_count; index++) {
        VEC_PUSH(writer->arena, state->patches, (Patch){first + 2 * index, ir_operand(phi, index)});
    }
    return id;
}

static void emit_terminator(const FunctionWriter *state, const IrValue *value, const uint32_t *operands) {
    SpirvWriter *writer = state->writer;
    const IrBlock *block = value->block;
    const uint32_t *labels = state->labels;
    if (block->latch) {
        SPIRV_PUT(writer, SECTION_CODE, SpvOpLoopMerge, labels[block->merge->id], labels[block->latch->id],
                  SpvLoopControlMaskNone);
    } else if (block->merge) {
        SPIRV_PUT(writer, SECTION_CODE, SpvOpSelectionMerge, labels[block->merge->id], SpvSelectionControlMaskNone);
    }
    if (value->op == IR_JUMP) {
        SPIRV_PUT(writer, SECTION_CODE, SpvOpBranch, labels[block->successors[0]->id]);
    } else if (value->op == IR_BRANCH) {
        SPIRV_PUT(writer, SECTION_CODE, SpvOpBranchConditional, id_of(state, ir_operand(value, 0)),
                  labels[block->successors[0]->id], labels[block->successors[1]->id]);
    } else {
        SpvOp opcode = value->operand_count ? SpvOpReturnValue : SpvOpReturn;
        spirv_put(writer, SECTION_CODE, opcode, operands, value->operand_count);
    }
}

static uint32_t routine_id(const SpirvWriter *writer, const IrFunction *routine) {
    uint32_t index = 0;
    while (writer->lowering->routines.items[index] != routine) index++;
    return writer->routines[index];
}

static uint32_t emit_value(FunctionWriter *state, const IrValue *value) {
    SpirvWriter *writer = state->writer;
    if (value->op == IR_PHI) return emit_phi(state, value);
    if (value->op == IR_ALLOC) return state->ids[value->id];
    if (value->location && value->location != writer->location) {
        writer->location = value->location;
        spirv_mark_line(writer);
    }
    SpirvWords *operands = &state->operands;
    operands->count = 0;
    if (value->op == IR_CALL) VEC_PUSH(writer->arena, *operands, routine_id(writer, value->callee));
    for (uint32_t index = 0; index < value->operand_count; index++) {
        VEC_PUSH(writer->arena, *operands, id_of(state, ir_operand(value, index)));
    }
    if (value->op == IR_CALL) {
        return spirv_compute(writer, SpvOpFunctionCall, spirv_type(writer, value->type), operands->items,
                             operands->count);
    }
    if (spirv_is_cooperation(value)) return spirv_emit_cooperation(writer, value, operands->items);
    if (ir_has_property(value, IR_READS | IR_WRITES)) return spirv_emit_access(writer, value, operands->items);
    if (!ir_has_property(value, IR_ENDS_BLOCK)) return spirv_emit_arithmetic(writer, value, operands->items);
    emit_terminator(state, value, operands->items);
    return 0;
}

static void emit_signature(FunctionWriter *state, uint32_t id) {
    SpirvWriter *writer = state->writer;
    const IrFunction *function = state->function;
    SpirvWords types = {0};
    VEC_PUSH(writer->arena, types, spirv_type(writer, function->result));
    for (uint32_t index = 0; index < function->parameter_count; index++) {
        VEC_PUSH(writer->arena, types, spirv_type(writer, function->parameters[index]));
    }
    uint32_t type = spirv_declare(writer, SpvOpTypeFunction, 0, types.items, types.count);
    SPIRV_PUT(writer, SECTION_CODE, SpvOpFunction, types.items[0], id, SpvFunctionControlMaskNone, type);
    for (uint32_t index = 0; index < function->parameter_count; index++) {
        state->parameters[index] = spirv_compute(writer, SpvOpFunctionParameter, types.items[index + 1], NULL, 0);
    }
    spirv_name(writer, id, function->name);
}

void spirv_emit_function(SpirvWriter *writer, const IrFunction *function, uint32_t id) {
    FunctionWriter state = {
        .writer = writer,
        .function = function,
        .ids = ARENA_ARRAY(writer->arena, uint32_t, function->value_count),
        .labels = ARENA_ARRAY(writer->arena, uint32_t, function->block_count),
        .parameters = ARENA_ARRAY(writer->arena, uint32_t, function->parameter_count),
    };
    emit_signature(&state, id);
    IR_EACH_BLOCK (block, function) state.labels[block->id] = spirv_new_id(writer);
    IR_EACH_BLOCK (block, function) {
        SPIRV_PUT(writer, SECTION_CODE, SpvOpLabel, state.labels[block->id]);
        writer->location = NULL; // a line ends with its block
        if (block == writer->lowering->function->entry) spirv_emit_local_arrays(writer);
        if (block == function->entry) {
            declare_variables(&state);
            read_inputs(&state);
        }
        IR_EACH_VALUE (value, block) state.ids[value->id] = emit_value(&state, value);
    }
    spirv_put(writer, SECTION_CODE, SpvOpFunctionEnd, NULL, 0);
    VEC_EACH (patch, state.patches) writer->sections[SECTION_CODE].items[patch->position] = id_of(&state, patch->value);
}
