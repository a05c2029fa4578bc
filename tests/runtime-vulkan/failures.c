// Makes each allocation and each Vulkan call of a device fail in turn. Every run must end in a status, with right
// results if that is C2S_OK, and leave nothing behind.
#include "tests/runtime-vulkan/fixture.h"

#include <stdlib.h>

// The calls that this thread may still make before one fails; none fails while it is negative.
static _Thread_local int calls_left = -1;
static _Thread_local VkResult injected;
static DeviceFunctions real;

static bool fails(void) { return calls_left >= 0 && calls_left-- == 0; }

#define WRAP_ALLOCATOR(name, parameters, arguments)                                                                    \
    void *__real_##name parameters;                                                                                    \
    void *__wrap_##name parameters { return fails() ? NULL : __real_##name arguments; }

WRAP_ALLOCATOR(malloc, (size_t size), (size))
WRAP_ALLOCATOR(calloc, (size_t count, size_t size), (count, size))
WRAP_ALLOCATOR(realloc, (void *old, size_t size), (old, size))

// clang-format off
#define CREATION(X, name, Info, Handle) \
    X(name, (VkDevice device, const Info *info, const VkAllocationCallbacks *callbacks, Handle *handle), \
      (device, info, callbacks, handle))
#define FALLIBLE(X) \
    CREATION(X, CreateBuffer, VkBufferCreateInfo, VkBuffer) \
    CREATION(X, AllocateMemory, VkMemoryAllocateInfo, VkDeviceMemory) \
    CREATION(X, CreateShaderModule, VkShaderModuleCreateInfo, VkShaderModule) \
    CREATION(X, CreateQueryPool, VkQueryPoolCreateInfo, VkQueryPool) \
    CREATION(X, CreateCommandPool, VkCommandPoolCreateInfo, VkCommandPool) \
    X(BindBufferMemory, (VkDevice device, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset), \
      (device, buffer, memory, offset)) \
    X(MapMemory, (VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size, VkFlags flags, \
                  void **host), (device, memory, offset, size, flags, host)) \
    X(CreateComputePipelines, (VkDevice device, VkPipelineCache cache, uint32_t count, \
                               const VkComputePipelineCreateInfo *info, const VkAllocationCallbacks *callbacks, \
                               VkPipeline *handle), (device, cache, count, info, callbacks, handle)) \
    X(AllocateCommandBuffers, (VkDevice device, const VkCommandBufferAllocateInfo *info, VkCommandBuffer *buffer), \
      (device, info, buffer)) \
    X(BeginCommandBuffer, (VkCommandBuffer buffer, const VkCommandBufferBeginInfo *info), (buffer, info)) \
    X(EndCommandBuffer, (VkCommandBuffer buffer), (buffer)) \
    X(QueueSubmit, (VkQueue queue, uint32_t count, const VkSubmitInfo *info, VkFence fence), \
      (queue, count, info, fence)) \
    X(WaitSemaphores, (VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout), (device, info, timeout))
// clang-format on

#define DEFINE_FAILING(name, parameters, arguments)                                                                    \
    static VKAPI_ATTR VkResult failing_##name parameters { return fails() ? injected : real.name arguments; }
FALLIBLE(DEFINE_FAILING)

static void intercept(c2s_device *device) {
    real = device->vk;
#define INSTALL_FAILING(name, parameters, arguments) device->vk.name = failing_##name;
    FALLIBLE(INSTALL_FAILING)
}

enum { LENGTH = 5000 };

typedef struct Session {
    const void *bytes;
    size_t size;
    int *places, *results;
    c2s_module *module;
    c2s_memory *memory;
} Session;

static c2s_status run_session(Fixture *fixture, Session *session) {
    c2s_download *download = NULL;
    TRY(c2s_module_load(session->bytes, session->size, &session->module, ERROR));
    TRY(c2s_memory_create(fixture->device, 4 * LENGTH, 0, &session->memory, ERROR));
    c2s_span buffer = {session->memory, NULL, 0, 4 * LENGTH};
    c2s_device_set_profiling(fixture->device, 1);
    TRY(c2s_memory_upload(buffer.memory, 0, session->places, buffer.size, ERROR));
    TRY(fixture_launch(fixture, session->module, LENGTH,
                       (Inputs){.a = buffer, .c = host_ints(session->results, 2 * LENGTH), .value = 5}));
    TRY(c2s_download_begin(buffer.memory, 0, buffer.size, &download, ERROR));
    return c2s_download_finish(download, session->places, ERROR);
}

DEVICE_TEST(failures, each_call_fails_in_turn) {
    Kernel kernel;
    kernel_describe(&kernel, "scatter");
    Session prepared = {.places = fixture_array(fixture, LENGTH, 0, 2),
                        .results = fixture_array(fixture, 2 * LENGTH, 0, 0)};
    void *bytes = kernel_build(&kernel, &prepared.size);
    prepared.bytes = bytes;
    int failures = 0;
    for (int turn = 0, unspent = -1; unspent < 0; turn++) {
        Session session = prepared;
        memset(session.results, 0, 8 * LENGTH);
        fixture_reopen(fixture, 0);
        intercept(fixture->device);
        injected = VK_ERROR_OUT_OF_DEVICE_MEMORY;
        calls_left = turn;
        c2s_status status = run_session(fixture, &session);
        unspent = calls_left;
        calls_left = -1;
        failures += status != C2S_OK;
        if (status != C2S_OK) EXPECT_STATUS(status == C2S_ERROR_DEVICE_LOST ? status : C2S_ERROR_MEMORY, status);
        EXPECT_INTS(session.results, 0, 2 * LENGTH, i % 2 || (status != C2S_OK && !session.results[i]) ? 0 : 5);
        EXPECT_INTS(session.places, 0, LENGTH, 2 * i);
        c2s_memory_release(session.memory);
        c2s_module_release(session.module);
    }
    cr_assert_gt(failures, 15);
    free(bytes);
}

DEVICE_TEST(failures, a_lost_device_stays_lost_and_can_be_opened_again) {
    c2s_module *spin = fixture_kernel(fixture, "spin");
    int *ints = fixture_array(fixture, 100, -1, 0);
    c2s_span buffer = fixture_buffer(fixture, 100, 0, 0);
    EXPECT_OK(fixture_launch(fixture, spin, 100, (Inputs){.c = buffer}));
    EXPECT_OK(c2s_device_synchronize(fixture->device, ERROR));
    lock_take(&fixture->device->lock);
    real = fixture->device->vk;
    fixture->device->vk.QueueSubmit = failing_QueueSubmit;
    lock_drop(&fixture->device->lock);
    EXPECT_OK(fixture_launch(fixture, spin, 100, (Inputs){.c = host_ints(fixture_array(fixture, 100, 0, 0), 100)}));

    injected = VK_ERROR_DEVICE_LOST;
    calls_left = 0;
    EXPECT_STATUS(C2S_ERROR_DEVICE_LOST, fixture_launch(fixture, spin, 100, (Inputs){.c = host_ints(ints, 100)}));
    EXPECT_MESSAGE("the device was lost");
    EXPECT_STATUS(C2S_ERROR_DEVICE_LOST, c2s_device_synchronize(fixture->device, ERROR));
    EXPECT_STATUS(C2S_ERROR_DEVICE_LOST, c2s_memory_download(buffer.memory, 0, ints, 400, ERROR));
    EXPECT_STATUS(C2S_ERROR_DEVICE_LOST, c2s_memory_upload(buffer.memory, 0, ints, 400, ERROR));
    EXPECT_INTS(ints, 0, 100, -1);
    fixture_reopen(fixture, 0);
    EXPECT_OK(fixture_launch(fixture, spin, 100, (Inputs){.c = host_ints(ints, 100)}));
    EXPECT_INTS(ints, 0, 100, i);
}

static VKAPI_ATTR VkResult never_advance(VkDevice device, VkSemaphore semaphore, uint64_t *value) {
    (void)device, (void)semaphore;
    *value = 0;
    return VK_SUCCESS;
}

// Lets the work finish, as it has on a device that is really lost, but does not say so.
static VKAPI_ATTR VkResult always_time_out(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout) {
    (void)timeout;
    return real.WaitSemaphores(device, info, UINT64_MAX) == VK_SUCCESS ? VK_TIMEOUT : VK_ERROR_UNKNOWN;
}

DEVICE_TEST(failures, a_loss_is_found_even_if_no_wait_reports_it) {
    intercept(fixture->device);
    fixture->device->vk.GetSemaphoreCounterValue = never_advance;
    fixture->device->vk.WaitSemaphores = always_time_out;
    EXPECT_OK(
        fixture_launch(fixture, fixture_kernel(fixture, "spin"), 1, (Inputs){.c = fixture_buffer(fixture, 1, 0, 0)}));
    uint64_t mark = c2s_device_mark(fixture->device);
    injected = VK_ERROR_DEVICE_LOST;
    calls_left = 2;
    EXPECT_STATUS(C2S_ERROR_DEVICE_LOST, c2s_device_wait(fixture->device, mark, ERROR));
}

DEVICE_TEST(failures, a_warm_launch_allocates_nothing) {
    c2s_module *add = fixture_kernel(fixture, "add");
    c2s_span buffer = fixture_buffer(fixture, 100, 0, 0);
    c2s_span host = host_ints(fixture_array(fixture, 100, 0, 0), 100);
    for (int round = 0; round < 3; round++) {
        calls_left = 1000;
        EXPECT_OK(fixture_launch(fixture, add, 100, (Inputs){buffer, buffer, buffer, 0, 0}));
        EXPECT_OK(c2s_device_synchronize(fixture->device, ERROR));
        EXPECT_OK(fixture_launch(fixture, add, 100, (Inputs){buffer, host, host, 0, 0}));
    }
    int allocations = 1000 - calls_left;
    calls_left = -1;
    cr_assert_eq(allocations, 0);
}
