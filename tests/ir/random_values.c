// The expressions of random programs.
#include "tests/ir/random_program.h"

#include "ir/evaluate.h"
#include "ir/fold/fold.h"

#include <math.h>

#define PICK(program, array) ((array)[random_program_below((program), COUNT_OF(array))])

uint64_t random_program_bits(uint64_t *state, IrType type) {
    static const double numbers[] = {0.0, -0.0, 1, -1, 2, 0.5, 3, 0.1, 2.5, 1e-40, 3e9, 1e30, -INFINITY, INFINITY, NAN};
    uint64_t bits = test_random(state);
    uint64_t choice = test_random(state);
    if (ir_is_float(type)) return ir_float_to_bits(type, numbers[bits % COUNT_OF(numbers)]);
    uint64_t power =
        UINT64_C(1) << (bits % 2 ? bits >> 8 : (bits >> 8) * 8 - (bits >> 1 & 1)) % (ir_type_size(type) * 8UL);
    const uint64_t choices[] = {0, 1, bits % 4, bits % 17, bits % 17, 0 - bits % 4, power, power - 1, 0 - power, bits};
    return choices[choice % COUNT_OF(choices)] & ir_type_mask(type);
}

uint32_t random_program_below(RandomProgram *program, uint32_t limit) {
    return test_random_below(program->state, limit);
}

IrBuilder *random_program_locate(RandomProgram *program) {
    IrFunction *function = program->builder.function;
    program->builder.location = ir_create_location(function->module->arena, function, function->value_count);
    return &program->builder;
}

IrValue *random_program_emit(RandomProgram *program, IrOp op, IrType type, IrValue *a, IrValue *b) {
    return ir_emit(&program->builder, op, type, 0, (IrValue *[]){a, b}, b ? 2 : 1);
}

IrType random_program_type(RandomProgram *program) {
    static const IrType types[] = {IR_I32, IR_I32, IR_I32, IR_I32, IR_I64, IR_I64, IR_F32, IR_F64};
    return PICK(program, types);
}

static IrValue *constant(const RandomProgram *program, IrType type, uint64_t bits) {
    return ir_constant(program->builder.function, type, bits);
}

static IrValue *offset_by(RandomProgram *program, IrValue *base, uint64_t bytes) {
    return random_program_emit(program, IR_OFFSET, IR_PTR, base, constant(program, IR_I64, bytes));
}

static IrValue *load_counter(RandomProgram *program) {
    uint64_t level = random_program_below(program, program->loop_depth ? program->loop_depth : 1);
    return ir_emit_load(&program->builder, IR_I32, program->counters[level], 4);
}

// Arithmetic on counters, as indices in loops have it.
static IrValue *counted_index(RandomProgram *program, uint32_t depth) {
    static const IrOp operations[] = {IR_ADD, IR_ADD,  IR_SUB,  IR_MUL,  IR_SMIN, IR_SMAX,
                                      IR_SHL, IR_ASHR, IR_LSHR, IR_SDIV, IR_SREM, IR_UDIV};
    if (depth == 0) return load_counter(program);
    IrOp op = PICK(program, operations);
    IrValue *pair[2] = {counted_index(program, depth - 1),
                        constant(program, IR_I32, 1 + random_program_below(program, 3))};
    uint32_t choice = random_program_below(program, 8);
    if ((op >= IR_UDIV && op <= IR_SREM) || (op >= IR_SHL && op <= IR_ASHR))
        return random_program_emit(program, op, IR_I32, pair[0], pair[1]);
    if (choice < 2) pair[1] = load_counter(program);
    if (choice == 2) pair[1] = constant(program, IR_I32, random_program_bits(program->state, IR_I32));
    if (choice > 5) pair[1] = ir_parameter(program->builder.function, 3);
    return random_program_emit(program, op, IR_I32, pair[choice % 2], pair[1 - choice % 2]);
}

static IrValue *element_address(RandomProgram *program, IrValue *base, uint32_t size, uint32_t depth) {
    uint32_t length = RANDOM_BUFFER_SIZE / size;
    IrValue *index = program->loop_depth ? counted_index(program, random_program_below(program, 4)) : NULL;
    bool is_counted = index && random_program_below(program, 4);
    if (!is_counted) index = random_program_value(program, IR_I32, depth);
    if (!is_counted && random_program_below(program, 8))
        index = random_program_emit(program, IR_AND, IR_I32, index, constant(program, IR_I32, length - 1));
    IrValue *tested =
        random_program_below(program, 4) ? index : random_program_emit(program, IR_SEXT, IR_I64, index, NULL);
    IrValue *holds = random_program_emit(program, IR_ULT, IR_BOOL, tested, constant(program, tested->type, length));
    ir_emit_check(random_program_locate(program), holds, 0);
    IrValue *wide = random_program_emit(program, IR_ZEXT + random_program_below(program, 2), IR_I64, index, NULL);
    if (!random_program_below(program, 4)) {
        wide = random_program_emit(program, IR_ADD, IR_I64, wide, constant(program, IR_I64, 3));
        base = offset_by(program, base, 0 - UINT64_C(3) * size);
    }
    return random_program_emit(program, IR_OFFSET, IR_PTR, base,
                               random_program_emit(program, IR_MUL, IR_I64, wide, constant(program, IR_I64, size)));
}

IrValue *random_program_address(RandomProgram *program, uint32_t size, uint32_t depth) {
    uint32_t choice = random_program_below(program, 16);
    IrValue *buffer = ir_parameter(program->builder.function, choice % 2);
    if (choice < (program->loop_depth ? 6 : 3))
        return element_address(program, choice == 2 ? program->array : buffer, size, depth);
    IrValue *base = choice < 6 ? buffer : PICK(program, program->variables);
    if (choice == 6) base = ir_emit_load(&program->builder, IR_PTR, program->pointer, 8);
    bool overlaps = base == program->variables[0] && random_program_below(program, 2);
    return offset_by(program, base,
                     overlaps ? random_program_below(program, RANDOM_VARIABLE_SIZE - size + 1) : choice & 8);
}

static IrValue *leaf(RandomProgram *program, IrType type, uint32_t depth) {
    IrFunction *function = program->builder.function;
    uint32_t choice = random_program_below(program, 12);
    if (choice < 3 && program->recent[type]) return program->recent[type];
    if (choice < 5 || type == IR_BOOL) return constant(program, type, random_program_bits(program->state, type));
    if (choice < 7 && type == IR_I32) return load_counter(program);
    if (choice < 9 && type != IR_F64)
        return ir_parameter(function, type == IR_I32 ? 2 + choice % 2 : 4 + (type == IR_F32));
    uint32_t size = type == IR_I32 && !random_program_below(program, 4) ? 1 + choice % 2 : ir_type_size(type);
    if (!random_program_below(program, 16))
        return ir_emit(&program->builder, IR_LOAD, type, size,
                       (IrValue *[]){element_address(program, ir_floating(function, IR_DATA, IR_PTR, 0), size, 0)}, 1);
    return ir_emit_load(&program->builder, type, random_program_address(program, size, depth ? depth - 1 : 0), size);
}

static IrValue *combine(RandomProgram *program, IrOp op, IrType type, IrType operand_type, uint32_t depth) {
    IrValue *operands[3] = {0};
    uint32_t count = (uint32_t)ir_op_operand_count(op);
    for (uint32_t i = 0; i < count; i++) {
        IrType wanted = op == IR_SELECT && i == 0 ? IR_BOOL : operand_type;
        operands[i] = op == IR_BITCAST ? random_program_storable(program, wanted, depth)
                                       : random_program_value(program, wanted, depth);
    }
    return ir_emit(&program->builder, op, type, 0, operands, count);
}

// Only pointers into the same memory have an order and a distance.
static IrValue *compare_pointers(RandomProgram *program, uint32_t depth) {
    IrOp op = IR_EQ + random_program_below(program, 4);
    uint32_t choice = random_program_below(program, 4);
    IrValue *pair[2] = {0};
    for (uint32_t side = 0; side < 2; side++) {
        pair[side] = op >= IR_ULT ? element_address(program, program->array, 4, depth)
                                  : random_program_address(program, 4, depth);
        if (choice < 2) pair[side] = random_program_emit(program, IR_BITCAST, IR_I64, pair[side], NULL);
    }
    if (choice == 0 && op >= IR_ULT) {
        pair[0] = random_program_emit(program, IR_SUB, IR_I64, pair[0], pair[1]);
        pair[1] = constant(program, IR_I64, 8);
    }
    return random_program_emit(program, op, IR_BOOL, pair[0], pair[1]);
}

static IrValue *condition(RandomProgram *program, uint32_t depth) {
    static const IrOp logic[] = {IR_AND, IR_OR, IR_XOR, IR_NOT, IR_NOT, IR_EQ, IR_SELECT};
    static const IrOp integers[] = {IR_EQ, IR_NE, IR_ULT, IR_ULE, IR_SLT, IR_SLE};
    static const IrOp floats[] = {IR_FEQ, IR_FLT, IR_FLE};
    if (depth && !random_program_below(program, 3))
        return combine(program, PICK(program, logic), IR_BOOL, IR_BOOL, depth);
    if (!random_program_below(program, 12)) return compare_pointers(program, depth);
    IrType type = random_program_type(program);
    return combine(program, ir_is_float(type) ? PICK(program, floats) : PICK(program, integers), IR_BOOL, type, depth);
}

static IrValue *divide(RandomProgram *program, IrType type, uint32_t depth) {
    static const IrOp divisions[] = {IR_UDIV, IR_SDIV, IR_UREM, IR_SREM};
    IrValue *a = random_program_value(program, type, depth);
    IrValue *b = random_program_value(program, type, depth);
    if (random_program_below(program, 4)) b = constant(program, type, 1 + random_program_below(program, 16));
    IrValue *is_nonzero = random_program_emit(program, IR_NE, IR_BOOL, b, constant(program, type, 0));
    ir_emit_check(random_program_locate(program), is_nonzero, 1);
    IrValue *fits = random_program_emit(program, IR_NE, IR_BOOL, b, constant(program, type, UINT64_MAX));
    ir_emit_check(random_program_locate(program), fits, 2);
    return random_program_emit(program, PICK(program, divisions), type, a, b);
}

static IrValue *shift(RandomProgram *program, IrType type, uint32_t depth) {
    static const IrOp shifts[] = {IR_SHL, IR_LSHR, IR_ASHR};
    IrValue *a = random_program_value(program, type, depth);
    IrValue *count = random_program_below(program, 2)
                         ? random_program_value(program, IR_I32, 0)
                         : constant(program, IR_I32, 8UL * random_program_below(program, 8));
    count = random_program_emit(program, IR_AND, IR_I32, count, constant(program, IR_I32, 8 * ir_type_size(type) - 1));
    return random_program_emit(program, PICK(program, shifts), type, a, count);
}

// A choice between the values that it compares, one of them perhaps capped.
static IrValue *clamp(RandomProgram *program, IrType type, uint32_t depth) {
    IrValue *pair[2] = {random_program_value(program, type, depth)};
    pair[1] = random_program_value(program, type, 0);
    uint32_t choice = random_program_below(program, 8);
    IrOp order = IR_ULT + random_program_below(program, 4);
    IrValue *test = random_program_emit(program, order, IR_BOOL, pair[choice & 1], pair[~choice & 1]);
    IrOp cap = IR_SMIN + random_program_below(program, 2);
    if (choice & 4) pair[0] = random_program_emit(program, cap, type, pair[0], random_program_value(program, type, 0));
    return ir_emit(&program->builder, IR_SELECT, type, 0,
                   (IrValue *[]){test, pair[choice >> 1 & 1], pair[~choice >> 1 & 1]}, 3);
}

static IrValue *integer(RandomProgram *program, IrType type, uint32_t depth) {
    static const IrOp operations[] = {IR_ADD, IR_ADD,  IR_ADD,  IR_SUB,  IR_SUB,  IR_MUL,    IR_AND,    IR_AND,   IR_OR,
                                      IR_XOR, IR_UMIN, IR_UMAX, IR_SMIN, IR_SMAX, IR_UMULHI, IR_SMULHI, IR_SELECT};
    static const IrOp from_wide[] = {IR_NARROW};
    static const IrOp from_narrow[] = {IR_ZEXT, IR_SEXT};
    static const IrOp counts[] = {IR_POPCOUNT, IR_CLZ, IR_CTZ};
    IrType twin = type == IR_I32 ? IR_F32 : IR_F64;
    uint32_t choice = random_program_below(program, 24);
    if (choice < 1) return divide(program, type, depth);
    if (choice < 4) return shift(program, type, depth);
    if (choice < 7) return combine(program, IR_ZEXT, type, IR_BOOL, depth);
    if (choice < 10 && type == IR_I32) return combine(program, PICK(program, from_wide), type, IR_I64, depth);
    if (choice < 12 && type == IR_I64) return combine(program, PICK(program, from_narrow), type, IR_I32, depth);
    if (choice > 21) return clamp(program, type, depth);
    if (choice == 12) return combine(program, IR_BITCAST, type, twin, depth);
    if (choice == 13) return combine(program, IR_FTOS + random_program_below(program, 2), type, IR_F64, depth);
    if (choice == 14 && type == IR_I32) return combine(program, PICK(program, counts), type, type, depth);
    return combine(program, PICK(program, operations), type, type, depth);
}

static IrValue *floating(RandomProgram *program, IrType type, uint32_t depth) {
    uint32_t choice = random_program_below(program, 8);
    if (choice < 3) return combine(program, IR_FCONVERT, type, type == IR_F32 ? IR_F64 : IR_F32, depth);
    if (choice == 3) {
        IrType from = IR_I32 + random_program_below(program, 2);
        return combine(program, IR_STOF + random_program_below(program, 2), type, from, depth);
    }
    return combine(program, IR_FADD + random_program_below(program, choice == 4 ? 12 : 4), type, type, depth);
}

IrValue *random_program_value(RandomProgram *program, IrType type, uint32_t depth) {
    IrValue *value = NULL;
    if (depth == 0 || !random_program_below(program, type == IR_BOOL ? 16 : 4))
        value = leaf(program, type, depth);
    else if (type == IR_BOOL)
        value = condition(program, depth - 1);
    else
        value = ir_is_float(type) ? floating(program, type, depth - 1) : integer(program, type, depth - 1);
    if (random_program_below(program, 2)) program->recent[type] = value;
    return value;
}

IrValue *random_program_storable(RandomProgram *program, IrType type, uint32_t depth) {
    IrValue *value = random_program_value(program, type, depth);
    if (!ir_is_float(type)) return value;
    IrValue *is_number = random_program_emit(program, IR_FEQ, IR_BOOL, value, value);
    return ir_emit(&program->builder, IR_SELECT, type, 0, (IrValue *[]){is_number, value, constant(program, type, 0)},
                   3);
}
