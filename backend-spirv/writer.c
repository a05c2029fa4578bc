#include "backend-spirv/writer.h"

#include <assert.h>
#include <string.h>

enum { LONGEST_DECLARATION = 16, LONGEST_TEXT = 4096 };

uint32_t spirv_new_id(SpirvWriter *writer) { return ++writer->last_id; }

uint32_t spirv_begin(SpirvWriter *writer, SpirvSection section, SpvOp opcode) {
    VEC_PUSH(writer->arena, writer->sections[section], opcode);
    return writer->sections[section].count - 1;
}

void spirv_end(SpirvWriter *writer, SpirvSection section, uint32_t start) {
    SpirvWords *words = &writer->sections[section];
    uint32_t length = words->count - start;
    words->items[start] |= length << SpvWordCountShift;
    if (length > writer->longest_instruction) writer->longest_instruction = length;
}

void spirv_add_words(SpirvWriter *writer, SpirvSection section, const uint32_t *words, size_t count) {
    for (size_t index = 0; index < count; index++) VEC_PUSH(writer->arena, writer->sections[section], words[index]);
}

void spirv_add_text(SpirvWriter *writer, SpirvSection section, const char *text) {
    size_t length = strlen(text);
    for (size_t start = 0; start <= length; start += 4) {
        uint32_t word = 0;
        for (size_t byte = 0; byte < 4 && start + byte < length; byte++) {
            word |= (uint32_t)(uint8_t)text[start + byte] << 8 * byte;
        }
        spirv_add_words(writer, section, &word, 1);
    }
}

void spirv_put(SpirvWriter *writer, SpirvSection section, SpvOp opcode, const uint32_t *operands, size_t count) {
    uint32_t start = spirv_begin(writer, section, opcode);
    spirv_add_words(writer, section, operands, count);
    spirv_end(writer, section, start);
}

static uint32_t put_with_result(SpirvWriter *writer, SpirvSection section, SpvOp opcode, uint32_t type,
                                const uint32_t *operands, size_t count) {
    uint32_t id = spirv_new_id(writer);
    uint32_t start = spirv_begin(writer, section, opcode);
    if (type) spirv_add_words(writer, section, &type, 1);
    spirv_add_words(writer, section, &id, 1);
    spirv_add_words(writer, section, operands, count);
    spirv_end(writer, section, start);
    return id;
}

uint32_t spirv_compute(SpirvWriter *writer, SpvOp opcode, uint32_t type, const uint32_t *operands, size_t count) {
    return put_with_result(writer, SECTION_CODE, opcode, type, operands, count);
}

uint32_t spirv_declare(SpirvWriter *writer, SpvOp opcode, uint32_t type, const uint32_t *operands, size_t count) {
    uint32_t key[2 + LONGEST_DECLARATION] = {opcode, type};
    assert(count <= LONGEST_DECLARATION);
    if (count) memcpy(key + 2, operands, count * sizeof *key);
    void **id = map_insert(writer->arena, &writer->interned, key, (2 + count) * sizeof *key);
    if (!*id) *id = (void *)(uintptr_t)put_with_result(writer, SECTION_GLOBALS, opcode, type, operands, count);
    return (uint32_t)(uintptr_t)*id;
}

static uint32_t declare_scalar(SpirvWriter *writer, IrType type) {
    switch (type) {
    case IR_VOID: return spirv_declare(writer, SpvOpTypeVoid, 0, NULL, 0);
    case IR_BOOL: return spirv_declare(writer, SpvOpTypeBool, 0, NULL, 0);
    case IR_F32:
    case IR_F64: return SPIRV_DECLARE_TYPE(writer, SpvOpTypeFloat, 8 * ir_type_size(type));
    default: return SPIRV_DECLARE_TYPE(writer, SpvOpTypeInt, 8 * ir_type_size(type), 0);
    }
}

uint32_t spirv_type(SpirvWriter *writer, IrType type) {
    if (type == IR_F64) spirv_need(writer, C2S_FEATURE_FLOAT64);
    if (!writer->types[type]) writer->types[type] = declare_scalar(writer, type);
    return writer->types[type];
}

uint32_t spirv_pointer_type(SpirvWriter *writer, SpvStorageClass storage, uint32_t target) {
    return SPIRV_DECLARE_TYPE(writer, SpvOpTypePointer, storage, target);
}

uint32_t spirv_constant(SpirvWriter *writer, IrType type, uint64_t bits) {
    uint32_t type_id = spirv_type(writer, type);
    if (type == IR_BOOL) return spirv_declare(writer, bits ? SpvOpConstantTrue : SpvOpConstantFalse, type_id, NULL, 0);
    uint32_t words[] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
    return spirv_declare(writer, SpvOpConstant, type_id, words, ir_type_size(type) == 8 ? 2 : 1);
}

uint32_t spirv_special_constant(SpirvWriter *writer, uint32_t *id, uint32_t spec_id, uint32_t fallback) {
    if (*id) return *id;
    uint32_t type = spirv_type(writer, IR_I32);
    *id = spirv_new_id(writer);
    SPIRV_PUT(writer, SECTION_GLOBALS, SpvOpSpecConstant, type, *id, fallback);
    SPIRV_PUT(writer, SECTION_DECORATIONS, SpvOpDecorate, *id, SpvDecorationSpecId, spec_id);
    return *id;
}

uint32_t spirv_global_variable(SpirvWriter *writer, SpvStorageClass storage, uint32_t type) {
    uint32_t pointer = spirv_pointer_type(writer, storage, type);
    uint32_t id = put_with_result(writer, SECTION_GLOBALS, SpvOpVariable, pointer, SPIRV_WORDS(storage));
    VEC_PUSH(writer->arena, writer->global_variables, id);
    return id;
}

// The first use that has a location of its own is the one to show.
void spirv_need(SpirvWriter *writer, c2s_feature feature) {
    c2s_need *found = NULL;
    VEC_EACH (need, writer->needs) {
        if (need->feature == feature) found = need;
    }
    if (!found) {
        VEC_PUSH(writer->arena, writer->needs, (c2s_need){.feature = feature});
        found = &VEC_LAST(writer->needs);
    }
    if (found->file || !writer->location) return;
    SourcePosition position = ir_user_position(writer->lowering->kernel, writer->location);
    found->file = position.file;
    found->line = position.line;
}

static void put_text(SpirvWriter *writer, SpirvSection section, SpvOp opcode, uint32_t id, const char *text) {
    uint32_t start = spirv_begin(writer, section, opcode);
    spirv_add_words(writer, section, &id, 1);
    spirv_add_text(writer, section, strlen(text) > LONGEST_TEXT ? "" : text);
    spirv_end(writer, section, start);
}

void spirv_name(SpirvWriter *writer, uint32_t id, const char *name) {
    if (writer->has_debug_info && name) put_text(writer, SECTION_NAMES, SpvOpName, id, name);
}

void spirv_mark_line(SpirvWriter *writer) {
    if (!writer->has_debug_info || !writer->location) return;
    SourcePosition position = ir_user_position(writer->lowering->kernel, writer->location);
    if (!position.line) return;
    void **file = map_insert(writer->arena, &writer->strings, position.file, strlen(position.file));
    if (!*file) {
        *file = (void *)(uintptr_t)spirv_new_id(writer);
        put_text(writer, SECTION_STRINGS, SpvOpString, writer->last_id, position.file);
    }
    SPIRV_PUT(writer, SECTION_CODE, SpvOpLine, (uint32_t)(uintptr_t)*file, position.line, position.column);
}
