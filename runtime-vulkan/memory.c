// Buffers as callers see them: the checks, the lock and the counters around transfer.c.
#include "runtime-vulkan/memory.h"
#include "runtime-vulkan/transfer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct c2s_download {
    c2s_memory *memory;
    Readback readback;
};

c2s_status memory_check_range(const c2s_memory *memory, uint64_t offset, uint64_t size, c2s_error *error) {
    if (!memory) return FAIL(error, C2S_ERROR_ARGUMENT, "the buffer is NULL");
    if (offset > memory->size || size > memory->size - offset)
        return FAIL(error, C2S_ERROR_ARGUMENT,
                    "%" PRIu64 " bytes at offset %" PRIu64 " do not fit a buffer of %" PRIu64 " bytes", size, offset,
                    memory->size);
    return C2S_OK;
}

static c2s_status check_transfer(const c2s_memory *memory, uint64_t offset, const void *host, uint64_t size,
                                 c2s_error *error) {
    if (!host && size) return FAIL(error, C2S_ERROR_ARGUMENT, "the host memory is NULL");
    return memory_check_range(memory, offset, size, error);
}

// Ends a call that queued commands: waits for them if it must, and drops the lock.
static c2s_status leave(c2s_device *device, bool waits, c2s_status status, c2s_error *error) {
    if (waits && status == C2S_OK) status = queue_wait(device, queue_submit(device), error);
    keeper_hand_over(device, false);
    if (status == C2S_OK) status = queue_check(device, error);
    lock_drop(&device->lock);
    return status;
}

static c2s_status zero_block(c2s_device *device, Block *block, uint64_t size, c2s_error *error) {
    if (!transfer_is_direct(device, block)) return transfer_fill(device, block, 0, round_up(size, 4), "", 1, error);
    lock_drop(&device->lock);
    memset(block->host, 0, size);
    lock_take(&device->lock);
    return C2S_OK;
}

c2s_status c2s_memory_create(c2s_device *device, uint64_t size, uint32_t flags, c2s_memory **memory, c2s_error *error) {
    if (memory) *memory = NULL;
    if (!device || !memory) return FAIL(error, C2S_ERROR_ARGUMENT, "the device, or the place for the buffer, is NULL");
    c2s_memory *created = calloc(1, sizeof *created);
    if (!created) return FAIL_NO_HOST_MEMORY(error);
    created->references = 1;
    created->device = device;
    created->size = size;
    created->is_shared = flags & C2S_MEMORY_SHARED;
    device->references++;
    lock_take(&device->lock);
    c2s_status status =
        queue_allocate(device, created->is_shared ? HEAP_HOST : HEAP_LOCAL, size, &created->block, error);
    if (status == C2S_OK && !(flags & C2S_MEMORY_OVERWRITTEN)) status = zero_block(device, created->block, size, error);
    status = leave(device, false, status, error);
    if (status == C2S_OK)
        *memory = created;
    else
        c2s_memory_release(created);
    return status;
}

void c2s_memory_release(c2s_memory *memory) {
    if (!memory || --memory->references) return;
    c2s_device *device = memory->device;
    lock_take(&device->lock);
    queue_release(device, memory->block);
    keeper_start(device);
    lock_drop(&device->lock);
    free(memory);
    c2s_device_release(device);
}

uint64_t c2s_memory_address(const c2s_memory *memory) { return memory ? memory->block->address : 0; }

void *c2s_memory_host(const c2s_memory *memory) { return memory && memory->is_shared ? memory->block->host : NULL; }

c2s_status c2s_memory_upload(c2s_memory *to, uint64_t offset, const void *from, uint64_t size, c2s_error *error) {
    TRY(check_transfer(to, offset, from, size, error));
    c2s_device *device = to->device;
    lock_take(&device->lock);
    c2s_status status = transfer_upload(device, to->block, offset, from, size, error);
    if (status == C2S_OK) device->counters.uploaded += size;
    return leave(device, to->is_shared, status, error);
}

static c2s_status copy_through_temporary(c2s_device *device, Block *block, uint64_t to_offset, uint64_t from_offset,
                                         uint64_t size, c2s_error *error) {
    Block *temporary = NULL;
    TRY(queue_allocate(device, HEAP_LOCAL, size, &temporary, error));
    c2s_status status = transfer_copy(device, temporary, 0, block, from_offset, size, error);
    if (status == C2S_OK) status = transfer_copy(device, block, to_offset, temporary, 0, size, error);
    queue_release(device, temporary);
    return status;
}

c2s_status c2s_memory_copy(c2s_memory *to, uint64_t to_offset, c2s_memory *from, uint64_t from_offset, uint64_t size,
                           c2s_error *error) {
    TRY(memory_check_range(to, to_offset, size, error));
    TRY(memory_check_range(from, from_offset, size, error));
    c2s_device *device = to->device;
    if (from->device != device) return FAIL(error, C2S_ERROR_ARGUMENT, "the buffers belong to different devices");
    bool overlaps = to == from && larger(to_offset, from_offset) - smaller(to_offset, from_offset) < size;
    lock_take(&device->lock);
    c2s_status status = overlaps ? copy_through_temporary(device, to->block, to_offset, from_offset, size, error)
                                 : transfer_copy(device, to->block, to_offset, from->block, from_offset, size, error);
    return leave(device, to->is_shared || from->is_shared, status, error);
}

c2s_status c2s_memory_fill(c2s_memory *to, uint64_t offset, uint64_t size, const void *pattern, uint32_t pattern_size,
                           c2s_error *error) {
    TRY(memory_check_range(to, offset, size, error));
    if (!pattern || !pattern_size || size % pattern_size)
        return FAIL(error, C2S_ERROR_ARGUMENT, "a fill needs a pattern whose size divides its own");
    lock_take(&to->device->lock);
    c2s_status status = transfer_fill(to->device, to->block, offset, size, pattern, pattern_size, error);
    return leave(to->device, to->is_shared, status, error);
}

// Ends a download of the buffer as it was at `mark`.
static c2s_status report_download(c2s_memory *memory, uint64_t size, uint64_t mark, c2s_error *error) {
    memory->device->counters.downloaded += size;
    return faults_report(&memory->device->faults, mark, &(Use){.block = memory->block}, 1, error);
}

c2s_status c2s_memory_download(c2s_memory *from, uint64_t offset, void *to, uint64_t size, c2s_error *error) {
    TRY(check_transfer(from, offset, to, size, error));
    c2s_device *device = from->device;
    lock_take(&device->lock);
    c2s_status status = transfer_download(device, from->block, offset, to, size, error);
    if (status == C2S_OK) status = report_download(from, size, UINT64_MAX, error);
    return leave(device, false, status, error);
}

c2s_status c2s_download_begin(c2s_memory *from, uint64_t offset, uint64_t size, c2s_download **download,
                              c2s_error *error) {
    if (!download) return FAIL(error, C2S_ERROR_ARGUMENT, "there is no place for the download");
    *download = NULL;
    TRY(memory_check_range(from, offset, size, error));
    c2s_download *begun = calloc(1, sizeof *begun);
    if (!begun) return FAIL_NO_HOST_MEMORY(error);
    begun->memory = from;
    from->references++;
    lock_take(&from->device->lock);
    c2s_status status = transfer_begin_readback(from->device, from->block, offset, size, &begun->readback, error);
    status = leave(from->device, from->is_shared, status, error);
    if (status == C2S_OK)
        *download = begun;
    else
        c2s_download_finish(begun, NULL, NULL);
    return status;
}

c2s_status c2s_download_finish(c2s_download *download, void *to, c2s_error *error) {
    if (!download) return FAIL(error, C2S_ERROR_ARGUMENT, "the download is NULL");
    c2s_memory *memory = download->memory;
    Readback *readback = &download->readback;
    char nothing = 0;
    if (!readback->size && readback->staging) to = &nothing; // an empty array has no address, but still waits
    lock_take(&memory->device->lock);
    c2s_status status = transfer_finish_readback(memory->device, readback, to, error);
    if (to && status == C2S_OK) status = report_download(memory, readback->size, readback->mark, error);
    lock_drop(&memory->device->lock);
    free(download);
    c2s_memory_release(memory);
    return status;
}
