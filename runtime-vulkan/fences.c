// Takes the fences out of a module for old lavapipes. They run each fence as a barrier of the whole group, and drop the
// work of subgroups that pass more fences than the others. Their atomics are sequentially consistent in any case.
// A subgroup's barrier is one of the whole group too, though its lanes run in step and need none.
#include "runtime-vulkan/module.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

enum { ID_BOUND_WORD = 3 };

static void relax(uint32_t *instruction, uint32_t relaxed) {
    uint32_t opcode = instruction_opcode(instruction), length = instruction_length(instruction);
    if (opcode == SpvOpAtomicStore && length > 3)
        instruction[3] = relaxed;
    else if (opcode >= SpvOpAtomicLoad && opcode <= SpvOpAtomicXor && length > 5)
        instruction[5] = relaxed;
    if (opcode == SpvOpAtomicCompareExchange && length > 6) instruction[6] = relaxed;
}

void fences_remove(uint32_t *words, size_t *word_count) {
    uint32_t relaxed = 0;
    for (uint32_t *at = words + SPIRV_HEADER_WORDS; at < words + *word_count; at += instruction_length(at)) {
        if (relaxed) {
            relax(at, relaxed);
        } else if (instruction_opcode(at) == SpvOpTypeInt && instruction_length(at) == 4 && at[2] == 32) {
            relaxed = words[ID_BOUND_WORD]++;
            const uint32_t zero[] = {4U << SpvWordCountShift | SpvOpConstant, at[1], relaxed, 0};
            uint32_t *rest = at + instruction_length(at);
            memmove(rest + 4, rest, (size_t)(words + *word_count - rest) * sizeof *rest);
            memcpy(rest, zero, sizeof zero);
            *word_count += 4;
        }
    }
}

void fences_remove_barriers(uint32_t *words, size_t *word_count, bool with_fences) {
    uint32_t *next = words + SPIRV_HEADER_WORDS, integer = 0, subgroup = 0;
    for (uint32_t *at = next, length = 0; at < words + *word_count; at += length) {
        uint32_t opcode = instruction_opcode(at);
        length = instruction_length(at);
        if (opcode == SpvOpTypeInt && length == 4 && at[2] == 32 && !at[3]) integer = at[1];
        if (opcode == SpvOpConstant && length == 4 && at[1] == integer && at[3] == SpvScopeSubgroup) subgroup = at[2];
        if (opcode == SpvOpControlBarrier && length == 4 && at[1] == subgroup) continue;
        if (opcode == SpvOpMemoryBarrier && with_fences) continue;
        memmove(next, at, length * sizeof *at);
        next += length;
    }
    *word_count = (size_t)(next - words);
}
