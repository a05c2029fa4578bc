// Builds a SPIR-V module: a word buffer for each section, with types and constants interned. It notes the capabilities
// that the module comes to use.
#pragma once

#include "ir/lower/lower.h"

#include <spirv/unified1/spirv.h>

// In the order of the module (SPIR-V 2.4).
typedef enum SpirvSection {
    SECTION_CAPABILITIES,
    SECTION_PREAMBLE, // imports, the memory model, entry points and execution modes
    SECTION_STRINGS,
    SECTION_NAMES,
    SECTION_DECORATIONS,
    SECTION_GLOBALS,
    SECTION_CODE,
    SECTION_COUNT
} SpirvSection;

typedef VEC(uint32_t) SpirvWords;

typedef struct SpirvWriter {
    Arena *arena;
    IrLowering *lowering;
    bool is_strict, has_debug_info;
    SpirvWords sections[SECTION_COUNT];
    uint32_t last_id, variable_count, longest_instruction;
    Map interned, strings;
    Map shared_variables; // by array type and number, so that the variants use the same
    uint32_t glsl;        // the extended instruction set
    uint32_t types[IR_TYPE_COUNT];
    uint32_t traits[C2S_TRAIT_COUNT];
    SpirvWords global_variables;
    uint32_t push_block, subgroup_size;
    uint32_t loop_lengths[C2S_MOST_LOOP_LENGTHS];
    uint32_t builtins[SpvBuiltInSubgroupLocalInvocationId + 1];
    bool adds_floats[IR_TYPE_COUNT]; // atomically
    uint32_t *shared_arrays;
    uint32_t push_members[C2S_PUSH_CONSTANT_SIZE / 4]; // by word offset
    uint32_t *local_arrays;
    uint32_t *routines;
    VEC(c2s_need) needs;
    const IrLocation *location; // of what is being written
} SpirvWriter;

// Expands to an array of words and its length.
#define SPIRV_WORDS(...) (const uint32_t[]){__VA_ARGS__}, COUNT_OF(((const uint32_t[]){__VA_ARGS__}))
#define SPIRV_PUT(writer, section, opcode, ...) spirv_put(writer, section, opcode, SPIRV_WORDS(__VA_ARGS__))
#define SPIRV_COMPUTE(writer, opcode, type, ...) spirv_compute(writer, opcode, type, SPIRV_WORDS(__VA_ARGS__))
#define SPIRV_DECLARE_TYPE(writer, opcode, ...) spirv_declare(writer, opcode, 0, SPIRV_WORDS(__VA_ARGS__))

uint32_t spirv_new_id(SpirvWriter *writer);
// An instruction of any length: words are added between these two calls.
uint32_t spirv_begin(SpirvWriter *writer, SpirvSection section, SpvOp opcode);
void spirv_end(SpirvWriter *writer, SpirvSection section, uint32_t start);
void spirv_add_words(SpirvWriter *writer, SpirvSection section, const uint32_t *words, size_t count);
void spirv_add_text(SpirvWriter *writer, SpirvSection section, const char *text);

void spirv_put(SpirvWriter *writer, SpirvSection section, SpvOp opcode, const uint32_t *operands, size_t count);
// Writes code that has a result, and returns its id.
uint32_t spirv_compute(SpirvWriter *writer, SpvOp opcode, uint32_t type, const uint32_t *operands, size_t count);
// Returns the id of a type, for which `type` is 0, or of a constant.
uint32_t spirv_declare(SpirvWriter *writer, SpvOp opcode, uint32_t type, const uint32_t *operands, size_t count);

// Integers are unsigned, and a pointer is a 64-bit integer.
uint32_t spirv_type(SpirvWriter *writer, IrType type);
uint32_t spirv_pointer_type(SpirvWriter *writer, SpvStorageClass storage, uint32_t target);
uint32_t spirv_constant(SpirvWriter *writer, IrType type, uint64_t bits);
// A 32-bit specialization constant, which is declared if `*id` is still 0.
uint32_t spirv_special_constant(SpirvWriter *writer, uint32_t *id, uint32_t spec_id, uint32_t fallback);
uint32_t spirv_global_variable(SpirvWriter *writer, SpvStorageClass storage, uint32_t type);
void spirv_need(SpirvWriter *writer, c2s_feature feature);

// These two write nothing without debug information.
void spirv_name(SpirvWriter *writer, uint32_t id, const char *name);
void spirv_mark_line(SpirvWriter *writer);
