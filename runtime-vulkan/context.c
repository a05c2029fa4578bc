// Creates the Vulkan instance and lists the devices that meet the baseline: Vulkan 1.2, buffer device addresses, Int64.
#include "runtime-vulkan/context.h"
#include "runtime-vulkan/groups.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_PHYSICAL_DEVICES = 128, MOST_QUEUE_FAMILIES = 32 };

uint32_t adapter_find_memory_type(const Adapter *adapter, uint32_t allowed, VkMemoryPropertyFlags wanted) {
    for (uint32_t type = 0; type < adapter->memory.memoryTypeCount; type++)
        if (allowed >> type & 1 && (adapter->memory.memoryTypes[type].propertyFlags & wanted) == wanted) return type;
    return C2S_NONE;
}

static void query_adapter(const InstanceFunctions *vk, Adapter *adapter) {
    adapter->properties11.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES;
    adapter->properties11.pNext = &adapter->properties12;
    adapter->properties12.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES;
    VkPhysicalDeviceProperties2 properties = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                              .pNext = &adapter->properties11};
    vk->GetPhysicalDeviceProperties2(adapter->handle, &properties);

    adapter->features11.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES;
    adapter->features11.pNext = &adapter->features12;
    adapter->features12.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES;
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          .pNext = &adapter->features11};
    vk->GetPhysicalDeviceFeatures2(adapter->handle, &features);
    adapter->features = features.features;

    vk->GetPhysicalDeviceMemoryProperties(adapter->handle, &adapter->memory);
}

static bool find_queue_family(const InstanceFunctions *vk, Adapter *adapter) {
    VkQueueFamilyProperties families[MOST_QUEUE_FAMILIES];
    uint32_t count = MOST_QUEUE_FAMILIES;
    vk->GetPhysicalDeviceQueueFamilyProperties(adapter->handle, &count, families);
    for (uint32_t family = 0; family < count; family++) {
        if (!(families[family].queueFlags & VK_QUEUE_COMPUTE_BIT)) continue;
        adapter->queue_family = family;
        adapter->timestamp_bits = families[family].timestampValidBits;
        return true;
    }
    return false;
}

static c2s_device_kind find_kind(VkPhysicalDeviceType type) {
    switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return C2S_DEVICE_DISCRETE;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return C2S_DEVICE_INTEGRATED;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return C2S_DEVICE_SOFTWARE;
    default: return C2S_DEVICE_OTHER;
    }
}

static uint32_t find_features(const Adapter *adapter) {
    const VkPhysicalDeviceVulkan12Features *features12 = &adapter->features12;
    return adapter->features.shaderFloat64 << C2S_FEATURE_FLOAT64 |
           (features12->storageBuffer8BitAccess & features12->shaderInt8) << C2S_FEATURE_STORAGE8 |
           (adapter->features11.storageBuffer16BitAccess & adapter->features.shaderInt16) << C2S_FEATURE_STORAGE16 |
           features12->shaderBufferInt64Atomics << C2S_FEATURE_ATOMICS64;
}

static void describe_adapter(Adapter *adapter) {
    c2s_device_info *info = &adapter->info;
    (void)snprintf(info->name, sizeof info->name, "%s", adapter->properties.deviceName);
    (void)snprintf(info->driver, sizeof info->driver, "%.100s %.150s", adapter->properties12.driverName,
                   adapter->properties12.driverInfo);
    // Vulkan promises a device-local memory type.
    uint32_t local = adapter_find_memory_type(adapter, UINT32_MAX, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    info->memory_size = adapter->memory.memoryHeaps[adapter->memory.memoryTypes[local].heapIndex].size;
    uint64_t largest = smaller(info->memory_size, adapter->properties11.maxMemoryAllocationSize);
    info->max_buffer_size = largest - largest % BLOCK_ALIGNMENT - BLOCK_ALIGNMENT;
    info->kind = find_kind(adapter->properties.deviceType);
    info->features = find_features(adapter);
    info->traits = quirks_find_traits(&adapter->properties12);
    info->max_group_size = adapter->properties.limits.maxComputeWorkGroupInvocations;
    info->max_shared_size = adapter->properties.limits.maxComputeSharedMemorySize;
    groups_describe(adapter);
    adapter->is_unified =
        info->kind != C2S_DEVICE_DISCRETE &&
        adapter_find_memory_type(adapter, UINT32_MAX, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | MEMORY_CACHED) != C2S_NONE;
}

static bool examine_adapter(const InstanceFunctions *vk, VkPhysicalDevice handle, Adapter *adapter) {
    *adapter = (Adapter){.handle = handle};
    vk->GetPhysicalDeviceProperties(handle, &adapter->properties);
    if (adapter->properties.apiVersion < VK_API_VERSION_1_2) return false;
    query_adapter(vk, adapter);
    if (!adapter->features.shaderInt64 || !adapter->features12.bufferDeviceAddress ||
        !adapter->features12.timelineSemaphore || !find_queue_family(vk, adapter))
        return false;
    groups_query(vk, adapter);
    describe_adapter(adapter);
    return true;
}

static bool is_better(const c2s_device_info *info, const c2s_device_info *other) {
    return info->kind != other->kind ? info->kind < other->kind : info->memory_size > other->memory_size;
}

// A driver that cannot start is the same to us as no driver; only a lack of memory is an error.
static c2s_status forgive_missing_driver(VkResult result, c2s_error *error) {
    return result == VK_ERROR_OUT_OF_HOST_MEMORY ? FAIL_NO_HOST_MEMORY(error) : C2S_OK;
}

static c2s_status list_adapters(c2s_context *context, c2s_error *error) {
    VkPhysicalDevice handles[MOST_PHYSICAL_DEVICES];
    uint32_t count = MOST_PHYSICAL_DEVICES;
    VkResult result = context->vk.EnumeratePhysicalDevices(context->instance, &count, handles);
    if (result < VK_SUCCESS || !count) return forgive_missing_driver(result, error);
    context->adapters = calloc(count, sizeof *context->adapters);
    if (!context->adapters) return FAIL_NO_HOST_MEMORY(error);
    for (uint32_t i = 0; i < count; i++) {
        Adapter adapter;
        if (!examine_adapter(&context->vk, handles[i], &adapter)) continue;
        uint32_t place = context->adapter_count++;
        for (; place && is_better(&adapter.info, &context->adapters[place - 1].info); place--)
            context->adapters[place] = context->adapters[place - 1];
        context->adapters[place] = adapter;
    }
    return C2S_OK;
}

static c2s_status start_vulkan(c2s_context *context, c2s_error *error) {
    if (!system_load_vulkan() || !vkEnumerateInstanceVersion) return C2S_OK;
    VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "cil2spv", .apiVersion = VK_API_VERSION_1_2};
    const char *extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &application,
        .enabledExtensionCount = 1,
        .ppEnabledExtensionNames = &extension,
    };
    // Asking which extensions exist would load every driver once more.
    VkInstance instance = VK_NULL_HANDLE;
    VkResult result = vkCreateInstance(&info, NULL, &instance);
    if (result == VK_ERROR_EXTENSION_NOT_PRESENT) {
        info.enabledExtensionCount = 0;
        result = vkCreateInstance(&info, NULL, &instance);
    }
    if (result != VK_SUCCESS) return forgive_missing_driver(result, error);
    context->instance = instance;
#define INSTANCE(name) context->vk.name = (PFN_vk##name)vkGetInstanceProcAddr(instance, "vk" #name);
#define DEVICE(name)
#include "runtime-vulkan/functions.def"
    if (!info.enabledExtensionCount) context->vk.SetDebugUtilsObjectNameEXT = NULL;
    return list_adapters(context, error);
}

c2s_status c2s_context_create(c2s_context **context, c2s_error *error) {
    if (!context) return FAIL(error, C2S_ERROR_ARGUMENT, "there is no place for the context");
    *context = calloc(1, sizeof **context);
    if (!*context) return FAIL_NO_HOST_MEMORY(error);
    (*context)->references = 1;
    c2s_status status = start_vulkan(*context, error);
    if (status != C2S_OK) {
        c2s_context_release(*context);
        *context = NULL;
    }
    return status;
}

void c2s_context_release(c2s_context *context) {
    if (!context || --context->references) return;
    if (context->instance) context->vk.DestroyInstance(context->instance, NULL);
    free(context->adapters);
    free(context);
}

uint32_t c2s_context_device_count(const c2s_context *context) { return context ? context->adapter_count : 0; }

const c2s_device_info *c2s_context_device_info(const c2s_context *context, uint32_t index) {
    return index < c2s_context_device_count(context) ? &context->adapters[index].info : NULL;
}
