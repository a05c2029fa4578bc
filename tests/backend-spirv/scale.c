// Kernels in which many branches bring many variables to one place, and kernels that are too large for SPIRV-Tools'
// validator to be run by default.
#include "tests/backend-spirv/harness.h"

#include <string.h>

typedef void Shape(TestKernel *test, Text *text, int count);

// Variables of each type, which are set one by one, with a way to the end after each.
static void write_variables(TestKernel *test, Text *text, int count) {
    static const struct {
        const char *type, *value, *word;
        int size;
    } kinds[] = {{"i32", "%x", "xor i32 %x,", 4}, {"i64", "%wide", "narrow i32", 8}, {"f32", "%real", "ftos i32", 4}};
    TEST_WRITE(test, *text, "%%real = stof f32 index.i32:0\n %%way = mul i32 index.i32:0, i32:37\n");
    for (int step = 0; step < count; step++) TEST_WRITE(test, *text, "%%v%d = alloc ptr i64:8\n", step);
    for (int step = 0; step < count; step++) {
        TEST_WRITE(test, *text, "store[%d] %%v%d, %s\n", kinds[step % 3].size, step, kinds[step % 3].value);
        TEST_WRITE(test, *text, "%%d%d = udiv i32 %%way, i32:%d\n %%c%d = eq bool %%d%d, i32:0\n", step, step + 1, step,
                   step);
        TEST_WRITE(test, *text, "store[4] %%in, %%d%d\n branch %%c%d -> join, go%d\n go%d:\n", step, step, step, step);
    }
    TEST_WRITE(test, *text, "jump -> join\n join:\n %%sum0 = add i32 %%x, i32:1\n");
    for (int step = 0; step < count; step++) {
        TEST_WRITE(test, *text, "%%r%d = load[%d] %s %%v%d\n", step, kinds[step % 3].size, kinds[step % 3].type, step);
        TEST_WRITE(test, *text, "%%w%d = %s %%r%d\n", step, kinds[step % 3].word, step);
        TEST_WRITE(test, *text, "%%sum%d = add i32 %%sum%d, %%w%d\n", step + 1, step, step);
    }
    TEST_WRITE(test, *text, "store[4] %%out, %%sum%d\n return", count);
}

// Each exit of the loop has code of its own, which needs a number, a truth value and an address from inside.
static void write_exits(TestKernel *test, Text *text, int count) {
    TEST_WRITE(test, *text, "%%way = mul i32 index.i32:0, i32:19\n jump -> head\n head: from entry, go%d\n", count - 1);
    TEST_WRITE(test, *text, "%%k = phi i32 %%way, %%next\n");
    for (int step = 0; step < count; step++) {
        TEST_WRITE(test, *text, "%%v%d = add i32 %%k, i32:%d\n %%odd%d = ult bool %%v%d, %%x\n", step, step, step,
                   step);
        TEST_WRITE(test, *text, "%%p%d = select ptr %%odd%d, %%in, %%out\n", step, step);
        TEST_WRITE(test, *text, "%%c%d = eq bool %%v%d, i32:%d\n", step, step, 2 * step + 2);
        TEST_WRITE(test, *text, "branch %%c%d -> stop%d, go%d\n stop%d:\n", step, step, step, step);
        TEST_WRITE(test, *text, "%%r%d = select i32 %%odd%d, %%v%d, %%x\n", step, step, step);
        TEST_WRITE(test, *text, "store[4] %%p%d, %%r%d\n return\n go%d:\n", step, step, step);
    }
    TEST_WRITE(test, *text, "%%next = add i32 %%k, i32:1\n jump -> head");
}

static void write_nested_loops(TestKernel *test, Text *text, int count) {
    TEST_WRITE(test, *text, "jump -> head0\n");
    for (int level = 0; level < count; level++) {
        TEST_WRITE(test, *text, "head%d: from %s, tail%d\n %%k%d = phi i32 i32:0, %%next%d\n", level,
                   level ? arena_format(&test->arena, "head%d", level - 1) : "entry", level, level, level);
        TEST_WRITE(test, *text, "%%more%d = ult bool %%k%d, %%x\n", level, level);
        TEST_WRITE(test, *text, "branch %%more%d -> head%d, %s\n", level, level + 1,
                   level ? arena_format(&test->arena, "tail%d", level - 1) : "done");
        TEST_WRITE(test, *text, "tail%d:\n store[4] %%out, %%k%d\n", level, level);
        TEST_WRITE(test, *text, "%%next%d = add i32 %%k%d, i32:1\n jump -> head%d\n", level, level, level);
    }
    TEST_WRITE(test, *text, "head%d:\n jump -> tail%d\n done:\n return", count, count - 1);
}

static void write_jumps(TestKernel *test, Text *text, int count) {
    TEST_WRITE(test, *text, "%%cell = alloc ptr i64:4\n jump -> at0\n");
    for (int step = 0; step < count; step++) {
        TEST_WRITE(test, *text, "at%d:\n %%a%d = load[4] i32 %%cell\n %%b%d = add i32 %%a%d, %%x\n", step, step, step,
                   step);
        TEST_WRITE(test, *text, "store[4] %%cell, %%b%d\n %%c%d = ult bool %%b%d, i32:%d\n", step, step, step,
                   step + 1);
        TEST_WRITE(test, *text, "branch %%c%d -> at%d, at%d\n", step, 7919 * step % (step + 1), step + 1);
    }
    TEST_WRITE(test, *text, "at%d:\n %%r = load[4] i32 %%cell\n store[4] %%out, %%r\n return", count);
}

static void write_checks(TestKernel *test, Text *text, int count) {
    for (int step = 0; step < count; step++)
        TEST_WRITE(test, *text, "%%c%d = ne bool %%x, i32:%d\n check[0] %%c%d\n store[4] %%out, %%x\n", step, step,
                   step);
    TEST_WRITE(test, *text, "return");
}

static void write_references(TestKernel *test, Text *text, int count) {
    TEST_WRITE(test, *text, "%%p0 = alloc ptr i64:4\n");
    for (int step = 1; step < count; step++) {
        TEST_WRITE(test, *text, "%%v%d = alloc ptr i64:4\n %%c%d = eq bool %%x, i32:%d\n", step, step, step);
        TEST_WRITE(test, *text, "%%p%d = select ptr %%c%d, %%v%d, %%p%d\n", step, step, step, step - 1);
        TEST_WRITE(test, *text, "store[4] %%p%d, %%x\n", step);
    }
    TEST_WRITE(test, *text, "%%r = load[4] i32 %%p0\n store[4] %%out, %%r\n return");
}

static TestKernel *create(Shape *shape, int count) {
    TestKernel *test = test_create_kernel(8);
    Text text = {0};
    TEST_WRITE(test, text, "%s", WORD_PROLOGUE);
    shape(test, &text, count);
    test_parse_kernel(test, text.items);
    test->optimizes = false;
    return test;
}

static size_t count_words(Shape *shape, int count, bool checks_all) {
    TestKernel *test = create(shape, count);
    test->options.checks_all = checks_all;
    cr_assert(test_try_compile(test), "%s", test->diagnostics.text.items);
    size_t words = test->spirv.word_count;
    test_release_kernel(test);
    return words;
}

// SPIRV-Tools checks the smaller module whatever its size; the larger one is checked as by default.
static void expect_growth_in_step(Shape *shape, int count) {
    size_t smaller = count_words(shape, count, true), larger = count_words(shape, 3 * count, false);
    cr_assert_lt(larger, 4 * smaller, "%zu words become %zu", smaller, larger);
}

Test(scale, many_variables_on_many_ways) { expect_growth_in_step(write_variables, 1100); }

Test(scale, a_loop_with_many_exits) { expect_growth_in_step(write_exits, 700); }

Test(scale, loops_nested_deeply) { expect_growth_in_step(write_nested_loops, 500); }

Test(scale, tangled_jumps) { expect_growth_in_step(write_jumps, 700); }

Test(scale, checks_between_stores) { expect_growth_in_step(write_checks, 1100); }

static void compare_with_variables(Shape *shape, int count) {
    TestKernel *test = create(shape, count);
    test_compare(test);
    cr_assert(test_module_contains(test, " Function\n"), "no variable has stayed in memory");
    test_release_kernel(test);
}

Test(scale, variables_in_memory_keep_their_values) { compare_with_variables(write_variables, 220); }

Test(scale, values_leave_a_loop_through_memory) { compare_with_variables(write_exits, 150); }

Test(scale, too_many_references_to_too_many_variables_are_an_error) {
    TestKernel *test = create(write_references, 330);
    cr_assert(!test_try_compile(test));
    const char *error = test->diagnostics.text.items;
    cr_assert(strstr(error, "C2S0201") && strstr(error, "pairs of an access"), "%s", error);
    test_release_kernel(test);
}
