// Loading modules, and fitting them to devices.
#include "tests/common/text.h"
#include "tests/runtime-vulkan/fixture.h"

#include <spirv-tools/libspirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

Test(modules, without_a_driver_there_are_no_devices_and_modules_still_load) {
    setenv("VK_DRIVER_FILES", "no-such-driver.json", 1);
    setenv("VK_ICD_FILENAMES", "no-such-driver.json", 1);
    Fixture *fixture = &(Fixture){0};
    EXPECT_OK(c2s_context_create(&fixture->context, ERROR));
    cr_assert(!c2s_context_device_count(fixture->context) && !c2s_context_device_info(fixture->context, 0));
    EXPECT_STATUS(C2S_ERROR_ARGUMENT, c2s_device_open(fixture->context, 0, NULL, &fixture->device, ERROR));
    c2s_context_release(fixture->context);
    c2s_module *module = fixture_kernel(fixture, "grid");
    cr_assert_eq(c2s_module_interface(module)->rank, 3);
    c2s_module_release(module);
}

Test(modules, damaged_ones_are_refused) {
    Fixture *fixture = &(Fixture){0};
    Kernel kernel;
    kernel_describe(&kernel, "add");
    size_t size = 0;
    char *bytes = kernel_build(&kernel, &size);
    c2s_module *module = NULL;
    const size_t sizes[] = {0, 4, size - 1, size - 4};
    for (size_t i = 0; i < COUNT(sizes); i++)
        EXPECT_STATUS(C2S_ERROR_MODULE, c2s_module_load(bytes, sizes[i], &module, ERROR));
    free(bytes);
    kernel.variants[0].entry_point = "mainly";
    bytes = kernel_build(&kernel, &size);
    EXPECT_STATUS(C2S_ERROR_MODULE, c2s_module_load(bytes, size, &module, ERROR));
    EXPECT_MESSAGE("no entry point mainly");
    cr_assert_null(module);
    free(bytes);
}

DEVICE_TEST(modules, a_missing_feature_or_limit_is_named) {
    Kernel kernel;
    kernel_describe(&kernel, "spin");
    kernel.interface.needs = &(c2s_need){"Pricing.cs", 41, C2S_FEATURE_FLOAT64};
    kernel.interface.need_count = 1;
    kernel.interface.shared_size = 20000;
    c2s_module *module = fixture_load(fixture, &kernel);
    c2s_device_info *info = &fixture->device->adapter.info;
    *info = (c2s_device_info){.name = "Tiny", .max_shared_size = 16384, .max_group_size = 32};
    EXPECT_STATUS(C2S_ERROR_UNSUPPORTED, fixture_launch(fixture, module, 1, (Inputs){0}));
    EXPECT_MESSAGE("kernel spin needs Float64 (double) at Pricing.cs:41, which Tiny lacks");
    info->features = 1 << C2S_FEATURE_FLOAT64;
    EXPECT_STATUS(C2S_ERROR_UNSUPPORTED, fixture_launch(fixture, module, 1, (Inputs){0}));
    EXPECT_MESSAGE("20000 bytes of shared memory");
    info->max_shared_size = 20000;
    EXPECT_STATUS(C2S_ERROR_UNSUPPORTED, fixture_launch(fixture, module, 1, (Inputs){0}));
    EXPECT_MESSAGE("group size of 1 x 1 x 64");
}

// Expects a valid module in which each mode stands twice, as a capability and as a mode, or not at all.
static void expect_modes(uint32_t flags, const Adapter *adapter, const bool expected[3]) {
    static const char *const names[] = {"SignedZeroInfNanPreserve", "RoundingModeRTE", "DenormPreserve"};
    Kernel kernel;
    kernel_describe(&kernel, "report");
    kernel.interface.flags = flags;
    c2s_module *module = fixture_load(&(Fixture){0}, &kernel);
    size_t word_count = 0;
    uint32_t *words = adapt_module(module, adapter, &word_count);
    spv_context tools = spvContextCreate(SPV_ENV_VULKAN_1_2);
    spv_text text = NULL;
    cr_assert_eq(spvValidateBinary(tools, words, word_count, NULL), SPV_SUCCESS);
    cr_assert_eq(spvBinaryToText(tools, words, word_count, 0, &text, NULL), SPV_SUCCESS);
    for (size_t mode = 0; mode < COUNT(names); mode++)
        cr_assert_eq(count_occurrences(text->str, names[mode]), expected[mode] ? 2 : 0, "%s", names[mode]);
    spvTextDestroy(text);
    spvContextDestroy(tools);
    free(words);
    c2s_module_release(module);
}

Test(modules, float_modes_suit_the_device) {
    Adapter adapter = {0};
    expect_modes(0, &adapter, (bool[]){false, false, false});
    adapter.properties12.shaderDenormPreserveFloat32 = adapter.properties12.shaderRoundingModeRTEFloat32 = VK_TRUE;
    expect_modes(0, &adapter, (bool[]){false, true, true});
    adapter.properties12.shaderSignedZeroInfNanPreserveFloat32 = VK_TRUE;
    expect_modes(0, &adapter, (bool[]){true, true, true});
    expect_modes(C2S_KERNEL_FAST_MATH, &adapter, (bool[]){true, true, false});
}

Test(modules, nvidia_keeps_subnormals_through_the_mode_that_it_offers) {
    Adapter adapter = {.properties12 = {.driverID = VK_DRIVER_ID_NVIDIA_PROPRIETARY,
                                        .denormBehaviorIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
                                        .shaderDenormPreserveFloat16 = VK_TRUE}};
    expect_modes(0, &adapter, (bool[]){false, false, true});
    expect_modes(C2S_KERNEL_FAST_MATH, &adapter, (bool[]){false, false, false});
}

Test(modules, a_lavapipe_of_unknown_version_counts_as_old) {
    const uint32_t telling = 1 << C2S_TRAIT_CUTS_LOOPS | 1 << C2S_TRAIT_FUSED_FMA32;
    VkPhysicalDeviceVulkan12Properties old = {.driverID = VK_DRIVER_ID_MESA_LLVMPIPE,
                                              .driverInfo = "Mesa 22.3.6 (LLVM 15.0.6)"};
    VkPhysicalDeviceVulkan12Properties new = {.driverID = VK_DRIVER_ID_MESA_LLVMPIPE, .driverInfo = "Mesa 26.2.3"};
    VkPhysicalDeviceVulkan12Properties unknown = {.driverID = VK_DRIVER_ID_MESA_LLVMPIPE, .driverInfo = "custom 99"};
    cr_assert_eq(quirks_find_traits(&old) & telling, 1 << C2S_TRAIT_CUTS_LOOPS);
    cr_assert_eq(quirks_find_traits(&new) & telling, 1 << C2S_TRAIT_FUSED_FMA32);
    cr_assert_eq(quirks_find_traits(&unknown), quirks_find_traits(&old));
    cr_assert_eq(quirks_find_traits(&(VkPhysicalDeviceVulkan12Properties){.driverID = VK_DRIVER_ID_MOLTENVK}), 0);
}

Test(modules, the_cache_gives_back_only_what_was_stored_under_the_key) {
    char root[] = TEST_BUILD_DIR "/cache-XXXXXX";
    cr_assert(mkdtemp(root));
    char directory[sizeof root + 16];
    char file[sizeof directory + 16];
    snprintf(directory, sizeof directory, "%s/new one", root);
    snprintf(file, sizeof file, "%s/pipeline-005", directory);
    size_t size = 0;
    cr_assert_null(cache_read(directory, 5, &size));
    cache_write(directory, 5, "pipeline", 9);
    char *bytes = cache_read(directory, 5, &size);
    cr_assert(bytes && size == 9 && !strcmp(bytes, "pipeline"));
    free(bytes);
    cr_assert_null(cache_read(directory, 5 + (UINT64_C(1) << 40), &size));

    cache_write(file, 5, "nowhere to go", 14);
    cr_assert_eq(truncate(file, 16), 0);
    cr_assert_null(cache_read(directory, 5, &size));
    cr_assert(!unlink(file) && !rmdir(directory) && !rmdir(root), "something else was left behind");
}

DEVICE_TEST(modules, pipelines_work_from_the_cache_and_go_with_their_modules) {
    for (int round = 0; round < 3; round++) {
        int result = -1;
        snprintf(fixture->device->cache_directory, SYSTEM_PATH_SIZE, "%s", TEST_BUILD_DIR "/tests/pipelines");
        EXPECT_OK(fixture_launch(fixture, fixture_kernel(fixture, "spin"), 1,
                                 (Inputs){.c = host_ints(&result, 1), .value = 2}));
        cr_assert_eq(result, 4);
        c2s_module_release(fixture->modules[--fixture->module_count]);
    }
    int kept = 0;
    for (int bucket = 0; bucket < PIPELINE_BUCKETS; bucket++)
        for (const Pipelines *pipelines = fixture->device->pipelines[bucket]; pipelines; pipelines = pipelines->next)
            kept++;
    cr_assert_eq(kept, 1);
}
