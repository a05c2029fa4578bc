// The memory that kernels print into. A device has one block for all its launches, in host memory, from the first
// dispatch that prints until a caller takes it.
#include "runtime-vulkan/output.h"

#include <stdlib.h>

enum { OUTPUT_SIZE = 32 << 20 };

c2s_status output_prepare(c2s_device *device, uint64_t *address, c2s_error *error) {
    if (!device->output) {
        Block *block = NULL;
        TRY(heap_allocate(device, HEAP_HOST, OUTPUT_SIZE, &block, error));
        *(c2s_output *)block->host =
            (c2s_output){.used = sizeof(c2s_output) / sizeof(uint32_t), .capacity = OUTPUT_SIZE / sizeof(uint32_t)};
        device->output = block;
    }
    device->output->last_batch = device->queue.submitted + 1;
    *address = device->output->address;
    return C2S_OK;
}

c2s_status c2s_device_take_output(c2s_device *device, c2s_memory **memory, const c2s_output **output,
                                  c2s_error *error) {
    if (!device || !memory || !output)
        return FAIL(error, C2S_ERROR_ARGUMENT, "the device, or a place for its output, is NULL");
    *memory = NULL;
    *output = NULL;
    lock_take(&device->lock);
    Block *block = device->output;
    c2s_memory *taken = block ? malloc(sizeof *taken) : NULL;
    if (!taken) {
        lock_drop(&device->lock);
        return block ? FAIL_NO_HOST_MEMORY(error) : C2S_OK;
    }
    *taken = (c2s_memory){.references = 1, .device = device, .block = block, .size = OUTPUT_SIZE, .is_shared = true};
    device->references++;
    device->output = NULL;
    queue_submit(device);
    c2s_status status = queue_wait(device, block->last_batch, error);
    lock_drop(&device->lock);
    if (status != C2S_OK) {
        c2s_memory_release(taken);
        return status;
    }
    *memory = taken;
    *output = (const c2s_output *)block->host;
    return C2S_OK;
}
