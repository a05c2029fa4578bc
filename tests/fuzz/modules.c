// The target for modules: loads one with a renewed checksum, and does all with it that needs no device.
#include "runtime-vulkan/module.h"
#include "support/arena.h"
#include "support/interface.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

enum { SPAN_SIZE = 4096, LARGEST_BLOCK = 1 << 16 };

static void print_interface(const c2s_interface *interface) {
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    test_require(file, "out of memory");
    interface_write_json(interface, file);
    test_require(!fclose(file) && strlen(text) == size, "the JSON holds a zero byte");
    free(text);
}

// The adapter has each feature and trait, or none.
static void adapt(const c2s_module *module, bool has_all) {
    Adapter adapter = {.info = {.max_group_size = 128, .max_shared_size = 16384},
                       .properties.limits.maxComputeWorkGroupSize = {128, 128, 64}};
    if (has_all) {
        adapter.info.features = adapter.info.traits = UINT32_MAX;
        adapter.properties11.subgroupSupportedOperations = UINT32_MAX;
        adapter.features.shaderFloat64 = adapter.features12.vulkanMemoryModelDeviceScope = VK_TRUE;
        adapter.properties12.shaderDenormPreserveFloat32 = VK_TRUE;
        adapter.properties12.shaderSignedZeroInfNanPreserveFloat32 = VK_TRUE;
    }
    c2s_error error;
    if (adapt_check(module, &adapter, &error) == C2S_OK) free(adapt_module(module, &adapter, &(size_t){0}));
}

// This evaluates the expressions, and works out which bytes each half of the launch touches.
static void try_to_split(Arena *arena, c2s_module *module) {
    const c2s_interface *interface = c2s_module_interface(module);
    if (interface->block_size > LARGEST_BLOCK) return;
    uint32_t *block = ARENA_ARRAY(arena, uint32_t, interface->block_size / 4);
    for (uint32_t i = 0; i < interface->block_size / 4; i++) block[i] = 256;
    c2s_span *spans = ARENA_ARRAY(arena, c2s_span, interface->buffer_count);
    for (uint32_t i = 0; i < interface->buffer_count; i++)
        spans[i] = (c2s_span){.host = arena_allocate(arena, SPAN_SIZE, 1), .size = SPAN_SIZE};
    c2s_launch launch = {.module = module,
                         .extent = {256, 16, 16},
                         .arguments = block,
                         .spans = spans,
                         .span_count = interface->buffer_count};
    (void)c2s_launch_can_split(&launch, launch.extent[interface->rank - 1] / 2);
}

void fuzz_module(const uint8_t *bytes, size_t size) {
    Arena arena = {0};
    uint32_t *words = arena_copy(&arena, bytes, size);
    interface_renew_seal(words, size / sizeof *words);
    c2s_module *module = NULL;
    c2s_error error;
    if (c2s_module_load(words, size, &module, &error) == C2S_OK) {
        print_interface(c2s_module_interface(module));
        adapt(module, true);
        adapt(module, false);
        try_to_split(&arena, module);
        c2s_module_release(module);
    } else {
        test_require(error.status == C2S_ERROR_MODULE && *error.message, "a module is refused without a reason");
    }
    arena_free(&arena);
}
