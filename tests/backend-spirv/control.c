// Control flow and faults, in the shapes and sizes that break drivers.
#include "ir/lower/structurize.h"
#include "tests/backend-spirv/harness.h"

static Text start_text(TestKernel *test) {
    Text text = {0};
    TEST_WRITE(test, text, "%s", WORD_PROLOGUE);
    return text;
}

Test(control, ordinary_code_keeps_no_selector) {
    TestKernel *test = test_create_kernel(40);
    test_parse_kernel(test, WORD_PROLOGUE "%n = and i32 %x, i32:15\n jump -> head\n"
                                          "head: from entry, join\n %k = phi i32 i32:0, %next\n"
                                          "%more = slt bool %k, %n\n branch %more -> body, done\n"
                                          "body:\n %low = ult bool %k, i32:5\n branch %low -> left, right\n"
                                          "left:\n store[4] %out, %k\n jump -> join\n"
                                          "right:\n store[4] %in, %k\n jump -> join\n"
                                          "join:\n %next = add i32 %k, i32:1\n jump -> head\n"
                                          "done:\n return");
    test_compare(test);
    uint32_t phis = 0;
    IR_EACH_BLOCK (block, test->kernel.function)
        IR_EACH_PHI (phi, block) phis += block->latch != NULL;
    cr_assert_eq(phis, 2, "one counter for the loop, and one for the canary");
    cr_assert(!test_module_contains(test, "OpSelect "));
    test_release_kernel(test);
}

Test(control, four_hundred_checks_in_a_row) {
    TestKernel *test = test_create_kernel(16);
    Text text = start_text(test);
    TEST_WRITE(test, text, "%%n = and i32 %%x, i32:511\n");
    for (int step = 0; step < 400; step++) {
        TEST_WRITE(test, text, "%%c%d = ne bool %%n, i32:%d\n check[%d] %%c%d\n", step, step, step % 8, step);
        if (step % 40 == 39) TEST_WRITE(test, text, "store[4] %%out, i32:%d\n", step);
    }
    TEST_WRITE(test, text, "return");
    test_parse_kernel(test, text.items);
    test_compare(test);
    cr_assert_eq(test->fault.outcome, IR_THREW);
    cr_assert_eq(test->spirv.interface->sites[test->error.site - 1].line, test->fault.location->offset);
    test_release_kernel(test);
}

Test(control, two_hundred_nested_conditionals) {
    enum { DEPTH = 200 };
    TestKernel *test = test_create_kernel(DEPTH + 8);
    Text text = start_text(test);
    TEST_WRITE(test, text, "%%sum = alloc ptr i64:4\n jump -> in0\n");
    for (int level = 0; level < DEPTH; level++) {
        TEST_WRITE(test, text, "in%d:\n %%c%d = ne bool index.i32:0, i32:%d\n", level, level, level);
        TEST_WRITE(test, text, "branch %%c%d -> in%d, out%d\n", level, level + 1, level);
        TEST_WRITE(test, text, "out%d:\n %%s%d = load[4] i32 %%sum\n", level + 1, level);
        TEST_WRITE(test, text, "%%q%d = udiv i32 %%x, i32:%d\n", level, level + 3);
        TEST_WRITE(test, text, "%%t%d = xor i32 %%s%d, %%q%d\n", level, level, level);
        TEST_WRITE(test, text, "store[4] %%sum, %%t%d\n jump -> out%d\n", level, level);
    }
    TEST_WRITE(test, text, "in%d:\n store[4] %%in, i32:1\n jump -> out%d\n", DEPTH, DEPTH);
    TEST_WRITE(test, text, "out0:\n %%result = load[4] i32 %%sum\n store[4] %%out, %%result\n return");
    test_run_text(test, text.items);
}

Test(control, two_hundred_early_returns) {
    enum { COUNT = 200 };
    TestKernel *test = test_create_kernel(COUNT + 8);
    Text text = start_text(test);
    for (int step = 0; step < COUNT; step++) {
        TEST_WRITE(test, text, "%%c%d = eq bool index.i32:0, i32:%d\n", step, step);
        TEST_WRITE(test, text, "branch %%c%d -> stop%d, go%d\n", step, step, step);
        TEST_WRITE(test, text, "stop%d:\n store[4] %%out, i32:%d\n return\n go%d:\n", step, 7 * step, step);
    }
    TEST_WRITE(test, text, "store[4] %%out, %%x\n return");
    test_run_text(test, text.items);
}

Test(control, loops_nested_beyond_the_limit) {
    enum { DEPTH = IR_MAX_LOOP_DEPTH + 6 };
    TestKernel *test = test_create_kernel(DEPTH);
    Text text = start_text(test);
    TEST_WRITE(test, text, "%%count = alloc ptr i64:4\n jump -> head0\n");
    for (int level = 0; level < DEPTH; level++) {
        TEST_WRITE(test, text, "head%d:\n %%a%d = load[4] i32 %%count\n %%b%d = add i32 %%a%d, i32:1\n", level, level,
                   level, level);
        TEST_WRITE(test, text, "store[4] %%count, %%b%d\n jump -> %s%d\n", level, level + 1 < DEPTH ? "head" : "tail",
                   level + 1 < DEPTH ? level + 1 : level);
        // Work item n repeats loop n.
        TEST_WRITE(test, text, "tail%d:\n %%own%d = eq bool index.i32:0, i32:%d\n", level, level, level);
        TEST_WRITE(test, text, "%%few%d = ult bool %%b%d, i32:60\n %%again%d = and bool %%own%d, %%few%d\n", level,
                   level, level, level, level);
        TEST_WRITE(test, text, "branch %%again%d -> head%d, %s%d\n", level, level, level ? "tail" : "done",
                   level ? level - 1 : 0);
    }
    TEST_WRITE(test, text, "done0:\n %%total = load[4] i32 %%count\n store[4] %%out, %%total\n return");
    test_run_text(test, text.items);
}

Test(control, a_loop_without_an_exit_ends_by_its_fault) {
    test_run_text(test_create_kernel(20),
                  WORD_PROLOGUE "jump -> loop\n loop: from entry, loop\n %k = phi i32 index.i32:0, %next\n"
                                "%fine = ult bool %k, i32:30\n check[2] %fine\n store[4] %out, %k\n"
                                "%next = add i32 %k, i32:7\n jump -> loop");
}

Test(control, a_loop_that_never_ends_compiles) {
    TestKernel *test = test_create_kernel(1);
    test_parse_kernel(test, WORD_PROLOGUE "jump -> loop\n loop:\n store[4] %out, %x\n jump -> loop");
    test_compile(test);
    cr_assert(test_module_contains(test, "OpStore"));
    test_release_kernel(test);
}

Test(control, a_loop_after_a_fault_is_not_entered) {
    // After the fault %start is 0, from which the loop would never get to 1.
    test_run_text(test_create_kernel(20),
                  WORD_PROLOGUE "%fine = ne bool index.i32:0, i32:9\n check[1] %fine\n store[4] %out, i32:40\n"
                                "%start = load[4] i32 %out\n %again = load[4] i32 argument.ptr:2\n"
                                "%nonzero = umin i32 %again, %start\n jump -> loop\n"
                                "loop: from entry, loop\n %k = phi i32 %nonzero, %half\n %half = lshr i32 %k, i32:1\n"
                                "%more = ne bool %half, i32:1\n branch %more -> loop, done\n"
                                "done:\n store[4] %out, %k\n return");
}

// Sums buffer 0 from `start` by `step`, with a check that fails beyond 5000.
static void run_counted_loop(const char *test_text, bool tests_at_end, int start, int step, int limit) {
    TestKernel *test = test_create_kernel(3);
    test_add_value(test, 4, (uint32_t)limit);
    Text text = start_text(test);
    TEST_WRITE(test, text, "%%start = add i32 index.i32:0, i32:%d\n jump -> head\n head: from entry, body\n", start);
    TEST_WRITE(test, text, "%%k = phi i32 %%start, %%next\n %%sum = phi i32 i32:0, %%total\n");
    if (!tests_at_end) TEST_WRITE(test, text, "%%more = %s\n branch %%more -> body, done\n", test_text);
    TEST_WRITE(test, text, "%s body:\n %%fine = ule bool %%k, i32:5000\n check[0] %%fine\n",
               tests_at_end ? "jump -> body\n" : "");
    TEST_WRITE(test, text, "%%at = zext i64 %%k\n %%address = offset ptr argument.ptr:0, %%at\n");
    TEST_WRITE(test, text, "%%byte = load[1] i32 %%address\n %%total = add i32 %%sum, %%byte\n");
    TEST_WRITE(test, text, "%%next = add i32 %%k, i32:%d\n", step);
    if (tests_at_end) TEST_WRITE(test, text, "%%more = %s\n branch %%more -> head, done\n", test_text);
    TEST_WRITE(test, text, "%s done:\n store[4] %%out, %s\n return", tests_at_end ? "" : "jump -> head\n",
               tests_at_end ? "%total" : "%sum");
    test_run_text(test, text.items);
}

Test(control, counted_loops_run_whole_or_stop_at_their_fault) {
    static const int limits[] = {0, 1024, 1025, 4097, INT32_MAX};
    for (size_t index = 0; index < COUNT_OF(limits); index++) {
        run_counted_loop("slt bool %k, argument.i32:3", false, 0, 1, limits[index]);
        run_counted_loop("ule bool %next, argument.i32:3", true, 0, 3, limits[index]);
        run_counted_loop("sle bool argument.i32:3, %k", false, 4000, -2, 4000 - limits[index]);
    }
}

static c2s_status run_nested_loops(uint32_t outer, uint32_t inner) {
    TestKernel *test = test_create_kernel(8);
    test_add_value(test, 4, outer);
    test_add_value(test, 4, inner);
    test_parse_kernel(test, WORD_PROLOGUE "jump -> outer\n outer: from entry, tail\n %j = phi i32 i32:0, %j1\n"
                                          "%carried = phi i32 %x, %mixed\n jump -> inner\n"
                                          "inner: from outer, inner\n %k = phi i32 i32:0, %k1\n"
                                          "%state = phi i32 %carried, %mixed\n %spread = mul i32 %state, i32:31\n"
                                          "%mixed = xor i32 %spread, %k\n %k1 = add i32 %k, i32:1\n"
                                          "%c = ult bool %k1, argument.i32:4\n branch %c -> inner, tail\n"
                                          "tail:\n %j1 = add i32 %j, i32:1\n %d = ult bool %j1, argument.i32:3\n"
                                          "branch %d -> outer, done\n done:\n store[4] %out, %mixed\n return");
    test_interpret(test, test->original);
    test_compile(test);
    c2s_status status = test_launch(test, false);
    if (status == C2S_OK) cr_assert_arr_eq(test->actual[1], test->expected[1], BUFFER_SIZE, "%u x %u", outer, inner);
    test_release_kernel(test);
    return status;
}

Test(control, a_cut_loop_is_an_error_and_never_a_wrong_result) {
    bool cuts_loops = test_device_info()->traits >> C2S_TRAIT_CUTS_LOOPS & 1;
    c2s_status too_long = cuts_loops ? C2S_ERROR_UNSUPPORTED : C2S_OK;
    cr_assert_eq(run_nested_loops(1, 65000), C2S_OK);
    cr_assert_eq(run_nested_loops(1, 70000), too_long);
    cr_assert_eq(run_nested_loops(300, 300), too_long);
    cr_assert_eq(run_nested_loops(40000, 1), too_long);
    for (uint32_t count = 65531; count <= 65537; count++) {
        c2s_status status = run_nested_loops(1, count);
        cr_assert(status == C2S_OK || status == too_long);
    }
}
