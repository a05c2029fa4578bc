// Moves bytes between the host and blocks. These functions need the device's lock, and may drop it.
#pragma once

#include "runtime-vulkan/device.h"

// Whether the host can read and write the block itself right now.
static inline bool transfer_is_direct(const c2s_device *device, const Block *block) {
    return block->host && block->last_batch <= device->queue.completed;
}

// Copies host memory. The lock is dropped unless the copy is small.
void transfer_on_host(c2s_device *device, Copy copy);
// These are queued. The ranges of a copy must not overlap.
c2s_status transfer_copy(c2s_device *device, Block *to, uint64_t to_offset, Block *from, uint64_t from_offset,
                         uint64_t size, c2s_error *error);
c2s_status transfer_upload(c2s_device *device, Block *to, uint64_t offset, const void *from, uint64_t size,
                           c2s_error *error);
c2s_status transfer_fill(c2s_device *device, Block *to, uint64_t offset, uint64_t size, const void *pattern,
                         uint32_t pattern_size, c2s_error *error);

// A queued copy of part of a block into host-visible memory.
typedef struct Readback {
    Block *staging;
    uint64_t size, mark;
} Readback;

c2s_status transfer_begin_readback(c2s_device *device, Block *from, uint64_t offset, uint64_t size, Readback *readback,
                                   c2s_error *error);
// Waits and copies, unless `to` is NULL. Releases the staging block in any case.
c2s_status transfer_finish_readback(c2s_device *device, Readback *readback, void *to, c2s_error *error);
c2s_status transfer_download(c2s_device *device, Block *from, uint64_t offset, void *to, uint64_t size,
                             c2s_error *error);
