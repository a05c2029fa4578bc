#include "frontend-cil/metadata/instruction.h"

#include "frontend-cil/metadata/cursor.h"

typedef enum Operand {
    OPERAND_NONE,
    OPERAND_U8,
    OPERAND_U16,
    OPERAND_U32,
    OPERAND_TOKEN,
    OPERAND_I8,
    OPERAND_I32,
    OPERAND_I64,
    OPERAND_TARGET8,
    OPERAND_TARGET32,
    OPERAND_TARGETS,
} Operand;

typedef struct OpcodeRow {
    const char *text;
    Operand operand;
    CilFlow flow;
    int pops, pushes;
} OpcodeRow;

enum { TWO_BYTE_LEAD = 0xFE };

// Two-byte opcodes follow the one-byte ones.
#define ROW_OF(encoding)                                                                                               \
    (0x1FFU & ((unsigned)(encoding) > 0xFFU ? (unsigned)(encoding) + 0x100U : (unsigned)(encoding)))

static const OpcodeRow opcode_rows[0x200] = {
#define CIL_OPCODE(name, text, encoding, operand, pops, pushes, flow)                                                  \
    [ROW_OF(encoding)] = {text, OPERAND_##operand, CIL_FLOW_##flow, pops, pushes},
#include "frontend-cil/metadata/opcodes.def"
#undef CIL_OPCODE
};

// Each run of short forms maps onto a run of long forms or, where the operand is implied, onto one long form.
static const struct ShortForms {
    CilOpcode first, last, long_form;
    bool implies_operand;
    int first_operand;
} short_forms[] = {
    {CIL_OP_LDARG_0, CIL_OP_LDARG_3, CIL_OP_LDARG, true, 0},
    {CIL_OP_LDLOC_0, CIL_OP_LDLOC_3, CIL_OP_LDLOC, true, 0},
    {CIL_OP_STLOC_0, CIL_OP_STLOC_3, CIL_OP_STLOC, true, 0},
    {CIL_OP_LDARG_S, CIL_OP_STLOC_S, CIL_OP_LDARG, false, 0},
    {CIL_OP_LDC_I4_M1, CIL_OP_LDC_I4_8, CIL_OP_LDC_I4, true, -1},
    {CIL_OP_LDC_I4_S, CIL_OP_LDC_I4_S, CIL_OP_LDC_I4, false, 0},
    {CIL_OP_BR_S, CIL_OP_BLT_UN_S, CIL_OP_BR, false, 0},
    {CIL_OP_LEAVE_S, CIL_OP_LEAVE_S, CIL_OP_LEAVE, false, 0},
};

static void widen_short_form(CilInstruction *instruction) {
    for (size_t i = 0; i < sizeof short_forms / sizeof *short_forms; i++) {
        const struct ShortForms *run = &short_forms[i];
        if (instruction->opcode < run->first || instruction->opcode > run->last) continue;
        int position = (int)instruction->opcode - (int)run->first;
        if (run->implies_operand) instruction->operand = run->first_operand + position;
        instruction->opcode = (CilOpcode)((int)run->long_form + (run->implies_operand ? 0 : position));
        return;
    }
}

static int64_t read_operand(Cursor *cursor, Operand operand) {
    switch (operand) {
    case OPERAND_NONE: return 0;
    case OPERAND_U8: return cursor_read_u8(cursor);
    case OPERAND_U16: return cursor_read_u16(cursor);
    case OPERAND_I8:
    case OPERAND_TARGET8: return cursor_read_signed(cursor, 1);
    case OPERAND_I32:
    case OPERAND_TARGET32: return cursor_read_signed(cursor, 4);
    case OPERAND_I64: return cursor_read_signed(cursor, 8);
    default: return cursor_read_u32(cursor);
    }
}

static int64_t read_switch_target(const CilInstruction *instruction, uint32_t index) {
    Cursor entry = cursor_over(instruction->targets + (size_t)index * 4, 4);
    return instruction->next + cursor_read_signed(&entry, 4);
}

static bool is_within(int64_t target, uint32_t size) { return target >= 0 && target < size; }

bool cil_decode_instruction(const uint8_t *code, uint32_t size, uint32_t offset, CilInstruction *instruction) {
    Cursor cursor = cursor_from(cursor_over(code, size), offset);
    uint32_t encoding = cursor_read_u8(&cursor);
    if (encoding == TWO_BYTE_LEAD) encoding = encoding << 8 | cursor_read_u8(&cursor);
    const OpcodeRow *row = &opcode_rows[ROW_OF(encoding)];
    int64_t operand = read_operand(&cursor, row->operand);
    const uint8_t *targets = row->operand == OPERAND_TARGETS ? cursor_take(&cursor, (uint64_t)operand * 4).at : NULL;
    if (!row->text || cursor.failed) return false;

    uint32_t next = size - (uint32_t)cursor.left;
    *instruction =
        (CilInstruction){(CilOpcode)encoding, row->flow, offset, next, operand, row->pops, row->pushes, targets};
    widen_short_form(instruction);
    if (row->flow == CIL_FLOW_JUMP || row->flow == CIL_FLOW_BRANCH) {
        instruction->operand += next;
        return is_within(instruction->operand, size);
    }
    for (uint32_t i = 0; targets && i < operand; i++)
        if (!is_within(read_switch_target(instruction, i), size)) return false;
    return true;
}

uint32_t cil_switch_target(const CilInstruction *instruction, uint32_t index) {
    return (uint32_t)read_switch_target(instruction, index);
}

const char *cil_opcode_name(CilOpcode opcode) { return opcode_rows[ROW_OF(opcode)].text; }
