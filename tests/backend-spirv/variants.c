// Variants: which ones a kernel gets, and that a launch gives the interpreter's memory and fault whichever of them
// runs.
#include "ir/variants/plan.h"
#include "tests/backend-spirv/array_kernels.h"

#include <stdlib.h>

static ArrayKernel plain_shape(uint32_t rank, ArrayRead read) {
    return (ArrayKernel){.rank = rank,
                         .width = 24,
                         .height = rank == 2 ? 16 : 1,
                         .field_size = 4,
                         .field_count = 1,
                         .steps = rank == 2 ? 12 : 1,
                         .divisor = 3,
                         .reads = {read},
                         .read_count = 1};
}

static uint32_t merged_items(const TestKernel *test, uint32_t axis) {
    const c2s_variant *first = test->spirv.interface->variants;
    return first->items_per_group[axis] / first->group_size[axis];
}

static bool has_remark(const TestKernel *test, IrRemarkKind kind) {
    VEC_EACH (remark, test->kernel.remarks) {
        if (remark->kind == kind) return true;
    }
    return false;
}

static TestKernel *compare(ArrayKernel shape) {
    TestKernel *test = test_create_array_kernel(shape);
    test_compare(test);
    return test;
}

Test(variants, a_stream_gets_wide_accesses) {
    TestKernel *test = compare(plain_shape(1, READ_OWN));
    cr_assert_eq(merged_items(test, 0), 4);
    cr_assert(test_module_contains(test, "OpTypeVector %uint 4"));
    cr_assert(has_remark(test, IR_REMARK_CHECK_REMOVED) && has_remark(test, IR_REMARK_MERGED));
    cr_assert(has_remark(test, IR_REMARK_WIDENED) && !has_remark(test, IR_REMARK_CHECK_KEPT));
    test_release_kernel(test);
}

Test(variants, the_rest_of_each_axis_is_a_dispatch_of_its_own) {
    ArrayKernel shape = plain_shape(2, READ_PRODUCT);
    TestKernel *test = compare(shape);
    cr_assert(merged_items(test, 0) > 1 && merged_items(test, 1) > 1);
    cr_assert_eq(test->dispatches, 1);
    test_release_kernel(test);

    shape.width = 23;
    shape.height = 19;
    test = compare(shape);
    cr_assert_geq(test->dispatches, 3);
    test_release_kernel(test);
}

Test(variants, bounds_in_conditions_do_not_prevent_merging) {
    ArrayKernel shape = plain_shape(2, READ_IF_INSIDE);
    shape.reads[1] = READ_IF_INSIDE;
    shape.reads[2] = READ_UNLESS_AT_END;
    shape.read_count = 3;
    shape.write = WRITE_IF_INSIDE;
    shape.height = 27;
    TestKernel *test = compare(shape);
    cr_assert_gt(merged_items(test, 1), 1);
    cr_assert_gt(test->dispatches, 1, "the guards hold at the edges too");
    test_release_kernel(test);
}

Test(variants, a_conditional_on_data_is_repeated_for_each_work_item) {
    ArrayKernel shape = plain_shape(2, READ_PRODUCT);
    shape.write = WRITE_IF_ODD_SUM;
    TestKernel *test = compare(shape);
    cr_assert_gt(merged_items(test, 1), 1);
    test_release_kernel(test);
}

Test(variants, a_sum_in_memory_is_kept_in_a_variable_only_if_nothing_else_reads_it) {
    for (uint32_t home = 1; home <= 2; home++) {
        TestKernel *test = test_create_array_kernel(plain_shape(2, READ_THROUGH_OWN_STORE));
        test->homes[1] = home;
        test_compare(test);
        const c2s_interface *interface = test->spirv.interface;
        uint32_t index = 0;
        while (index < interface->guard_count && interface->guards[index].kind != C2S_GUARD_DISJOINT) index++;
        cr_assert_lt(index, interface->guard_count);
        test_release_kernel(test);
    }
}

Test(variants, a_walk_along_a_row_takes_four_steps_at_once) {
    for (uint32_t steps = 3; steps <= 13; steps += 5) {
        ArrayKernel shape = plain_shape(2, READ_ROW);
        shape.steps = steps;
        TestKernel *test = test_create_array_kernel(shape);
        test->extent[1] = 1; // too few rows to merge
        test_compare(test);
        const c2s_interface *interface = test->spirv.interface;
        const c2s_variant *aligned = &interface->variants[interface->variant_count - 3];
        cr_assert_arr_eq(aligned->items_per_group, aligned->group_size, sizeof aligned->group_size);
        test_release_kernel(test);
    }
}

Test(variants, short_loops_get_pipelines_for_their_lengths) {
    setenv("CIL2SPV_SPECIALIZE_ALWAYS", "1", 1);
    const uint64_t lengths[] = {3, 0, 65, 3, 64, UINT32_MAX, 1};
    for (size_t index = 0; index < COUNT_OF(lengths); index++) {
        TestKernel *test = test_create_kernel(40);
        test_add_value(test, 4, lengths[index]);
        test_parse_kernel(test, WORD_PROLOGUE
                          "jump -> loop\n"
                          "loop: from entry, body\n %k = phi i32 i32:0, %next\n %state = phi i32 %x, %mixed\n"
                          "%stays = slt bool %k, argument.i32:3\n branch %stays -> body, done\n"
                          "body:\n %mixed = mul i32 %state, %x\n %next = add i32 %k, i32:1\n jump -> loop\n"
                          "done:\n store[4] %out, %state\n return");
        test_compare(test);
        cr_assert_eq(test->specialized_dispatches > 0, lengths[index] > 0 && lengths[index] <= 64);
        test_release_kernel(test);
    }
}

// The loop ends at its limit for some work items, and at every place within four steps for others.
Test(variants, a_loop_that_may_end_early_steps_ahead) {
    const int32_t limits[] = {INT32_MIN + 1, 3, 10, 21};
    for (size_t index = 0; index < COUNT_OF(limits); index++) {
        TestKernel *test = test_create_kernel(200);
        test_add_value(test, 4, (uint32_t)limits[index]);
        test_parse_kernel(test, WORD_PROLOGUE
                          "jump -> loop\n"
                          "loop: from entry, body\n %k = phi i32 i32:1, %next\n %state = phi i32 %x, %mixed\n"
                          "%counts = slt bool %k, argument.i32:3\n %lives = ult bool i32:400000000, %state\n"
                          "%stays = and bool %counts, %lives\n branch %stays -> body, done\n"
                          "body:\n %mixed = mul i32 %state, i32:1664525\n %next = add i32 %k, i32:1\n jump -> loop\n"
                          "done:\n %result = xor i32 %state, %k\n store[4] %out, %result\n return");
        IrFunction *copy = ir_copy_function(test->original, &test->arena);
        cr_assert(ir_step_ahead(copy));
        test_compare(test);
        test_release_kernel(test);
    }
}

Test(variants, the_counters_of_nested_loops_stop_at_their_limits) {
    ArrayKernel shape = plain_shape(2, READ_CLAMPED);
    shape.height = 19;
    TestKernel *test = compare(shape);
    cr_assert_gt(test->dispatches, 1, "the guards of a merged variant hold");
    test_release_kernel(test);
}

Test(variants, an_index_from_data_keeps_its_check) {
    ArrayKernel shape = plain_shape(1, READ_OWN);
    shape.reads[shape.read_count++] = READ_GATHERED;
    TestKernel *test = compare(shape);
    cr_assert_eq(merged_items(test, 0), 1);
    cr_assert(has_remark(test, IR_REMARK_CHECK_KEPT) && has_remark(test, IR_REMARK_NOT_MERGED));
    test_release_kernel(test);
}

Test(variants, there_are_none_without_optimising) {
    TestKernel *test = test_create_array_kernel(plain_shape(2, READ_PRODUCT));
    test->optimizes = false;
    test_compare(test);
    cr_assert_eq(test->spirv.interface->variant_count, 1);
    test_release_kernel(test);
}

// With this row length the product wraps to a valid index in row 2, and in row 1 it is out of bounds.
Test(variants, an_index_that_wraps_is_not_taken_for_proven) {
    TestKernel *test = test_create_array_kernel(plain_shape(2, READ_OWN));
    test->arguments[6] = 0x80000000;
    test_compare(test);
    cr_assert_eq(test->fault.outcome, IR_THREW);
    test_release_kernel(test);
}

// ---- Random kernels

static ArrayKernel random_shape(uint64_t *state) {
    ArrayKernel shape = {.rank = 1 + (test_random_below(state, 3) > 0), .height = 1, .field_size = 4, .field_count = 1};
    shape.width =
        test_random_below(state, 2) ? 4 * (3 + test_random_below(state, 6)) : 9 + test_random_below(state, 30);
    if (shape.rank == 2) shape.height = test_random_below(state, 2) ? 16 : 9 + test_random_below(state, 18);
    if (!test_random_below(state, 2)) shape.field_size = 1U << test_random_below(state, 4);
    if (!test_random_below(state, 3)) shape.field_count = 1 + test_random_below(state, 4);
    shape.read_count = 1 + test_random_below(state, 3);
    for (uint32_t index = 0; index < shape.read_count; index++) {
        shape.reads[index] = (ArrayRead)test_random_below(state, READ_COUNT);
        shape.margin |= shape.reads[index] == READ_NEIGHBOUR && test_random_below(state, 4);
    }
    shape.write = test_random_below(state, 2) ? WRITE_ALWAYS : (ArrayWrite)test_random_below(state, WRITE_COUNT);
    shape.steps = test_random_below(state, 4) ? (shape.height < shape.width ? shape.height : shape.width)
                                              : test_random_below(state, 7);
    shape.divisor = test_random_below(state, 12);
    const int32_t origins[] = {-8, 5, INT32_MAX - (int32_t)shape.width, INT32_MIN};
    if (!test_random_below(state, 5)) shape.origin = origins[test_random_below(state, COUNT_OF(origins))];
    if (!test_random_below(state, 6)) shape.missing[test_random_below(state, BUFFER_COUNT)] = 1;
    shape.seed = test_random(state);
    return shape;
}

// Buffer 1 may be the output itself if each work item reads only its own element of it.
static void place_buffers(TestKernel *test, const ArrayKernel *shape, uint64_t *state) {
    for (uint32_t buffer = 0; buffer < BUFFER_COUNT; buffer++) {
        if (!test_random_below(state, 6)) test->starts[buffer] = shape->field_size * test_random_below(state, 8);
    }
    bool reads_others = false;
    for (uint32_t index = 0; index < shape->read_count; index++) reads_others |= shape->reads[index] == READ_PRODUCT;
    uint32_t sharing = test_random_below(state, 4);
    if (sharing == 0) test->homes[1] = 0;
    if (sharing != 1 || reads_others) return;
    test->homes[1] = 2;
    test->starts[1] = test->starts[2];
}

Test(variants, random_array_kernels) {
    uint64_t merged = 0;
    uint64_t count = test_count_seeds(60);
    for (uint64_t seed = 0; seed < count; seed++) {
        uint64_t state = seed;
        ArrayKernel shape = random_shape(&state);
        TestKernel *test = test_create_array_kernel(shape);
        test->kernel.name = arena_format(&test->arena, "seed %llu", (unsigned long long)seed);
        place_buffers(test, &shape, &state);
        test_compare(test);
        merged += merged_items(test, 0) * merged_items(test, 1) > 1;
        test_release_kernel(test);
    }
    cr_assert_gt(merged, count / 4);
}
