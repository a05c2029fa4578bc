// Builds a module's pipelines for a device, one variant at a time, while other threads go on launching.
#include "runtime-vulkan/groups.h"
#include "runtime-vulkan/transfer.h"
#include "support/interface.h"

#include <stdlib.h>
#include <string.h>

// ---- Building, without the device's lock

static uint64_t find_cache_key(const Adapter *adapter, const c2s_module *module, const Specialization *special) {
    const VkPhysicalDeviceProperties *properties = &adapter->properties;
    uint32_t numbers[] = {properties->vendorID, properties->deviceID, properties->driverVersion, adapter->info.traits};
    uint64_t key = interface_checksum(0, module->words, 4 * module->word_count);
    key = interface_checksum(key, properties->pipelineCacheUUID, VK_UUID_SIZE);
    key = interface_checksum(key, special, sizeof *special);
    return interface_checksum(key, numbers, sizeof numbers);
}

static VkPipelineCache open_cache(c2s_device *device, uint64_t key, bool *was_stored) {
    VkPipelineCacheCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    void *bytes = cache_read(device->cache_directory, key, &info.initialDataSize);
    info.pInitialData = bytes;
    *was_stored = bytes != NULL;
    VkPipelineCache cache = VK_NULL_HANDLE;
    VkResult result = device->vk.CreatePipelineCache(device->handle, &info, NULL, &cache);
    free(bytes);
    return result == VK_SUCCESS ? cache : VK_NULL_HANDLE;
}

static void store_cache(c2s_device *device, uint64_t key, VkPipelineCache cache) {
    size_t size = 0;
    if (device->vk.GetPipelineCacheData(device->handle, cache, &size, NULL) != VK_SUCCESS ||
        size <= sizeof(VkPipelineCacheHeaderVersionOne))
        return;
    void *bytes = malloc(size);
    if (bytes && device->vk.GetPipelineCacheData(device->handle, cache, &size, bytes) == VK_SUCCESS)
        cache_write(device->cache_directory, key, bytes, size);
    free(bytes);
}

// For GPU profilers and debuggers.
static void name_object(c2s_device *device, VkObjectType type, uint64_t handle, const char *name) {
    VkDebugUtilsObjectNameInfoEXT info = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                          .objectType = type,
                                          .objectHandle = handle,
                                          .pObjectName = name};
    if (device->context->vk.SetDebugUtilsObjectNameEXT)
        device->context->vk.SetDebugUtilsObjectNameEXT(device->handle, &info);
}

static VkResult create_shader(c2s_device *device, const c2s_module *module, VkShaderModule *shader) {
    size_t word_count = 0;
    uint32_t *words = adapt_module(module, &device->adapter, &word_count);
    if (!words) return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = 4 * word_count, .pCode = words};
    VkResult result = device->vk.CreateShaderModule(device->handle, &info, NULL, shader);
    free(words);
    return result;
}

typedef struct Constants {
    uint32_t values[C2S_TRAIT_COUNT + 1 + C2S_MOST_LOOP_LENGTHS];
    VkSpecializationMapEntry entries[C2S_TRAIT_COUNT + 1 + C2S_MOST_LOOP_LENGTHS];
    uint32_t count;
} Constants;

static void add_constant(Constants *constants, uint32_t id, uint32_t value) {
    constants->entries[constants->count] =
        (VkSpecializationMapEntry){id, constants->count * (uint32_t)sizeof value, sizeof value};
    constants->values[constants->count++] = value;
}

static Constants list_constants(const Adapter *adapter, const c2s_module *module, const Specialization *special) {
    Constants constants = {0};
    for (uint32_t trait = 0; trait < C2S_TRAIT_COUNT; trait++)
        add_constant(&constants, trait, adapter->info.traits >> trait & 1);
    add_constant(&constants, C2S_SUBGROUP_SIZE_ID, adapter->info.subgroup_size);
    for (uint32_t i = 0; i < module->loop_length_count; i++)
        add_constant(&constants, C2S_LOOP_LENGTH_ID + module->loop_lengths[i], special->lengths[i]);
    return constants;
}

static VkResult create_pipeline(c2s_device *device, const c2s_module *module, const Specialization *special,
                                VkPipeline *pipeline) {
    uint32_t variant = special->variant;
    Constants constants = list_constants(&device->adapter, module, special);
    VkSpecializationInfo specialization = {constants.count, constants.entries, sizeof constants.values,
                                           constants.values};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage.stage = VK_SHADER_STAGE_COMPUTE_BIT,
        .stage.pName = module->interface->variants[variant].entry_point,
        .stage.pSpecializationInfo = &specialization,
        .layout = device->layout,
    };
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfoEXT subgroups;
    groups_fix_subgroups(&device->adapter, module->interface, variant, &subgroups, &info.stage);
    VkResult result = create_shader(device, module, &info.stage.module);
    if (result != VK_SUCCESS) return result;
    name_object(device, VK_OBJECT_TYPE_SHADER_MODULE, (uint64_t)info.stage.module, module->interface->name);

    uint64_t key = find_cache_key(&device->adapter, module, special);
    bool was_stored = false;
    VkPipelineCache cache = *device->cache_directory ? open_cache(device, key, &was_stored) : VK_NULL_HANDLE;
    result = device->vk.CreateComputePipelines(device->handle, cache, 1, &info, NULL, pipeline);
    if (result == VK_SUCCESS)
        name_object(device, VK_OBJECT_TYPE_PIPELINE, (uint64_t)*pipeline, module->interface->name);
    if (result == VK_SUCCESS && cache && !was_stored) store_cache(device, key, cache);
    device->vk.DestroyPipelineCache(device->handle, cache, NULL);
    device->vk.DestroyShaderModule(device->handle, info.stage.module, NULL);
    return result;
}

// ---- Keeping

VkResult pipelines_create(c2s_device *device, Pipelines *pipelines, const Specialization *key, VkPipeline *pipeline) {
    lock_drop(&device->lock);
    lock_take(&device->build_lock);
    uint64_t start = system_now();
    VkPipeline built = *pipeline;
    VkResult result = built ? VK_SUCCESS : create_pipeline(device, pipelines->module, key, &built);
    double time = (double)(system_now() - start);
    lock_take(&device->lock);
    if (result == VK_SUCCESS) *pipeline = built;
    if (time > pipelines->build_time) pipelines->build_time = time;
    device->counters.setup_nanoseconds += (uint64_t)time;
    lock_drop(&device->build_lock);
    return result;
}

c2s_status pipelines_build(c2s_device *device, Pipelines *pipelines, uint32_t variant, c2s_error *error) {
    if (pipelines->variants[variant]) return C2S_OK;
    VkResult result =
        pipelines_create(device, pipelines, &(Specialization){.variant = variant}, &pipelines->variants[variant]);
    if (result == VK_SUCCESS) return C2S_OK;
    char action[256];
    (void)snprintf(action, sizeof action, "build kernel %.200s", pipelines->module->interface->name);
    return error_from_vulkan(error, result, action);
}

static void destroy_pipelines(c2s_device *device, Pipelines *pipelines) {
    for (uint32_t i = 0; i < pipelines->module->interface->variant_count; i++)
        device->vk.DestroyPipeline(device->handle, pipelines->variants[i], NULL);
    for (uint32_t i = 0; i < MOST_SPECIALIZED; i++)
        device->vk.DestroyPipeline(device->handle, pipelines->specialized[i].pipeline, NULL);
    queue_release(device, pipelines->constants);
    module_drop_reference(pipelines->module);
    free(pipelines);
}

static Pipelines **find_link(c2s_device *device, const c2s_module *module) {
    Pipelines **link = &device->pipelines[((uintptr_t)module * 0x9E3779B97F4A7C15U >> 32) % PIPELINE_BUCKETS];
    while (*link && (*link)->module != module) link = &(*link)->next;
    return link;
}

static c2s_status upload_constants(c2s_device *device, Pipelines *pipelines, c2s_error *error) {
    const c2s_interface *interface = pipelines->module->interface;
    if (!interface->constant_size) return C2S_OK;
    TRY(queue_allocate(device, HEAP_LOCAL, interface->constant_size, &pipelines->constants, error));
    TRY(transfer_upload(device, pipelines->constants, 0, interface->constants, interface->constant_size, error));
    queue_submit(device); // launches do not list the constants among their uses, but each batch follows a barrier
    return C2S_OK;
}

c2s_status pipelines_find(c2s_device *device, c2s_module *module, Pipelines **pipelines, c2s_error *error) {
    *pipelines = *find_link(device, module);
    if (*pipelines) return C2S_OK;
    TRY(adapt_check(module, &device->adapter, error));
    pipelines_sweep(device);
    Pipelines *fresh = calloc(1, sizeof *fresh + module->interface->variant_count * sizeof *fresh->variants);
    if (!fresh) return FAIL_NO_HOST_MEMORY(error);
    fresh->module = module;
    fresh->group_divisor = adapt_group_divisor(module->interface, &device->adapter);
    module->references++;
    c2s_status status = upload_constants(device, fresh, error);
    // Another thread may have come first while the lock was dropped.
    Pipelines **link = find_link(device, module);
    if (status == C2S_OK && !*link)
        *link = fresh;
    else
        destroy_pipelines(device, fresh);
    *pipelines = *link;
    return status;
}

static void destroy_unused(c2s_device *device, bool is_closing) {
    for (uint32_t bucket = 0; bucket < PIPELINE_BUCKETS; bucket++) {
        for (Pipelines **link = &device->pipelines[bucket]; *link;) {
            Pipelines *pipelines = *link;
            if (is_closing || (pipelines->module->is_released && pipelines->last_batch <= device->queue.completed)) {
                *link = pipelines->next;
                destroy_pipelines(device, pipelines);
            } else {
                link = &pipelines->next;
            }
        }
    }
}

void pipelines_sweep(c2s_device *device) { destroy_unused(device, false); }
void pipelines_destroy_all(c2s_device *device) { destroy_unused(device, true); }
