// Local memory, atomics, constants and the argument block.
#include "tests/backend-spirv/harness.h"

#include <string.h>

// %row is the work item's own 64 bytes of buffer 1.
#define PROLOGUE                                                                                                       \
    "entry:\n %wide = sext i64 index.i32:0\n %bytes = mul i64 %wide, i64:64\n"                                         \
    "%row = offset ptr argument.ptr:1, %bytes\n"

static void require_error(const char *body, const char *expected) {
    TestKernel *test = test_create_kernel(1);
    test_parse_kernel(test, body);
    cr_assert(!test_try_compile(test));
    cr_assert(strstr(test->diagnostics.text.items, expected), "%s", test->diagnostics.text.items);
    test_release_kernel(test);
}

Test(memory, an_alloc_is_zeroed_each_time) {
    static const int sizes[] = {12, 1000};
    for (size_t index = 0; index < COUNT_OF(sizes); index++) {
        TestKernel *test = test_create_kernel((uint64_t)sizes[index]);
        Text text = {0};
        TEST_WRITE(test, text, "%s jump -> loop\n loop: from entry, loop\n %%k = phi i32 i32:0, %%next\n", PROLOGUE);
        TEST_WRITE(test, text, "%%array = alloc ptr i64:%d\n %s", sizes[index],
                   "%own = offset ptr %array, %wide\n store[1] %array, i32:5\n %old = load[1] i32 %own\n"
                   "store[1] %own, i32:200\n %new = load[4] i32 %array\n %both = add i32 %old, %new\n"
                   "store[4] %row, %both\n %next = add i32 %k, i32:1\n %more = ult bool %next, i32:3\n"
                   "branch %more -> loop, done\n done:\n return");
        test_run_text(test, text.items);
    }
}

Test(memory, pointers_in_an_array_keep_their_roots_and_alignment) {
    TestKernel *test = test_create_kernel(30);
    test_parse_kernel(test,
                      PROLOGUE "%local = alloc[9] ptr i64:16\n %table = alloc ptr i64:16\n %copy = alloc ptr i64:16\n"
                               "%second = offset ptr %table, i64:8\n store[8] %table, %local\n store[8] %second, %row\n"
                               "%choice = and i64 %wide, i64:8\n %from = offset ptr %table, %choice\n"
                               "%bits = load[8] i64 %from\n %to = offset ptr %copy, %choice\n store[8] %to, %bits\n"
                               "%other = xor i64 %choice, i64:8\n %unused = offset ptr %copy, %other\n"
                               "store[4] %unused, i32:3\n %pointer = load[8] ptr %to\n store[8] %pointer, %wide\n"
                               "%seen = load[8] i64 %local\n %out = offset ptr %row, i64:8\n store[8] %out, %seen\n"
                               "%tag = tag i32 %pointer\n %is_local = eq bool %pointer, %local\n"
                               "%shown = select i32 %is_local, %tag, i32:0\n"
                               "%last = offset ptr %row, i64:16\n store[4] %last, %shown\n return");
    test_compare(test);
    cr_assert_eq(test->spirv.interface->need_count, 0, "nothing is split into bytes");
    test_release_kernel(test);
}

Test(memory, unaligned_accesses_name_the_line_that_needs_bytes) {
    TestKernel *test = test_create_kernel(40);
    test_parse_kernel(test, PROLOGUE "%from = offset ptr argument.ptr:0, %wide\n %value = load[8] i64 %from\n"
                                     "%to = offset ptr %row, i64:6\n store[8] %to, %value\n return");
    test_compare(test);
    const c2s_interface *interface = test->spirv.interface;
    cr_assert_eq(interface->need_count, 2);
    cr_assert(interface->needs[0].feature == C2S_FEATURE_STORAGE8 && interface->needs[0].line == 5);
    cr_assert(interface->needs[1].feature == C2S_FEATURE_STORAGE16 && interface->needs[1].line == 7);
    test_release_kernel(test);
}

Test(memory, atomics_on_buffers_and_allocs) {
    for (int size = 4; size <= 8; size += 4) {
        TestKernel *test = test_create_kernel(32);
        const char *type = size == 4 ? "i32" : "i64";
        Text text = {0};
        TEST_WRITE(test, text, "%s %%local = alloc ptr i64:8\n %%low = ult bool index.i32:0, i32:20\n", PROLOGUE);
        TEST_WRITE(test, text,
                   "%%cell = select ptr %%low, %%row, %%local\n %%in = offset ptr argument.ptr:0, %%bytes\n");
        TEST_WRITE(test, text, "%%x0 = load[%d] %s %%in\n", size, type);
        for (int kind = IR_ATOMIC_LOAD; kind <= IR_ATOMIC_SMAX; kind++) {
            const char *comparand = kind == IR_ATOMIC_COMPARE_EXCHANGE ? ", %x1" : "";
            TEST_WRITE(test, text, "%%old%d = atomic[%d] %s %%cell, %%x%d%s\n", kind, kind, type, kind, comparand);
            TEST_WRITE(test, text, "%%m%d = mul %s %%x%d, %s:1234567\n", kind, type, kind, type);
            TEST_WRITE(test, text, "%%x%d = add %s %%m%d, %%old%d\n", kind + 1, type, kind, kind);
        }
        TEST_WRITE(test, text, "store[%d] %%in, %%x%d\n return", size, IR_ATOMIC_SMAX + 1);
        test_run_text(test, text.items);
    }
}

Test(memory, constant_data) {
    TestKernel *test = test_create_kernel(5);
    VEC_PUSH(&test->arena, test->module.data, (IrData){(const uint8_t *)"unused", 6});
    VEC_PUSH(&test->arena, test->module.data, (IrData){(const uint8_t *)"hello", 5});
    VEC_PUSH(&test->arena, test->module.data, (IrData){(const uint8_t *)"world", 5});
    test_parse_kernel(test, PROLOGUE
                      "%low = ult bool index.i32:0, i32:2\n %table = select ptr %low, data.ptr:1, data.ptr:2\n"
                      "%at = offset ptr %table, %wide\n %byte = load[1] i32 %at\n store[4] %row, %byte\n return");
    test_compare(test);
    cr_assert_eq(test->spirv.interface->constant_size, 32);
    test_release_kernel(test);
}

Test(memory, a_null_pointer_behind_its_check_is_not_followed) {
    test_run_text(test_create_kernel(8),
                  PROLOGUE "%fine = ult bool index.i32:0, i32:5\n %pointer = select ptr %fine, %row, ptr:0\n"
                           "%present = ne bool %pointer, ptr:0\n check[3] %present\n %value = load[4] i32 %pointer\n"
                           "%more = add i32 %value, i32:1\n store[4] %pointer, %more\n return");
}

Test(memory, arguments_spill_and_unused_ones_go) {
    TestKernel *test = test_create_kernel(3);
    Text text = {0};
    TEST_WRITE(test, text, "%s %%s3 = add i64 %%wide, i64:1\n", PROLOGUE);
    uint64_t seed = 1;
    for (uint32_t index = BUFFER_COUNT; index < BUFFER_COUNT + 60; index++) {
        uint32_t size = 1U << index % 4;
        uint64_t bits = test_random(&seed);
        test_add_value(test, size, bits >> (64 - 8 * size));
        TEST_WRITE(test, text,
                   size == 8 ? "%%a%u = or i64 argument.i64:%u, i64:0\n" : "%%a%u = zext i64 argument.i32:%u\n", index,
                   index);
        TEST_WRITE(test, text, "%%m%u = mul i64 %%s%u, i64:33\n", index, index);
        TEST_WRITE(test, text, "%%s%u = add i64 %%m%u, %%%c%u\n", index + 1, index, index % 10 ? 'a' : 'm', index);
    }
    TEST_WRITE(test, text, "store[8] %%row, %%s%d\n return", BUFFER_COUNT + 60);
    test_parse_kernel(test, text.items);
    test_compare(test);
    const c2s_interface *interface = test->spirv.interface;
    cr_assert_gt(interface->block_size, interface->push_size);
    cr_assert_eq(interface->buffer_count, 1);
    cr_assert_eq(interface->path_count, 1 + 54);
    test_release_kernel(test);
}

Test(memory, three_axes_with_an_origin_and_a_fault) {
    TestKernel *test = test_create_kernel(35);
    test->kernel.rank = 3;
    test->extent[1] = 5;
    test->extent[2] = 3;
    test->first[0] = -4;
    test->first[2] = 10;
    test_run_text(
        test,
        "entry:\n %z = mul i32 index.i32:2, i32:5\n %zy = add i32 %z, index.i32:1\n %line = mul i32 %zy, i32:40\n"
        "%item = add i32 %line, index.i32:0\n %rest = urem i32 %item, i32:331\n"
        "%fine = ne bool %rest, i32:5\n check[1] %fine\n %wide = zext i64 %item\n"
        "%bytes = shl i64 %wide, i32:2\n %out = offset ptr argument.ptr:1, %bytes\n store[4] %out, %item\n return");
}

Test(memory, too_much_of_it_is_an_error) {
    require_error(PROLOGUE "%array = alloc ptr i64:100000\n %at = offset ptr %array, %wide\n store[1] %array, i32:1\n"
                           "%value = load[1] i32 %at\n store[1] %row, %value\n return",
                  "Test.cs(4,1): error C2S0202");
}

Test(memory, a_list_built_in_a_loop_is_an_error) {
    require_error(PROLOGUE "jump -> loop\n loop: from entry, loop\n %previous = phi ptr ptr:0, %node\n"
                           "%node = alloc ptr i64:8\n store[8] %node, %previous\n %x = load[4] i32 %row\n"
                           "%half = lshr i32 %x, i32:1\n store[4] %row, %half\n %more = ne bool %half, i32:0\n"
                           "branch %more -> loop, done\n done:\n %before = load[8] ptr %previous\n"
                           "%ends = eq bool %before, ptr:0\n %flag = zext i32 %ends\n store[4] %row, %flag\n return",
                  "Test.cs(6,1): error C2S0103");
}
