// Decodes CIL instructions (ECMA-335 III). opcodes.def lists them.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// CIL_OP_ADD, CIL_OP_CONV_OVF_I1_UN, CIL_OP_CONSTRAINED: the specification's names, with their encoding as the value.
typedef enum CilOpcode {
#define CIL_OPCODE(name, text, encoding, operand, pops, pushes, flow) CIL_OP_##name = (encoding),
#include "frontend-cil/metadata/opcodes.def"
#undef CIL_OPCODE
} CilOpcode;

typedef enum CilFlow {
    CIL_FLOW_NEXT,
    CIL_FLOW_PREFIX,
    CIL_FLOW_JUMP,   // br and leave
    CIL_FLOW_BRANCH, // to its target or the next instruction
    CIL_FLOW_SWITCH,
    CIL_FLOW_END, // ret, throw, rethrow, endfinally, endfilter, jmp
} CilFlow;

enum { CIL_VARIES = -1 };

// Short forms come as their long ones: ldarg.0 and ldarg.s as ldarg, ldc.i4.m1 as ldc.i4, br.s as br.
typedef struct CilInstruction {
    CilOpcode opcode;
    CilFlow flow;
    uint32_t offset, next;
    // An index, a token, a sign-extended integer, a float's bits, a branch's target offset, or a switch's count.
    int64_t operand;
    int pops, pushes; // CIL_VARIES for calls and ret
    const uint8_t *targets;
} CilInstruction;

// Returns false for an unknown opcode, or if the instruction or one of its targets lies outside the code.
bool cil_decode_instruction(const uint8_t *code, uint32_t size, uint32_t offset, CilInstruction *instruction);
uint32_t cil_switch_target(const CilInstruction *instruction, uint32_t index);
const char *cil_opcode_name(CilOpcode opcode);
