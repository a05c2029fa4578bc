// Random programs behave the same before and after each pass: result, exception, its location, and memory.
// CIL2SPV_IR_PROGRAMS sets how many are tried.
#include "ir/analysis/verify.h"
#include "ir/interpret.h"
#include "ir/passes/steps.h"
#include "ir/text.h"
#include "tests/ir/random_program.h"

#include <criterion/criterion.h>
#include <string.h>

enum { INPUT_COUNT = 6, STEP_LIMIT = 20000 };

typedef struct Behavior {
    IrResult result;
    uint64_t place; // a hash of the location
    uint32_t memory[2][RANDOM_BUFFER_SIZE / 4];
} Behavior;

typedef struct Trial {
    Arena arena;
    IrModule module;
    uint64_t seed;
    IrFunction *function;
    Behavior expected[INPUT_COUNT];
} Trial;

static Behavior observe(Trial *trial, uint32_t input, uint64_t step_limit) {
    Behavior behavior = {0};
    uint64_t state = trial->seed * INPUT_COUNT + input;
    IrMachine machine = {.arena = &trial->arena, .step_limit = step_limit};
    uint64_t parameters[RANDOM_PARAMETER_COUNT] = {0};
    for (uint32_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < COUNT_OF(behavior.memory[side]); i++)
            behavior.memory[side][i] = (uint32_t)random_program_bits(&state, IR_I32);
        parameters[side] = ir_map_memory(&machine, behavior.memory[input % 2 ? side : 0], RANDOM_BUFFER_SIZE);
    }
    for (uint32_t i = 2; i < RANDOM_PARAMETER_COUNT; i++)
        parameters[i] = random_program_bits(&state, trial->function->parameters[i]);
    behavior.result = ir_interpret(&machine, trial->function, parameters);
    const IrLocation *location = behavior.result.location;
    while (location && location->inner) location = location->inner;
    if (location) behavior.place = (uintptr_t)location->origin + location->offset;
    return behavior;
}

static void start_trial(Trial *trial, uint64_t seed) {
    *trial = (Trial){.module.arena = &trial->arena, .seed = seed};
    trial->function = random_program_create(&trial->module, seed);
    const char *problem = ir_verify_function(trial->function, &trial->arena);
    if (problem) cr_assert_fail("seed %lu: %s\n%s", seed, problem, ir_print_function(trial->function, &trial->arena));
    for (uint32_t input = 0; input < INPUT_COUNT; input++) {
        trial->expected[input] = observe(trial, input, STEP_LIMIT);
        if (trial->expected[input].result.outcome == IR_TRAPPED) cr_assert_fail("seed %lu traps", seed);
    }
}

static const char *find_difference(Trial *trial) {
    const char *problem = ir_verify_function(trial->function, &trial->arena);
    for (uint32_t input = 0; !problem && input < INPUT_COUNT; input++) {
        const Behavior *expected = &trial->expected[input];
        if (expected->result.outcome == IR_OUT_OF_STEPS) continue;
        Behavior actual = observe(trial, input, UINT64_C(20) * STEP_LIMIT);
        if (actual.result.outcome == IR_TRAPPED) return actual.result.trap;
        if (actual.result.outcome != expected->result.outcome) return "another outcome";
        if (actual.result.value != expected->result.value) return "another result";
        if (actual.result.fault != expected->result.fault || actual.place != expected->place)
            return "another exception";
        if (memcmp(actual.memory, expected->memory, sizeof actual.memory) != 0) return "other memory";
    }
    return problem;
}

static void expect_same(Trial *trial, const char *step) {
    const char *problem = find_difference(trial);
    if (problem)
        cr_assert_fail("seed %lu, after %s: %s\n%s", trial->seed, step, problem,
                       ir_print_function(trial->function, &trial->arena));
}

static void inline_calls(Trial *trial, bool simplify_callees) {
    for (bool found = true; found;) {
        IrValueList calls = {0};
        IR_EACH_BLOCK (block, trial->function)
            IR_EACH_VALUE (value, block)
                if (value->callee) VEC_PUSH(&trial->arena, calls, value);
        VEC_EACH (call, calls) {
            if (simplify_callees) ir_simplify((*call)->callee);
            ir_inline_call(*call);
        }
        found = calls.count > 0;
    }
    expect_same(trial, "inlining");
}

static bool unroll_loops(IrFunction *function) {
    return ir_unroll_loops(function, IR_UNROLL_AND_PEEL, &(uint32_t){2000});
}

static bool version_loops(IrFunction *function) { return ir_version_loops(function, &(uint32_t){2000}); }

static void take_random_step(Trial *trial, uint64_t *state) {
    static const struct {
        const char *name;
        bool (*run)(IrFunction *);
    } passes[] = {
        {"promote", ir_promote_memory},    {"fold", ir_fold_values},        {"control", ir_simplify_control},
        {"number", ir_number_values},      {"dead", ir_remove_dead_values}, {"forward", ir_forward_loads},
        {"intervals", ir_apply_intervals}, {"hoist", ir_hoist_invariants},  {"dead loops", ir_remove_dead_loops},
        {"unroll", unroll_loops},          {"version", version_loops}};
    size_t choice = test_random(state) % COUNT_OF(passes);
    if (passes[choice].run(trial->function)) expect_same(trial, passes[choice].name);
}

Test(random_programs, survive_passes_in_any_order) {
    for (uint64_t seed = 0; seed < random_program_count(); seed++) {
        Trial trial;
        start_trial(&trial, 2 * seed);
        uint64_t state = seed;
        for (uint64_t step = 0; step < 24; step++) {
            if (step == seed % 24) inline_calls(&trial, false);
            take_random_step(&trial, &state);
        }
        arena_free(&trial.arena);
    }
}

Test(random_programs, survive_the_whole_pipeline) {
    for (uint64_t seed = 0; seed < random_program_count(); seed++) {
        Trial trial;
        start_trial(&trial, 2 * seed + 1);
        ir_simplify(trial.function);
        expect_same(&trial, "simplify");
        inline_calls(&trial, true);
        trial.function = ir_copy_function(trial.function, &trial.arena);
        ir_simplify(trial.function);
        expect_same(&trial, "the second simplify");
        if (ir_fold_values(trial.function) || ir_number_values(trial.function) || ir_simplify_control(trial.function))
            cr_assert_fail("seed %lu does not settle", trial.seed);
        ir_optimize(trial.function);
        expect_same(&trial, "optimize");
        arena_free(&trial.arena);
    }
}

Test(random_programs, parse_back_from_their_text) {
    for (uint64_t seed = 0; seed < 50; seed++) {
        Trial trial;
        start_trial(&trial, seed);
        if (seed % 2) ir_simplify(trial.function);
        const char *text = ir_print_function(trial.function, &trial.arena);
        const char *error = NULL;
        IrModule module = {.arena = &trial.arena};
        const IrFunction *parsed = ir_parse_text(&module, text, &error);
        cr_assert_not_null(parsed, "%s", error);
        cr_assert_null(ir_verify_function(parsed, &trial.arena));
        cr_assert_str_eq(ir_print_function(parsed, &trial.arena), text);
        arena_free(&trial.arena);
    }
}
