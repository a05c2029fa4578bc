// Writes random kernels. Their blocks jump anywhere, so most graphs are irreducible; each backward jump uses up fuel.
// A work item reads buffer 0, owns a row of buffer 1, and adds to counters in buffer 2.
#include "tests/backend-spirv/harness.h"

enum { VARIABLES = 4, ROW_SIZE = 64, FUEL = 12 };

typedef struct Generator {
    TestKernel *test;
    Text text;
    uint64_t seed;
    uint32_t names, block_count;
    bool may_fault;
} Generator;

#define WRITE(generator, ...) TEST_WRITE((generator)->test, (generator)->text, __VA_ARGS__)
// Defines a value, and gives its name.
#define DEFINE(generator, ...) define(generator, arena_format(&(generator)->test->arena, __VA_ARGS__))

static const char *define(Generator *generator, const char *definition) {
    const char *name = arena_format(&generator->test->arena, "%%t%u", generator->names++);
    WRITE(generator, "%s = %s\n", name, definition);
    return name;
}

static uint32_t pick(Generator *generator, uint32_t count) { return test_random_below(&generator->seed, count); }

static const char *read_variable(Generator *generator) {
    return DEFINE(generator, "load[4] i32 %%v%u", pick(generator, VARIABLES));
}

static void mix_into_variable(Generator *generator, const char *value) {
    uint32_t variable = pick(generator, VARIABLES);
    const char *old = DEFINE(generator, "load[4] i32 %%v%u", variable);
    const char *spread = DEFINE(generator, "mul i32 %s, i32:%u", old, 2 * pick(generator, 500) + 3);
    const char *mixed = DEFINE(generator, "add i32 %s, %s", spread, value);
    WRITE(generator, "store[4] %%v%u, %s\n", variable, mixed);
}

static const char *take_bits(Generator *generator, uint32_t mask) {
    const char *variable = read_variable(generator);
    const char *shifted = DEFINE(generator, "lshr i32 %s, i32:%u", variable, pick(generator, 12));
    return DEFINE(generator, "and i32 %s, i32:%u", shifted, mask);
}

static const char *make_condition(Generator *generator, uint32_t sixty_fourths) {
    return DEFINE(generator, "ult bool %s, i32:%u", take_bits(generator, 63), sixty_fourths);
}

static const char *offset_by(Generator *generator, const char *base, const char *bytes) {
    return DEFINE(generator, "offset ptr %s, %s", base, DEFINE(generator, "zext i64 %s", bytes));
}

static void write_check(Generator *generator, const char *condition) {
    WRITE(generator, "check[%u] %s\n", pick(generator, 4), condition);
}

static void write_access(Generator *generator) {
    uint32_t size = 1U << pick(generator, 4);
    const char *base = DEFINE(generator, "load[8] ptr %%pointer");
    const char *address = offset_by(generator, base, take_bits(generator, pick(generator, 3) ? 16 - size : 15));
    if (pick(generator, 2)) {
        const char *value = read_variable(generator);
        if (size == 8) value = DEFINE(generator, "sext i64 %s", value);
        WRITE(generator, "store[%u] %s, %s\n", size, address, value);
        return;
    }
    const char *value = DEFINE(generator, "load[%u] %s %s", size, size == 8 ? "i64" : "i32", address);
    if (size == 8) value = DEFINE(generator, "narrow i32 %s", DEFINE(generator, "lshr i64 %s, i32:20", value));
    mix_into_variable(generator, value);
}

// Without its check, the access would be far outside the buffer.
static void write_checked_load(Generator *generator, const char *index) {
    if (generator->may_fault) {
        const char *is_fine = make_condition(generator, 63);
        index = DEFINE(generator, "select i32 %s, %s, i32:500000000", is_fine, index);
        write_check(generator, DEFINE(generator, "ult bool %s, i32:4096", index));
    }
    const char *address = offset_by(generator, "argument.ptr:0", DEFINE(generator, "mul i32 %s, i32:4", index));
    mix_into_variable(generator, DEFINE(generator, "load[4] i32 %s", address));
}

static void write_division(Generator *generator) {
    const char *divisor = DEFINE(generator, "add i32 %s, i32:%d", take_bits(generator, 63), !generator->may_fault);
    if (generator->may_fault) write_check(generator, DEFINE(generator, "ne bool %s, i32:0", divisor));
    const char *dividend = read_variable(generator);
    mix_into_variable(generator,
                      DEFINE(generator, "%s i32 %s, %s", pick(generator, 2) ? "srem" : "udiv", dividend, divisor));
}

static void write_counted_loop(Generator *generator) {
    uint32_t name = generator->names++;
    const char *limit = take_bits(generator, 7);
    WRITE(generator, "%%k%u = alloc ptr i64:4\njump -> head%u\nhead%u:\n", name, name, name);
    const char *counter = DEFINE(generator, "load[4] i32 %%k%u", name);
    const char *goes_on = DEFINE(generator, "slt bool %s, %s", counter, limit);
    WRITE(generator, "branch %s -> body%u, after%u\nbody%u:\n", goes_on, name, name, name);
    if (pick(generator, 3)) write_checked_load(generator, counter);
    if (pick(generator, 2)) write_access(generator);
    mix_into_variable(generator, counter);
    const char *next = DEFINE(generator, "add i32 %s, i32:%u", counter, 1 + pick(generator, 2));
    WRITE(generator, "store[4] %%k%u, %s\njump -> head%u\nafter%u:\n", name, next, name, name);
}

static void write_statement(Generator *generator) {
    static const char *const targets[] = {"%first", "%second", "%row"};
    switch (pick(generator, 10)) {
    case 0: WRITE(generator, "store[8] %%pointer, %s\n", targets[pick(generator, COUNT_OF(targets))]); break;
    case 1:
    case 2: write_access(generator); break;
    case 3: write_checked_load(generator, take_bits(generator, 1023)); break;
    case 4: write_division(generator); break;
    case 5: write_counted_loop(generator); break;
    case 6: {
        const char *address = offset_by(generator, "argument.ptr:2", take_bits(generator, 12));
        DEFINE(generator, "atomic[%d] i32 %s, %s", IR_ATOMIC_ADD, address, read_variable(generator));
        break;
    }
    default: mix_into_variable(generator, read_variable(generator));
    }
}

static void write_ending(Generator *generator, uint32_t block) {
    uint32_t onward = block + 1;
    uint32_t kind = pick(generator, 8);
    uint32_t other = kind < 3 ? pick(generator, block + 1) : onward + pick(generator, generator->block_count - block);
    const char *condition = make_condition(generator, 32);
    if (kind == 7 && generator->may_fault) {
        const char *passes = make_condition(generator, 62);
        WRITE(generator, "branch %s -> b%u, throw%u\nthrow%u:\n", passes, onward, block, block);
        write_access(generator);
        WRITE(generator, "throw %s\n", DEFINE(generator, "exception[%u] ptr", 4 + pick(generator, 4)));
    } else if (other <= block) {
        const char *fuel = DEFINE(generator, "add i32 %s, i32:1", DEFINE(generator, "load[4] i32 %%fuel"));
        WRITE(generator, "store[4] %%fuel, %s\n", fuel);
        const char *has_fuel = DEFINE(generator, "ult bool %s, i32:%d", fuel, FUEL);
        const char *returns = DEFINE(generator, "and bool %s, %s", condition, has_fuel);
        WRITE(generator, "branch %s -> b%u, b%u\n", returns, other, onward);
    } else if (other == onward || kind == 6) {
        WRITE(generator, "jump -> b%u\n", pick(generator, 3) ? onward : other);
    } else {
        WRITE(generator, "branch %s -> b%u, b%u\n", condition, onward, other);
    }
}

const char *test_generate_kernel(TestKernel *test, uint64_t seed, bool may_fault) {
    Generator state = {.test = test, .seed = seed, .may_fault = may_fault};
    Generator *generator = &state;
    state.block_count = 2 + pick(generator, 16);
    test->kernel.name = arena_format(&test->arena, "seed %llu", (unsigned long long)seed);
    WRITE(generator, "entry:\n%%first = alloc ptr i64:24\n%%second = alloc ptr i64:32\n%%fuel = alloc ptr i64:4\n");
    const char *row =
        offset_by(generator, "argument.ptr:1", DEFINE(generator, "mul i32 index.i32:0, i32:%d", ROW_SIZE));
    WRITE(generator, "%%row = offset ptr %s, i64:32\n%%pointer = alloc ptr i64:8\nstore[8] %%pointer, %%first\n", row);
    for (uint32_t variable = 0; variable < VARIABLES; variable++) {
        const char *start =
            DEFINE(generator, "load[4] i32 %s", DEFINE(generator, "offset ptr %s, i64:%u", row, 4 * variable));
        WRITE(generator, "%%v%u = alloc ptr i64:4\nstore[4] %%v%u, %s\n", variable, variable, start);
    }
    WRITE(generator, "jump -> b0\n");
    for (uint32_t block = 0; block < state.block_count; block++) {
        WRITE(generator, "b%u:\n", block);
        for (uint32_t count = 1 + pick(generator, 2); count > 0; count--) write_statement(generator);
        write_ending(generator, block);
    }
    WRITE(generator, "b%u:\n", state.block_count);
    for (uint32_t variable = 0; variable < VARIABLES; variable++) {
        const char *address = DEFINE(generator, "offset ptr %s, i64:%u", row, 4 * variable);
        const char *value = DEFINE(generator, "load[4] i32 %%v%u", variable);
        WRITE(generator, "store[4] %s, %s\n", address, value);
    }
    WRITE(generator, "return\n");
    return state.text.items;
}
