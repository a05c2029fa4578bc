// Random kernels.
#include "ir/analysis/verify.h"
#include "ir/lower/structurize.h"
#include "ir/passes.h"
#include "tests/backend-spirv/harness.h"

static TestKernel *generate(uint64_t seed, bool may_fault) {
    TestKernel *test = test_create_kernel(RANDOM_ITEMS);
    test_parse_kernel(test, test_generate_kernel(test, seed, may_fault));
    test->optimizes = seed % 4 != 0;
    return test;
}

static IrValue *emit_truth(IrBuilder *builder) { return ir_constant(builder->function, IR_BOOL, true); }

Test(random, structurizing_keeps_the_meaning) {
    for (uint64_t seed = 0; seed < test_count_seeds(150); seed++) {
        TestKernel *test = generate(seed, false);
        test_interpret(test, test->original);
        const uint8_t *before[] = {test->expected[1], test->expected[2]};
        ir_promote_memory(test->kernel.function);
        ir_structurize(test->kernel.function, seed % 2 ? emit_truth : NULL);
        const char *error = ir_verify_function(test->kernel.function, &test->arena);
        if (!error) error = ir_verify_structure(test->kernel.function);
        cr_assert(!error, "%s: %s", test->kernel.name, error);
        test_interpret(test, test->kernel.function);
        cr_assert_arr_eq(before[0], test->expected[1], BUFFER_SIZE, "%s", test->kernel.name);
        cr_assert_arr_eq(before[1], test->expected[2], BUFFER_SIZE, "%s", test->kernel.name);
        test_release_kernel(test);
    }
}

Test(random, modules_are_valid_and_the_same_each_time) {
    for (uint64_t seed = 1000; seed < 1000 + test_count_seeds(40); seed++) {
        TestKernel *first = generate(seed, true);
        TestKernel *second = generate(seed, true);
        first->options.debug_info = second->options.debug_info = seed % 2;
        test_compile(first);
        cr_assert(test_try_compile(second));
        cr_assert_eq(first->spirv.word_count, second->spirv.word_count);
        cr_assert_arr_eq(first->spirv.words, second->spirv.words, 4 * first->spirv.word_count);
        test_release_kernel(first);
        test_release_kernel(second);
    }
}

Test(random, the_device_agrees_with_the_interpreter) {
    uint32_t faults = 0;
    for (uint64_t seed = 2000; seed < 2000 + test_count_seeds(24); seed++) {
        TestKernel *test = generate(seed, seed % 3 != 0);
        test_compare(test);
        faults += test->fault.outcome == IR_THREW;
        test_release_kernel(test);
    }
    cr_assert_gt(faults, 0);
}
