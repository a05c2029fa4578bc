// What barriers, fences and shared memory cost: each test counts instructions in the module.
#include "tests/backend-spirv/harness.h"
#include "tests/common/text.h"

// In a group of 64, %own is the work item's word of %tile, and %first is the tile's first word.
#define TILE_PROLOGUE(bytes)                                                                                           \
    WORD_PROLOGUE "%tile = shared[1] ptr i64:" #bytes "\n %local = zext i64 place.i32:16128\n"                         \
                  "%step = mul i64 %local, i64:4\n %own = offset ptr %tile, %step\n"
#define READ_TILE "%first = load[4] i32 %tile\n store[4] %out, %first\n return"
#define INTERLOCKED "fence[4]\n %old = atomic[3] i32 argument.ptr:2, %x\n fence[2]\n"

static unsigned count_in_module(const char *body, const char *text) {
    TestKernel *test = test_create_kernel(64);
    test->kernel.group_size[0] = 64;
    test->kernel.flags |= C2S_KERNEL_WHOLE_GROUPS;
    test_parse_kernel(test, body);
    test_compile(test);
    unsigned count = count_occurrences(spirv_disassemble(&test->arena, &test->spirv), text);
    test_release_kernel(test);
    return count;
}

Test(groups, only_an_array_that_is_not_filled_first_is_cleared) {
    const char *barrier = "OpControlBarrier";
    cr_assert_eq(count_in_module(TILE_PROLOGUE(256) "store[4] %own, %x\n barrier\n" READ_TILE, barrier), 1);
    cr_assert_eq(count_in_module(TILE_PROLOGUE(260) "store[4] %own, %x\n barrier\n" READ_TILE, barrier), 2);
    cr_assert_eq(count_in_module(TILE_PROLOGUE(256) "barrier\n store[4] %own, %x\n" READ_TILE, barrier), 2);
}

Test(groups, only_a_barrier_after_a_check_looks_for_a_fault) {
    const char *body = TILE_PROLOGUE(256) "barrier\n %fine = ne bool %x, i32:7\n check[0] %fine\n store[4] %own, %x\n"
                                          "barrier\n barrier\n" READ_TILE;
    cr_assert_eq(count_in_module(body, "OpAtomicOr"), 1);
}

Test(groups, a_barrier_orders_buffers_only_after_a_store_to_one) {
    const char *model = "PhysicalStorageBuffer64 Vulkan";
    cr_assert_eq(count_in_module(TILE_PROLOGUE(256) "store[4] %own, %x\n barrier\n" READ_TILE, model), 0);
    cr_assert_eq(count_in_module(TILE_PROLOGUE(256) "store[4] %out, %x\n barrier\n" READ_TILE, model), 1);
}

Test(groups, fences_stay_only_where_they_can_be_observed) {
    const char *fence = "OpMemoryBarrier";
    cr_assert_eq(count_in_module(WORD_PROLOGUE "store[4] %out, %x\n" INTERLOCKED "return", fence), 0);
    cr_assert_eq(count_in_module(WORD_PROLOGUE INTERLOCKED "store[4] %out, %old\n return", fence), 0);
    cr_assert_eq(
        count_in_module(WORD_PROLOGUE "store[4] %in, i32:1\n" INTERLOCKED "store[4] %out, %old\n return", fence), 2);
}
