// Buffers, their transfers and their pool.
#include "tests/common/random.h"
#include "tests/runtime-vulkan/fixture.h"

DEVICE_TEST(buffers, reused_memory_is_zeroed) {
    const int counts[] = {0, 1, 1001, 300001};
    for (size_t round = 0; round < 2 * COUNT(counts); round++) {
        int count = counts[round / 2];
        c2s_span span = {.size = 4 * (uint64_t)count};
        EXPECT_OK(c2s_memory_create(fixture->device, span.size, 0, &span.memory, ERROR));
        cr_assert_eq(c2s_memory_address(span.memory) % 256, 0);
        cr_assert_null(c2s_memory_host(span.memory));
        const int *ints = fixture_read(fixture, span);
        EXPECT_INTS(ints, 0, count, 0);
        EXPECT_OK(c2s_memory_fill(span.memory, 0, span.size, &(int){-5}, 4, ERROR));
        c2s_memory_release(span.memory);
        EXPECT_OK(c2s_device_synchronize(fixture->device, ERROR));
    }
}

DEVICE_TEST(buffers, a_large_one_goes_up_and_comes_back) {
    enum { LENGTH = 11000003 };
    c2s_span span = fixture_buffer(fixture, LENGTH, 5, 3);
    const int *ints = fixture_read(fixture, (c2s_span){span.memory, NULL, 8, span.size - 8});
    EXPECT_INTS(ints, 0, LENGTH - 2, 11 + 3 * i);
}

DEVICE_TEST(buffers, random_uploads_copies_and_fills_match_the_host) {
    enum { SIZE = 50000 };
    unsigned char *model = (unsigned char *)fixture_array(fixture, SIZE / 4, 0, 0);
    const unsigned char *noise = (unsigned char *)fixture_array(fixture, SIZE / 4, 12345, 170003);
    c2s_span span = fixture_buffer(fixture, SIZE / 4, 0, 0);
    uint64_t seed = 1;
    for (int round = 0; round < 300; round++) {
        uint32_t pattern_size = 1 + test_random_below(&seed, 12);
        uint64_t size = test_random(&seed) % (round % 5 ? 20 : 2000) * pattern_size;
        uint64_t to = test_random(&seed) % (SIZE - size);
        uint64_t from = test_random(&seed) % (SIZE - size);
        if (round % 3 == 0) {
            memcpy(model + to, noise + from, size);
            EXPECT_OK(c2s_memory_upload(span.memory, to, noise + from, size, ERROR));
        } else if (round % 3 == 1) {
            memmove(model + to, model + from, size);
            EXPECT_OK(c2s_memory_copy(span.memory, to, span.memory, from, size, ERROR));
        } else {
            for (uint64_t i = 0; i < size; i++) model[to + i] = noise[i % pattern_size];
            EXPECT_OK(c2s_memory_fill(span.memory, to, size, noise, pattern_size, ERROR));
        }
    }
    cr_assert(!memcmp(fixture_read(fixture, span), model, SIZE));
}

DEVICE_TEST(buffers, a_download_in_two_steps_keeps_its_place) {
    c2s_span span = fixture_buffer(fixture, 3, 1, 1);
    c2s_download *kept = NULL;
    c2s_download *discarded = NULL;
    EXPECT_OK(c2s_download_begin(span.memory, 4, 8, &kept, ERROR));
    EXPECT_OK(c2s_download_begin(span.memory, 0, 12, &discarded, ERROR));
    EXPECT_OK(c2s_memory_fill(span.memory, 0, 12, &(int){9}, 4, ERROR));
    int seen[2];
    EXPECT_OK(c2s_download_finish(kept, seen, ERROR));
    EXPECT_OK(c2s_download_finish(discarded, NULL, ERROR));
    EXPECT_INTS(seen, 0, 2, i + 2);
}

DEVICE_TEST(buffers, one_may_be_released_while_a_launch_is_queued) {
    c2s_span result = fixture_buffer(fixture, 5001, 0, 0);
    c2s_span temporary = fixture_buffer(fixture, 5001, 0, 1);
    EXPECT_OK(
        fixture_launch(fixture, fixture_kernel(fixture, "add"), 5001, (Inputs){temporary, temporary, result, 0, 0}));
    c2s_memory_release(fixture->buffers[--fixture->buffer_count]);
    c2s_module_release(fixture->modules[--fixture->module_count]);
    EXPECT_OK(fixture_launch(fixture, fixture_kernel(fixture, "spin"), 5001,
                             (Inputs){.c = fixture_buffer(fixture, 5001, 7, 0)}));
    const int *ints = fixture_read(fixture, result);
    EXPECT_INTS(ints, 0, 5001, 2 * i);
}

DEVICE_TEST(buffers, a_shared_one_is_current_when_a_call_returns) {
    c2s_span span = {.size = 400};
    EXPECT_OK(c2s_memory_create(fixture->device, 400, C2S_MEMORY_SHARED, &span.memory, ERROR));
    int *ints = c2s_memory_host(span.memory);
    EXPECT_INTS(ints, 0, 100, 0);
    EXPECT_OK(c2s_memory_fill(span.memory, 0, 400, &(int){3}, 4, ERROR));
    for (int i = 0; i < 100; i++) ints[i] += i;
    EXPECT_OK(fixture_launch(fixture, fixture_kernel(fixture, "add"), 100, (Inputs){span, span, span, 1, 0}));
    EXPECT_INTS(ints, 0, 100, 2 * i + 7);
    c2s_memory_release(span.memory);
}

DEVICE_TEST(buffers, the_pool_gives_way_under_pressure) {
    fixture_reopen(fixture, 16 * MIB);
    c2s_counters counters = {0};
    c2s_memory *memory = NULL;
    for (uint64_t size = 3 * MIB; size < 16 * MIB; size += MIB) {
        EXPECT_OK(c2s_memory_create(fixture->device, size, 0, &memory, ERROR));
        c2s_memory_release(memory);
        cr_assert_leq(fixture_count(fixture, &counters).memory_held, 16 * MIB);
    }
    EXPECT_STATUS(C2S_ERROR_MEMORY, c2s_memory_create(fixture->device, 17 * MIB, 0, &memory, ERROR));
    EXPECT_MESSAGE("out of device memory");
    EXPECT_STATUS(C2S_ERROR_MEMORY, c2s_memory_create(fixture->device, UINT64_MAX, 0, &memory, ERROR));
    cr_assert_null(memory);
    cr_assert_eq(fixture_read(fixture, fixture_buffer(fixture, 1, 42, 0))[0], 42);
}

DEVICE_TEST(buffers, no_allocation_passes_the_limits_of_vulkan) {
    Adapter *adapter = &fixture->device->adapter;
    c2s_memory *memory = NULL;
    adapter->properties.limits.maxMemoryAllocationCount = 2;
    for (int i = 0; i < 2; i++)
        EXPECT_OK(c2s_memory_create(fixture->device, MIB, C2S_MEMORY_SHARED, &fixture->buffers[fixture->buffer_count++],
                                    ERROR));
    EXPECT_STATUS(C2S_ERROR_MEMORY, c2s_memory_create(fixture->device, 2 * MIB, C2S_MEMORY_SHARED, &memory, ERROR));
    c2s_memory_release(fixture->buffers[--fixture->buffer_count]);
    for (uint32_t heap = 0; heap < adapter->memory.memoryHeapCount; heap++)
        adapter->memory.memoryHeaps[heap].size = 3 * MIB;
    EXPECT_STATUS(C2S_ERROR_MEMORY, c2s_memory_create(fixture->device, 4 * MIB, C2S_MEMORY_SHARED, &memory, ERROR));
    EXPECT_OK(c2s_memory_create(fixture->device, 2 * MIB, C2S_MEMORY_SHARED, &memory, ERROR));
    c2s_memory_release(memory);
}

DEVICE_TEST(buffers, wrong_calls_are_refused) {
    c2s_memory *memory = fixture_buffer(fixture, 4, 0, 1).memory;
    int ints[5] = {0};
    EXPECT_STATUS(C2S_ERROR_ARGUMENT, c2s_memory_upload(memory, 0, ints, 20, ERROR));
    EXPECT_STATUS(C2S_ERROR_ARGUMENT, c2s_memory_upload(memory, 0, NULL, 4, ERROR));
    EXPECT_STATUS(C2S_ERROR_ARGUMENT, c2s_memory_download(memory, UINT64_MAX, ints, 4, ERROR));
    EXPECT_STATUS(C2S_ERROR_ARGUMENT, c2s_memory_download(NULL, 0, ints, 4, ERROR));
    EXPECT_STATUS(C2S_ERROR_ARGUMENT, c2s_memory_fill(memory, 0, 16, ints, 3, ERROR));
    cr_assert_eq(c2s_memory_copy(memory, 8, memory, 0, 12, NULL), C2S_ERROR_ARGUMENT);
    fixture_reopen(fixture, 0);
    EXPECT_STATUS(C2S_ERROR_ARGUMENT, c2s_memory_copy(fixture_buffer(fixture, 4, 0, 0).memory, 0, memory, 0, 4, ERROR));
    EXPECT_STATUS(C2S_ERROR_ARGUMENT,
                  fixture_launch(fixture, fixture_kernel(fixture, "spin"), 4, (Inputs){.c = {memory, NULL, 0, 16}}));
    EXPECT_MESSAGE("another device");
}
