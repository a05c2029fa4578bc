#include "tests/runtime-vulkan/fixture.h"

#include <stdio.h>
#include <stdlib.h>

void __lsan_do_leak_check(void);

// The validation layer and lavapipe's compiler leak by themselves. The layer reports any Vulkan object that we leak.
const char *__lsan_default_suppressions(void) { return "leak:libVkLayer_khronos_validation\nleak:libLLVM"; }
const char *__lsan_default_options(void) { return "print_suppressions=0"; }

void fixture_expect(const Fixture *fixture, c2s_status expected, c2s_status status, const char *file, int line) {
    if (status != expected)
        cr_assert_fail("%s:%d: status %d, not %d: %s", file, line, status, expected,
                       status ? fixture->error.message : "");
    if (status != C2S_OK) cr_assert(fixture->error.status == status && *fixture->error.message, "%s:%d", file, line);
}

static VKAPI_ATTR VkBool32 note_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                        VkDebugUtilsMessageTypeFlagsEXT type,
                                        const VkDebugUtilsMessengerCallbackDataEXT *data, void *context) {
    (void)severity, (void)type;
    fprintf(stderr, "%s\n", data->pMessage);
    ((Fixture *)context)->messages++;
    return VK_FALSE;
}

#define FIND(fixture, name) ((PFN_##name)vkGetInstanceProcAddr((fixture)->context->instance, #name))

static void require_validation(Fixture *fixture) {
    VkLayerProperties layers[16];
    uint32_t count = COUNT(layers);
    FIND(fixture, vkEnumerateDeviceLayerProperties)(fixture->context->adapters[0].handle, &count, layers);
    while (count && strcmp(layers[count - 1].layerName, "VK_LAYER_KHRONOS_validation") != 0) count--;
    cr_assert(count, "the Vulkan validation layer is not installed");
    VkDebugUtilsMessengerCreateInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity =
            VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
        .pfnUserCallback = note_message,
        .pUserData = fixture,
    };
    cr_assert_eq(
        FIND(fixture, vkCreateDebugUtilsMessengerEXT)(fixture->context->instance, &info, NULL, &fixture->messenger),
        VK_SUCCESS);
}

void fixture_shape_device(const Fixture *fixture, c2s_device *device) {
    device->filling_items = 1 << 14;
    device->ferrying_time_per_byte = 0;
    if (fixture->is_staged) device->adapter.is_unified = false;
}

void fixture_reopen(Fixture *fixture, uint64_t memory_limit) {
    c2s_device_release(fixture->device);
    EXPECT_OK(c2s_device_open(fixture->context, 0, &(c2s_device_options){memory_limit, ""}, &fixture->device, ERROR));
    fixture_shape_device(fixture, fixture->device);
}

// The device goes first, to show that the order does not matter.
static void release_all(Fixture *fixture) {
    c2s_device_release(fixture->device);
    fixture->device = NULL;
    while (fixture->module_count) c2s_module_release(fixture->modules[--fixture->module_count]);
    while (fixture->buffer_count) c2s_memory_release(fixture->buffers[--fixture->buffer_count]);
    while (fixture->array_count) free(fixture->arrays[--fixture->array_count]);
}

void fixture_run(void (*body)(Fixture *)) {
    setenv("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation", 1);
    setenv("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT", 1);
    Fixture *fixture = &(Fixture){0};
    EXPECT_OK(c2s_context_create(&fixture->context, ERROR));
    cr_assert(c2s_context_device_count(fixture->context), "there is no Vulkan device");
    require_validation(fixture);
    for (int round = 0; round <= fixture->context->adapters[0].is_unified; round++) {
        fixture->is_staged = round;
        fixture_reopen(fixture, 0);
        body(fixture);
        release_all(fixture);
    }
    cr_assert_eq(fixture->context->references, 1, "a device is still open");
    __lsan_do_leak_check(); // before the driver is unloaded, which makes its globals look leaked
    FIND(fixture, vkDestroyDebugUtilsMessengerEXT)(fixture->context->instance, fixture->messenger, NULL);
    c2s_context_release(fixture->context);
    cr_assert_eq(fixture->messages, 0, "the validation layer objected");
}

c2s_module *fixture_load_bytes(Fixture *fixture, void *bytes, size_t size) {
    cr_assert_lt(fixture->module_count, COUNT(fixture->modules));
    c2s_module **module = &fixture->modules[fixture->module_count++];
    EXPECT_OK(c2s_module_load(bytes, size, module, ERROR));
    free(bytes);
    return *module;
}

c2s_module *fixture_load(Fixture *fixture, const Kernel *kernel) {
    size_t size = 0;
    void *bytes = kernel_build(kernel, &size);
    return fixture_load_bytes(fixture, bytes, size);
}

c2s_module *fixture_kernel(Fixture *fixture, const char *name) {
    Kernel kernel;
    kernel_describe(&kernel, name);
    return fixture_load(fixture, &kernel);
}

int *fixture_array(Fixture *fixture, int count, int first, int step) {
    int *ints = malloc(4 * (size_t)count);
    cr_assert(ints && fixture->array_count < COUNT(fixture->arrays));
    for (int i = 0; i < count; i++) ints[i] = first + step * i;
    fixture->arrays[fixture->array_count++] = ints;
    return ints;
}

c2s_span fixture_buffer(Fixture *fixture, int count, int first, int step) {
    c2s_span span = {.size = 4 * (uint64_t)count};
    EXPECT_OK(c2s_memory_create(fixture->device, span.size, C2S_MEMORY_OVERWRITTEN, &span.memory, ERROR));
    fixture->buffers[fixture->buffer_count++] = span.memory;
    EXPECT_OK(c2s_memory_upload(span.memory, 0, fixture_array(fixture, count, first, step), span.size, ERROR));
    free(fixture->arrays[--fixture->array_count]);
    return span;
}

int *fixture_read(Fixture *fixture, c2s_span buffer) {
    int *ints = fixture_array(fixture, (int)(buffer.size / 4), -1, 0);
    EXPECT_OK(c2s_memory_download(buffer.memory, buffer.offset, ints, buffer.size, ERROR));
    return ints;
}

c2s_counters fixture_count(Fixture *fixture, c2s_counters *last) {
    union {
        c2s_counters counters;
        uint64_t numbers[sizeof(c2s_counters) / sizeof(uint64_t)];
    } old = {*last}, gained;
    c2s_device_counters(fixture->device, last);
    gained.counters = *last;
    for (size_t i = 0; i < COUNT(old.numbers); i++) gained.numbers[i] -= old.numbers[i];
    gained.counters.memory_held = last->memory_held;
    return gained.counters;
}

c2s_status fixture_launch(Fixture *fixture, c2s_module *module, int count, Inputs inputs) {
    return kernel_launch(fixture->device, (c2s_launch){.module = module, .extent = {(uint64_t)count}}, inputs, ERROR);
}
