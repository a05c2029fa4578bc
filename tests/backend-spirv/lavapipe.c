// Kernels that one lavapipe or the other gets wrong without the ways around in ir/lower/lavapipe.h.
#include "tests/backend-spirv/harness.h"

Test(lavapipe, a_uniform_counter_differs_after_exits_that_differ) {
    test_run_text(test_create_kernel(64), WORD_PROLOGUE
                  "jump -> loop\n loop: from entry, latch\n %k = phi i32 i32:19, %next\n"
                  "%bit = lshr i32 %x, %k\n %low = and i32 %bit, i32:3\n %found = eq bool %low, i32:0\n"
                  "branch %found -> done, latch\n latch:\n store[4] %in, %bit\n %next = add i32 %k, i32:-1\n"
                  "%floor = and i32 index.i32:0, i32:15\n %more = slt bool %floor, %next\n branch %more -> loop, done\n"
                  "done:\n store[4] %out, %k\n return");
}

Test(lavapipe, an_integer_is_rounded_twice_on_its_way_through_a_double) {
    TestKernel *test = test_create_kernel(1);
    test_add_value(test, 8, (UINT64_C(1) << 60) + (UINT64_C(1) << 36) + 1);
    test_run_text(test, WORD_PROLOGUE "%double = stof f64 argument.i64:3\n %single = fconvert f32 %double\n"
                                      "store[4] %out, %single\n return");
}

Test(lavapipe, a_result_survives_the_iterations_of_other_work_items) {
    test_run_text(test_create_kernel(64), WORD_PROLOGUE
                  "jump -> loop\n loop: from entry, loop\n %a = phi i32 %x, %kept\n %b = phi i32 index.i32:0, %sum\n"
                  "%k = phi i32 i32:0, %next\n %spread = mul i32 %b, i32:577\n %sum = add i32 %spread, %a\n"
                  "%bits = and i32 %sum, i32:0x7000\n %odd = ult bool %bits, i32:0x3000\n"
                  "%scaled = mul i32 %a, i32:527\n %result = add i32 %scaled, %sum\n"
                  "%kept = select i32 %odd, %a, %result\n %next = add i32 %k, i32:1\n"
                  "%limit = and i32 index.i32:0, i32:7\n %more = ult bool %k, %limit\n branch %more -> loop, done\n"
                  "done:\n store[4] %in, %sum\n store[4] %out, %result\n return");
}
