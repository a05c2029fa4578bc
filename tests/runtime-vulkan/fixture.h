// A device under the validation layer, where any message fails the test, and helpers for buffers of ints.
#pragma once

#include "runtime-vulkan/device.h"
#include "tests/runtime-vulkan/kernels.h"

#include <criterion/criterion.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

typedef struct Fixture {
    c2s_context *context;
    c2s_device *device;
    bool is_staged;
    VkDebugUtilsMessengerEXT messenger;
    atomic_uint messages;
    c2s_error error;
    // These are released when the test ends.
    c2s_module *modules[16];
    c2s_memory *buffers[64];
    void *arrays[16];
    uint32_t module_count, buffer_count, array_count;
} Fixture;

// Runs the body on the device as it is, and then as if its memory were out of the host's reach.
void fixture_run(void (*body)(Fixture *));
// Makes a newly opened device small, and staged if the fixture is.
void fixture_shape_device(const Fixture *fixture, c2s_device *device);
// Replaces the device.
void fixture_reopen(Fixture *fixture, uint64_t memory_limit);

#define DEVICE_TEST(suite, name)                                                                                       \
    static void suite##_##name##_body(Fixture *fixture);                                                               \
    Test(suite, name) { fixture_run(suite##_##name##_body); }                                                          \
    static void suite##_##name##_body(Fixture *fixture)

// The call passes ERROR as its c2s_error.
#define ERROR (&fixture->error)
#define EXPECT_STATUS(expected, call) fixture_expect(fixture, (expected), (call), __FILE__, __LINE__)
#define EXPECT_OK(call) EXPECT_STATUS(C2S_OK, call)
#define EXPECT_MESSAGE(text) cr_assert(strstr(fixture->error.message, text), "%s", fixture->error.message)
void fixture_expect(const Fixture *fixture, c2s_status expected, c2s_status status, const char *file, int line);

// Checks that `ints[i]` is `expected`, an expression in `i`, for each `i` from `start` up to `end`.
#define EXPECT_INTS(ints, start, end, expected)                                                                        \
    for (int i = (start); i < (end); i++)                                                                              \
        if ((ints)[i] != (expected)) cr_assert_fail("element %d is %d, not %d", i, (ints)[i], (expected))

// Frees the bytes.
c2s_module *fixture_load_bytes(Fixture *fixture, void *bytes, size_t size);
c2s_module *fixture_load(Fixture *fixture, const Kernel *kernel);
c2s_module *fixture_kernel(Fixture *fixture, const char *name);
// Element i is `first + step * i`.
int *fixture_array(Fixture *fixture, int count, int first, int step);
c2s_span fixture_buffer(Fixture *fixture, int count, int first, int step);
int *fixture_read(Fixture *fixture, c2s_span buffer);
// What the counters have gained since the last call with `last`.
c2s_counters fixture_count(Fixture *fixture, c2s_counters *last);

// Launches `count` work items from index 0.
c2s_status fixture_launch(Fixture *fixture, c2s_module *module, int count, Inputs inputs);
