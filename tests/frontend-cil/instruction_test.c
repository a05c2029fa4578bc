// Decoding instructions, and the compressed integers of signatures.
#include "frontend-cil/metadata/cursor.h"
#include "frontend-cil/metadata/instruction.h"

#include <criterion/criterion.h>

#define CODE(...) (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})

static void expect_first(const uint8_t *code, uint32_t size, CilOpcode opcode, int64_t operand) {
    CilInstruction instruction;
    cr_assert(cil_decode_instruction(code, size, 0, &instruction));
    cr_expect_str_eq(cil_opcode_name(instruction.opcode), cil_opcode_name(opcode));
    cr_expect_eq(instruction.operand, operand, "%s", cil_opcode_name(opcode));
}

static bool decodes(const uint8_t *code, uint32_t size) {
    return cil_decode_instruction(code, size, 0, &(CilInstruction){0});
}

Test(instruction, short_forms_come_as_long_ones) {
    expect_first(CODE(0x05), CIL_OP_LDARG, 3);
    expect_first(CODE(0x06), CIL_OP_LDLOC, 0);
    expect_first(CODE(0x0C), CIL_OP_STLOC, 2);
    expect_first(CODE(0x0F, 200), CIL_OP_LDARGA, 200);
    expect_first(CODE(0x13, 255), CIL_OP_STLOC, 255);
    expect_first(CODE(0x15), CIL_OP_LDC_I4, -1);
    expect_first(CODE(0x1E), CIL_OP_LDC_I4, 8);
    expect_first(CODE(0x1F, 0x80), CIL_OP_LDC_I4, -128);
    expect_first(CODE(0x2B, 0xFE), CIL_OP_BR, 0);
    expect_first(CODE(0x37, 1, 0, 0), CIL_OP_BLT_UN, 3);
    expect_first(CODE(0xDE, 0, 0), CIL_OP_LEAVE, 2);
}

Test(instruction, integers_are_sign_extended_and_floats_are_bits) {
    expect_first(CODE(0x20, 0, 0, 0, 0x80), CIL_OP_LDC_I4, INT32_MIN);
    expect_first(CODE(0x21, 0, 0, 0, 0, 0, 0, 0, 0x80), CIL_OP_LDC_I8, INT64_MIN);
    expect_first(CODE(0x22, 0, 0, 0x80, 0xBF), CIL_OP_LDC_R4, 0xBF800000);
    expect_first(CODE(0xFE, 0x0C, 0xFF, 0xFF), CIL_OP_LDLOC, 65535);
}

Test(instruction, switch_targets_count_from_its_end) {
    CilInstruction instruction;
    const uint8_t code[] = {0x45, 2, 0, 0, 0, 1, 0, 0, 0, 0xF3, 0xFF, 0xFF, 0xFF, 0, 0};
    cr_assert(cil_decode_instruction(code, sizeof code, 0, &instruction));
    cr_expect_eq(instruction.next, 13);
    cr_expect_eq(cil_switch_target(&instruction, 0), 14);
    cr_expect_eq(cil_switch_target(&instruction, 1), 0);
}

Test(instruction, invalid_code_is_refused) {
    cr_expect_not(decodes(CODE(0x24)), "unused opcode");
    cr_expect_not(decodes(CODE(0xFE, 0xFF)), "unused two-byte opcode");
    cr_expect_not(decodes(CODE(0xFE)), "half an opcode");
    cr_expect_not(decodes(CODE(0x20, 1, 2, 3)), "short operand");
    cr_expect_not(decodes(CODE(0x2B, 0)), "jump to the end");
    cr_expect_not(decodes(CODE(0x2B, 0xFD)), "jump before the start");
    cr_expect_not(decodes(CODE(0x45, 0, 0, 0, 0x40, 0)), "huge switch");
    cr_expect_not(decodes(CODE(0x45, 1, 0, 0, 0, 9, 0, 0, 0, 0)), "switch past the end");
}

static int32_t read_signed(const uint8_t *bytes, size_t size) {
    Cursor cursor = cursor_over(bytes, size);
    int32_t value = cursor_read_compressed_signed(&cursor);
    cr_expect(!cursor.failed && !cursor.left);
    return value;
}

Test(cursor, reads_compressed_signed_integers_of_each_width) {
    cr_expect_eq(read_signed(CODE(0x7E)), 63);
    cr_expect_eq(read_signed(CODE(0x01)), -64);
    cr_expect_eq(read_signed(CODE(0x80, 0x01)), -8192);
    cr_expect_eq(read_signed(CODE(0xC0, 0x00, 0x40, 0x00)), 8192);
    cr_expect_eq(read_signed(CODE(0xC0, 0x00, 0x00, 0x01)), -268435456);
}
