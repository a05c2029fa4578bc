// The statements and functions of random programs. Statements share only memory, so a jump may lead anywhere.
#include "tests/ir/random_program.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_JUMPS = 6, USUAL_PROGRAM_COUNT = 300 };

uint64_t random_program_count(void) {
    const char *count = getenv("CIL2SPV_IR_PROGRAMS");
    return count ? strtoull(count, NULL, 10) : USUAL_PROGRAM_COUNT;
}

static void add_statements(RandomProgram *program, uint32_t depth);

static IrBlock *add_block(const RandomProgram *program) { return ir_add_block(program->builder.function); }

static void continue_in(RandomProgram *program, IrBlock *block) {
    program->builder.block = block;
    memset((void *)program->recent, 0, sizeof program->recent);
}

static void fall_into(RandomProgram *program, IrBlock *block) {
    ir_emit_jump(&program->builder, block);
    continue_in(program, block);
}

static void add_assignment(RandomProgram *program) {
    IrType type = random_program_type(program);
    uint32_t size = ir_type_size(type);
    if (type == IR_I32 && !random_program_below(program, 4)) size = 1 + random_program_below(program, 2);
    IrValue *value = random_program_storable(program, type, random_program_below(program, 5));
    ir_emit_store(&program->builder, random_program_address(program, size, 1), value, size);
}

static void add_atomic(RandomProgram *program) {
    IrAtomic kind = random_program_below(program, IR_ATOMIC_SMAX + 1);
    IrValue *operands[3] = {ir_parameter(program->builder.function, 0)};
    if (random_program_below(program, 2)) operands[0] = program->variables[1];
    for (uint32_t i = 1; i < 3; i++) operands[i] = random_program_value(program, IR_I32, 1);
    IrValue *old =
        ir_emit(&program->builder, IR_ATOMIC, IR_I32, kind, operands, kind == IR_ATOMIC_COMPARE_EXCHANGE ? 3 : 2);
    ir_emit_store(&program->builder, program->variables[2], old, 4);
}

static void add_pointer_assignment(RandomProgram *program) {
    IrValue *target = program->variables[3];
    if (random_program_below(program, 2))
        target =
            ir_emit_alloc(&program->builder, ir_constant(program->builder.function, IR_I64, RANDOM_VARIABLE_SIZE), 1);
    ir_emit_store(&program->builder, program->pointer, target, 8);
}

// Branches as && and || do, or through a variable, as unoptimized code does.
static void add_test(RandomProgram *program, IrBlock *yes, IrBlock *no) {
    IrBuilder *builder = &program->builder;
    uint32_t choice = random_program_below(program, 6);
    IrValue *condition = random_program_value(program, IR_BOOL, 1 + choice % 3);
    if (choice > 2) {
        ir_emit_branch(builder, condition, yes, no);
        return;
    }
    IrBlock *second = add_block(program);
    if (choice < 2) {
        ir_emit_branch(builder, condition, choice ? second : yes, choice ? no : second);
        continue_in(program, second);
        add_test(program, yes, no);
        return;
    }
    IrValue *flag = ir_emit_alloc(builder, ir_constant(builder->function, IR_I64, 1), 0);
    IrBlock *join = add_block(program);
    ir_emit_branch(builder, condition, second, join);
    continue_in(program, second);
    ir_emit_store(builder, flag, ir_emit_convert(builder, IR_ZEXT, IR_I32, random_program_value(program, IR_BOOL, 2)),
                  1);
    fall_into(program, join);
    ir_emit_branch(builder, ir_emit_immediate(builder, IR_NE, ir_emit_load(builder, IR_I32, flag, 1), 0), yes, no);
}

static void add_conditional(RandomProgram *program, uint32_t depth) {
    IrBlock *arms[2] = {add_block(program)};
    arms[1] = add_block(program);
    IrBlock *join = add_block(program);
    add_test(program, arms[0], arms[1]);
    for (uint32_t side = 0; side < 2; side++) {
        continue_in(program, arms[side]);
        if (random_program_below(program, 3)) add_statements(program, depth);
        if (random_program_below(program, 16))
            ir_emit_jump(&program->builder, join);
        else
            ir_emit_throw(&program->builder, ir_emit_exception(random_program_locate(program), side));
    }
    continue_in(program, join);
}

static IrValue *loop_bound(RandomProgram *program) {
    uint32_t choice = random_program_below(program, 8);
    if (choice < 2) return random_program_value(program, IR_I32, choice);
    if (choice == 2) return ir_parameter(program->builder.function, 2);
    return ir_constant(program->builder.function, IR_I32, random_program_below(program, 10) - UINT64_C(1));
}

static void add_loop_test(RandomProgram *program, IrValue *counter, int step, IrBlock *const targets[2]) {
    static const IrOp tests[] = {IR_SLT, IR_SLT, IR_SLT, IR_SLE, IR_ULT, IR_ULE, IR_NE};
    IrValue *pair[2] = {ir_emit_load(&program->builder, IR_I32, counter, 4)};
    pair[1] = loop_bound(program);
    IrOp test = tests[random_program_below(program, COUNT_OF(tests))];
    IrValue *goes_on = random_program_emit(program, test, IR_BOOL, pair[step < 0], pair[step > 0]);
    ir_emit_branch(&program->builder, goes_on, targets[0], targets[1]);
    continue_in(program, targets[0]);
}

static void add_loop(RandomProgram *program, uint32_t depth) {
    static const int steps[] = {1, 1, 1, 1, -1, -1, 2, -3, 1 << 30};
    IrBuilder *builder = &program->builder;
    IrValue *counter = program->counters[program->loop_depth];
    int step = steps[random_program_below(program, COUNT_OF(steps))];
    bool tests_first = random_program_below(program, 4);
    IrBlock *header = add_block(program);
    IrBlock *exit = add_block(program);
    ir_emit_store(builder, counter, loop_bound(program), 4);
    if (step > 0 && random_program_below(program, 2))
        ir_emit_store(builder, counter, ir_constant(builder->function, IR_I32, 0), 4);
    fall_into(program, header);
    if (tests_first) add_loop_test(program, counter, step, (IrBlock *[]){add_block(program), exit});
    program->loop_depth++;
    add_statements(program, depth);
    program->loop_depth--;
    ir_emit_store(builder, counter, ir_emit_immediate(builder, IR_ADD, ir_emit_load(builder, IR_I32, counter, 4), step),
                  4);
    if (!tests_first) add_loop_test(program, counter, step, (IrBlock *[]){add_block(program), exit});
    ir_emit_jump(builder, header);
    continue_in(program, exit);
}

static IrBlock *pick_label(RandomProgram *program) {
    return program->labels.items[random_program_below(program, program->labels.count)];
}

// The jump's target is chosen when all labels exist; until then its block is left open.
static void add_jump(RandomProgram *program) {
    IrBuilder *builder = &program->builder;
    IrValue *counter = program->counters[RANDOM_DEEPEST_LOOP];
    IrValue *count = ir_emit_immediate(builder, IR_ADD, ir_emit_load(builder, IR_I32, counter, 4), 1);
    ir_emit_store(builder, counter, count, 4);
    IrValue *is_allowed = ir_emit_immediate(builder, IR_ULT, count, MOST_JUMPS);
    IrValue *jumps = ir_emit_binary(builder, IR_AND, is_allowed, random_program_value(program, IR_BOOL, 2));
    IrBlock *next = add_block(program);
    ir_emit_branch(builder, jumps, add_block(program), next);
    continue_in(program, next);
}

static void add_call(RandomProgram *program) {
    IrBuilder *builder = &program->builder;
    IrValue *arguments[RANDOM_PARAMETER_COUNT] = {ir_parameter(builder->function, random_program_below(program, 2))};
    arguments[1] = random_program_below(program, 2) ? program->array : arguments[0];
    for (uint32_t i = 2; i < RANDOM_PARAMETER_COUNT; i++)
        arguments[i] = random_program_storable(program, builder->function->parameters[i], 1);
    if (!random_program_below(program, 3)) {
        ir_emit_store(builder, program->variables[1],
                      ir_emit_call(random_program_locate(program), program->callee, arguments), 8);
        return;
    }
    IrBlock *returned = add_block(program);
    IrBlock *handler = add_block(program);
    IrBlock *rethrow = add_block(program);
    IrBlock *join = add_block(program);
    IrValue *result = ir_emit_invoke(random_program_locate(program), program->callee, arguments, returned, handler);
    continue_in(program, handler);
    IrValue *caught = ir_emit(builder, IR_CAUGHT, IR_PTR, 0, NULL, 0);
    IrValue *tag = ir_emit_unary(builder, IR_TAG, caught);
    ir_emit_branch(builder, ir_emit_immediate(builder, IR_EQ, tag, random_program_below(program, 5)), rethrow, join);
    continue_in(program, rethrow);
    ir_emit_throw(builder, caught);
    continue_in(program, returned);
    ir_emit_store(builder, program->variables[2], result, 8);
    fall_into(program, join);
}

static void add_statement(RandomProgram *program, uint32_t depth) {
    uint32_t choice = random_program_below(program, 32);
    if (choice < 7 && depth) {
        add_conditional(program, depth - 1);
    } else if (choice < 12 && depth && program->loop_depth < RANDOM_DEEPEST_LOOP) {
        add_loop(program, depth - 1);
    } else if (choice == 12) {
        add_atomic(program);
    } else if (choice == 13) {
        add_pointer_assignment(program);
    } else if (choice == 14) {
        add_jump(program);
    } else if (choice < 17 && choice > 14 && program->callee) {
        add_call(program);
    } else if (choice == 17) {
        fall_into(program, add_block(program));
        VEC_PUSH(program->builder.function->arena, program->labels, program->builder.block);
    } else {
        add_assignment(program);
    }
}

static void add_statements(RandomProgram *program, uint32_t depth) {
    for (uint32_t count = 1 + random_program_below(program, 2 + depth); count > 0; count--)
        add_statement(program, depth);
}

static void add_ending(RandomProgram *program) {
    IrBuilder *builder = &program->builder;
    fall_into(program, add_block(program));
    VEC_PUSH(builder->function->arena, program->labels, builder->block);
    IrValue *hash = ir_emit_load(builder, IR_I64, ir_emit_load(builder, IR_PTR, program->pointer, 8), 8);
    for (uint32_t i = 0; i < 2 * RANDOM_VARIABLE_COUNT; i++) {
        IrValue *address = ir_emit_immediate(builder, IR_OFFSET, program->variables[i / 2], i % 2 ? 8 : 0);
        hash = ir_emit_immediate(builder, IR_MUL, hash, 1000003);
        hash = ir_emit_binary(builder, IR_ADD, hash, ir_emit_load(builder, IR_I64, address, 8));
    }
    ir_emit_return(builder, hash);
    IR_EACH_BLOCK (block, builder->function) {
        continue_in(program, block);
        if (!block->first) ir_emit_jump(builder, pick_label(program));
    }
}

static IrFunction *create_function(IrModule *module, RandomProgram program, uint32_t depth) {
    static const IrType parameters[RANDOM_PARAMETER_COUNT] = {IR_PTR, IR_PTR, IR_I32, IR_I32, IR_I64, IR_F32};
    const char *name = arena_format(module->arena, "level%u", depth);
    IrFunction *function = ir_create_function(module, module->arena, name, IR_I64, parameters, COUNT_OF(parameters));
    program.builder = ir_build_at_end(ir_add_block(function));
    IrValue *size = ir_constant(function, IR_I64, RANDOM_VARIABLE_SIZE);
    for (uint32_t i = 0; i < RANDOM_VARIABLE_COUNT; i++)
        program.variables[i] = ir_emit_alloc(&program.builder, size, 0);
    program.pointer = ir_emit_alloc(&program.builder, size, 0);
    for (uint32_t i = 0; i <= RANDOM_DEEPEST_LOOP; i++) program.counters[i] = ir_emit_alloc(&program.builder, size, 0);
    program.array = ir_emit_alloc(&program.builder, ir_constant(function, IR_I64, RANDOM_BUFFER_SIZE), 0);
    add_pointer_assignment(&program);
    add_statements(&program, depth);
    add_statements(&program, depth);
    add_ending(&program);
    return function;
}

IrFunction *random_program_create(IrModule *module, uint64_t seed) {
    for (uint32_t i = 0; i < RANDOM_FAULT_COUNT; i++)
        VEC_PUSH(module->arena, module->faults, (IrFault){"Fault", "say \"no\"\n", i + 1});
    uint8_t *bytes = ARENA_ARRAY(module->arena, uint8_t, RANDOM_BUFFER_SIZE);
    for (uint32_t i = 0; i < RANDOM_BUFFER_SIZE; i++) bytes[i] = (uint8_t)test_random(&seed);
    VEC_PUSH(module->arena, module->data, (IrData){bytes, RANDOM_BUFFER_SIZE});
    IrFunction *function = NULL;
    for (uint32_t depth = 0, last = 1 + (uint32_t)(test_random(&seed) % 3); depth <= last; depth++)
        function = create_function(module, (RandomProgram){.state = &seed, .callee = function}, depth);
    return function;
}
