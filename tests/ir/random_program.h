// Seeded random programs, as naive as a front end makes them. They do nothing that the IR leaves undefined, and their
// results never depend on a NaN's bits.
#pragma once

#include "ir/fold/build.h"
#include "tests/common/random.h"

enum { RANDOM_BUFFER_SIZE = 64, RANDOM_PARAMETER_COUNT = 6 };

// Takes two buffers, which may be the same, two i32, an i64 and an f32, and returns an i64. It may call other
// functions.
IrFunction *random_program_create(IrModule *module, uint64_t seed);

// Mostly small numbers, and ones at the edges of the types.
uint64_t random_program_bits(uint64_t *state, IrType type);

// ---- What the parts of the generator share

enum { RANDOM_VARIABLE_COUNT = 4, RANDOM_VARIABLE_SIZE = 16, RANDOM_DEEPEST_LOOP = 3, RANDOM_FAULT_COUNT = 3 };

typedef struct RandomProgram {
    uint64_t *state;
    IrBuilder builder;
    IrValue *variables[RANDOM_VARIABLE_COUNT];
    IrValue *pointer;                           // holds the address of a variable
    IrValue *array;                             // as large as a buffer
    IrValue *counters[RANDOM_DEEPEST_LOOP + 1]; // an i32 for each level of loops, and one for jumps
    uint32_t loop_depth;
    IrValue *recent[IR_TYPE_COUNT]; // in the current statement
    VEC(IrBlock *) labels;
    IrFunction *callee;
} RandomProgram;

uint32_t random_program_below(RandomProgram *program, uint32_t limit);
// Gives what follows a location of its own.
IrBuilder *random_program_locate(RandomProgram *program);
// Adds exactly this operation.
IrValue *random_program_emit(RandomProgram *program, IrOp op, IrType type, IrValue *a, IrValue *b);
IrValue *random_program_address(RandomProgram *program, uint32_t size, uint32_t depth);
IrValue *random_program_value(RandomProgram *program, IrType type, uint32_t depth);
// Like random_program_value, but never a NaN.
IrValue *random_program_storable(RandomProgram *program, IrType type, uint32_t depth);
IrType random_program_type(RandomProgram *program);
// How many programs a test tries.
uint64_t random_program_count(void);
