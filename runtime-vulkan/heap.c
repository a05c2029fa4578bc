// Sizes are rounded up to classes, and each class has slabs: Vulkan allocations cut into equal blocks. A new slab is as
// large as its class's others together, up to a bound, so that Vulkan sees few allocations and little lies unused.
#include "runtime-vulkan/device.h"

#include <inttypes.h>
#include <stdlib.h>

#define SMALLEST_SLAB (256 * KIB)
#define LARGEST_SHARED_SLAB (64 * MIB)
#define FINE_CLASSES_FROM (64 * KIB)

enum { BORROWED_CLASSES = 4 * 8 }; // four doublings

typedef struct Slab {
    struct Slab *next;
    VkDeviceMemory memory;
    VkBuffer buffer;
    uint64_t size;
    uint64_t counted; // towards the heap's limit
    uint32_t used;
    Block *free_blocks;
    Block blocks[];
} Slab;

// Small classes are powers of two; large ones have eight steps from one to the next.
static uint64_t class_capacity(uint64_t size, uint32_t *class_index) {
    uint64_t last = larger(size, BLOCK_ALIGNMENT) - 1;
    uint32_t power = 63 - (uint32_t)__builtin_clzll(last);
    uint64_t eighths = size > FINE_CLASSES_FROM ? (last >> (power - 3)) + 1 : 16;
    *class_index = 8 * power + (uint32_t)eighths - 9;
    return eighths << (power - 3);
}

static uint32_t choose_memory_type(const Adapter *adapter, HeapKind kind, uint32_t allowed) {
    VkMemoryPropertyFlags wanted = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    if (adapter->is_unified)
        wanted |= MEMORY_CACHED;
    else if (kind == HEAP_HOST)
        wanted = MEMORY_CACHED;
    else if (kind == HEAP_WINDOW)
        wanted |= MEMORY_MAPPED;
    uint32_t type = adapter_find_memory_type(adapter, allowed, wanted);
    // Vulkan promises every buffer a mapped, coherent type.
    return type != C2S_NONE ? type : adapter_find_memory_type(adapter, allowed, MEMORY_MAPPED);
}

static void destroy_slab(c2s_device *device, Slab *slab) {
    device->vk.DestroyBuffer(device->handle, slab->buffer, NULL);
    device->vk.FreeMemory(device->handle, slab->memory, NULL);
    device->heap.allocations -= slab->memory != VK_NULL_HANDLE;
    device->heap.held -= slab->counted;
    free(slab);
}

// Asking for more than these limits is not an allocation that fails, but a call that Vulkan forbids.
static VkResult check_limits(const c2s_device *device, const VkMemoryAllocateInfo *info) {
    const Adapter *adapter = &device->adapter;
    if (device->heap.allocations >= adapter->properties.limits.maxMemoryAllocationCount)
        return VK_ERROR_TOO_MANY_OBJECTS;
    bool fits = info->allocationSize <= adapter_heap_size(adapter, info->memoryTypeIndex);
    return fits ? VK_SUCCESS : VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

static VkResult back_slab(c2s_device *device, Slab *slab, HeapKind kind) {
    VkBufferCreateInfo buffer_info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = slab->size + BLOCK_ALIGNMENT,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
    };
    VkBuffer buffer = VK_NULL_HANDLE;
    VkResult result = device->vk.CreateBuffer(device->handle, &buffer_info, NULL, &buffer);
    if (result != VK_SUCCESS) return result;
    slab->buffer = buffer;

    VkMemoryRequirements requirements;
    device->vk.GetBufferMemoryRequirements(device->handle, buffer, &requirements);
    VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo memory_info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = &flags,
        .allocationSize = requirements.size,
        .memoryTypeIndex = choose_memory_type(&device->adapter, kind, requirements.memoryTypeBits),
    };
    VkDeviceMemory memory = VK_NULL_HANDLE;
    result = check_limits(device, &memory_info);
    if (result == VK_SUCCESS) result = device->vk.AllocateMemory(device->handle, &memory_info, NULL, &memory);
    if (result != VK_SUCCESS) return result;
    device->heap.allocations++;
    slab->memory = memory;
    return device->vk.BindBufferMemory(device->handle, buffer, memory, 0);
}

static VkResult cut_slab(c2s_device *device, Slab *slab, HeapKind kind, uint64_t capacity) {
    void *host = NULL;
    if (kind != HEAP_LOCAL || device->adapter.is_unified) {
        VkResult result = device->vk.MapMemory(device->handle, slab->memory, 0, VK_WHOLE_SIZE, 0, &host);
        if (result != VK_SUCCESS) return result;
    }
    VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, .buffer = slab->buffer};
    uint64_t address = device->vk.GetBufferDeviceAddress(device->handle, &info);
    for (uint64_t i = slab->size / capacity; i-- > 0;) {
        uint64_t offset = -address % BLOCK_ALIGNMENT + i * capacity;
        slab->blocks[i] = (Block){
            .slab = slab,
            .next = slab->free_blocks,
            .kind = kind,
            .buffer = slab->buffer,
            .offset = offset,
            .capacity = capacity,
            .address = address + offset,
            .host = host ? (char *)host + offset : NULL,
        };
        slab->free_blocks = &slab->blocks[i];
    }
    return VK_SUCCESS;
}

static VkResult add_slab(c2s_device *device, HeapKind kind, Slab **list, uint64_t capacity, uint64_t count) {
    Heap *heap = &device->heap;
    uint64_t counted = kind == HEAP_LOCAL || device->adapter.is_unified ? capacity * count : 0;
    if (counted > heap->limit - heap->held) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    Slab *slab = calloc(1, sizeof *slab + count * sizeof *slab->blocks);
    if (!slab) return VK_ERROR_OUT_OF_HOST_MEMORY;
    slab->size = capacity * count;
    uint64_t start = system_now();
    VkResult result = back_slab(device, slab, kind);
    if (result == VK_SUCCESS) result = cut_slab(device, slab, kind, capacity);
    device->counters.setup_nanoseconds += system_now() - start;
    if (result != VK_SUCCESS) {
        destroy_slab(device, slab);
        return result;
    }
    slab->counted = counted;
    slab->next = *list;
    *list = slab;
    heap->held += counted;
    heap->idle += slab->size;
    return VK_SUCCESS;
}

static Block *take_from_class(c2s_device *device, HeapKind kind, uint32_t class_index, uint64_t size) {
    for (Slab *slab = device->heap.slabs[kind][class_index]; slab; slab = slab->next) {
        Block *block = slab->free_blocks;
        if (!block || block->capacity < size) continue;
        slab->free_blocks = block->next;
        if (!slab->used++) device->heap.idle -= slab->size;
        block->id = ++device->heap.last_id;
        return block;
    }
    return NULL;
}

static Block *take_from_classes(c2s_device *device, HeapKind kind, uint64_t size, uint32_t class_count) {
    if (size > device->adapter.info.max_buffer_size) return NULL;
    uint32_t first = 0;
    class_capacity(size, &first);
    Block *block = NULL;
    for (uint32_t index = first; !block && index < first + class_count && index < HEAP_CLASS_COUNT; index++)
        block = take_from_class(device, kind, index, size);
    return block;
}

Block *heap_reuse(c2s_device *device, HeapKind kind, uint64_t size) { return take_from_classes(device, kind, size, 1); }

Block *heap_borrow(c2s_device *device, HeapKind kind, uint64_t size) {
    return take_from_classes(device, kind, size, size > FINE_CLASSES_FROM ? BORROWED_CLASSES : 1);
}

c2s_status heap_allocate(c2s_device *device, HeapKind kind, uint64_t size, Block **block, c2s_error *error) {
    Heap *heap = &device->heap;
    *block = heap_reuse(device, kind, size);
    if (*block) return C2S_OK;
    uint64_t largest = device->adapter.info.max_buffer_size;
    if (size > largest)
        return FAIL(error, C2S_ERROR_MEMORY,
                    "%" PRIu64 " bytes are more than the largest buffer of %s, %" PRIu64 " bytes", size,
                    device->adapter.info.name, largest);
    if (heap->idle > smaller(heap->limit / 4, 2048 * MIB)) heap_trim(device);

    uint32_t class_index = 0;
    uint64_t capacity = smaller(class_capacity(size, &class_index), largest);
    Slab **list = &heap->slabs[kind][class_index];
    uint64_t slab_size = 0;
    for (const Slab *slab = *list; slab; slab = slab->next) slab_size += slab->size;
    slab_size = smaller(larger(slab_size, SMALLEST_SLAB), smaller(LARGEST_SHARED_SLAB, heap->limit / 32));
    VkResult result = add_slab(device, kind, list, capacity, larger(slab_size / capacity, 1));
    if (result != VK_SUCCESS) {
        heap_trim(device);
        result = add_slab(device, kind, list, round_up(larger(size, 1), BLOCK_ALIGNMENT), 1);
    }
    if (result != VK_SUCCESS && kind == HEAP_WINDOW) return heap_allocate(device, HEAP_HOST, size, block, error);
    if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY)
        return FAIL(error, C2S_ERROR_MEMORY,
                    "out of device memory: no room for %" PRIu64 " bytes, with %" PRIu64 " of %" PRIu64 " in use", size,
                    heap->held, heap->limit);
    TRY(error_from_vulkan(error, result, "allocate memory"));
    *block = heap_reuse(device, kind, size);
    return C2S_OK;
}

void heap_free(c2s_device *device, Block *block) {
    Slab *slab = block->slab;
    block->next = slab->free_blocks;
    slab->free_blocks = block;
    if (!--slab->used) device->heap.idle += slab->size;
}

void heap_trim(c2s_device *device) {
    for (uint32_t kind = 0; kind < HEAP_KIND_COUNT; kind++) {
        for (uint32_t class_index = 0; class_index < HEAP_CLASS_COUNT; class_index++) {
            for (Slab **link = &device->heap.slabs[kind][class_index]; *link;) {
                Slab *slab = *link;
                if (slab->used) {
                    link = &slab->next;
                    continue;
                }
                *link = slab->next;
                destroy_slab(device, slab);
            }
        }
    }
    device->heap.idle = 0;
}
