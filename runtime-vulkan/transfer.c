// A large transfer goes through staging blocks in slices, so that the host copies one while the device moves another.
// A mapped block that no command is using needs no staging.
#include "runtime-vulkan/transfer.h"

#include <string.h>

#define SMALL_TRANSFER (16 * KIB)
#define LARGEST_SLICE (8 * MIB)

enum { READBACKS_AHEAD = 3 };

static uint64_t choose_slice(const c2s_device *device, uint64_t size) {
    uint64_t slice = size >= 4 * LARGEST_SLICE ? LARGEST_SLICE : LARGEST_SLICE / 4;
    return smaller(slice, larger(device->heap.limit / 16, SMALL_TRANSFER));
}

void transfer_on_host(c2s_device *device, Copy copy) {
    if (copy.size > SMALL_TRANSFER) lock_drop(&device->lock);
    copier_run(&device->copier, copy);
    if (copy.size > SMALL_TRANSFER) lock_take(&device->lock);
}

static void record_copy(c2s_device *device, const Block *to, uint64_t to_offset, const Block *from,
                        uint64_t from_offset, uint64_t size) {
    VkBufferCopy region = {from->offset + from_offset, to->offset + to_offset, size};
    device->vk.CmdCopyBuffer(device->queue.open->buffer, from->buffer, to->buffer, 1, &region);
}

c2s_status transfer_copy(c2s_device *device, Block *to, uint64_t to_offset, Block *from, uint64_t from_offset,
                         uint64_t size, c2s_error *error) {
    if (!size) return C2S_OK;
    Use uses[] = {{to, {to_offset, to_offset + size}, true}, {from, {from_offset, from_offset + size}, false}};
    Command *command = NULL;
    TRY(queue_begin(device, STAGE_TRANSFER, uses, 2, &command, error));
    record_copy(device, to, to_offset, from, from_offset, size);
    return C2S_OK;
}

static c2s_status begin_writing(c2s_device *device, Block *to, uint64_t offset, uint64_t size, c2s_error *error) {
    Command *command = NULL;
    return queue_begin(device, STAGE_TRANSFER, &(Use){to, {offset, offset + size}, true}, 1, &command, error);
}

static c2s_status upload_through_scratch(c2s_device *device, Block *to, uint64_t offset, const void *from,
                                         uint64_t size, c2s_error *error) {
    Block *scratch = NULL;
    uint64_t scratch_offset = 0;
    TRY(begin_writing(device, to, offset, size, error));
    TRY(queue_take_scratch(device, HEAP_HOST, size, &scratch, &scratch_offset, error));
    memcpy(scratch->host + scratch_offset, from, size);
    record_copy(device, to, offset, scratch, scratch_offset, size);
    return C2S_OK;
}

static c2s_status upload_slice(c2s_device *device, Block *to, uint64_t offset, const void *from, uint64_t size,
                               c2s_error *error) {
    Block *staging = NULL;
    TRY(queue_allocate(device, HEAP_HOST, size, &staging, error));
    transfer_on_host(device, (Copy){staging->host, from, NULL, size});
    c2s_status status = transfer_copy(device, to, offset, staging, 0, size, error);
    queue_release(device, staging);
    return status;
}

c2s_status transfer_upload(c2s_device *device, Block *to, uint64_t offset, const void *from, uint64_t size,
                           c2s_error *error) {
    if (!size) return C2S_OK;
    if (transfer_is_direct(device, to)) {
        transfer_on_host(device, (Copy){to->host + offset, from, NULL, size});
        return C2S_OK;
    }
    if (size <= SMALL_TRANSFER) return upload_through_scratch(device, to, offset, from, size, error);
    uint64_t slice = choose_slice(device, size);
    for (uint64_t done = 0; done < size; done += slice) {
        if (done) queue_submit(device);
        TRY(upload_slice(device, to, offset + done, (const char *)from + done, smaller(slice, size - done), error));
    }
    return C2S_OK;
}

// Whether the pattern repeats every four bytes. If so, `bytes` gets its first eight.
static bool repeats_by_words(const unsigned char *pattern, uint32_t pattern_size, unsigned char bytes[8]) {
    for (uint32_t i = 0; i < 8; i++) bytes[i] = pattern[i % pattern_size];
    for (uint64_t i = 0; i < 4 * (uint64_t)pattern_size; i++)
        if (pattern[i % pattern_size] != bytes[i % 4]) return false;
    return true;
}

// Vulkan fills only whole, aligned words, so the bytes around them are uploaded.
static c2s_status fill_with_words(c2s_device *device, Block *to, uint64_t offset, uint64_t size,
                                  const unsigned char bytes[8], c2s_error *error) {
    uint64_t head = smaller(size, -offset % 4);
    uint64_t tail = (size - head) % 4;
    uint64_t middle = size - head - tail;
    TRY(transfer_upload(device, to, offset, bytes, head, error));
    TRY(transfer_upload(device, to, offset + head + middle, bytes + head, tail, error));
    if (!middle) return C2S_OK;
    uint32_t word = 0;
    memcpy(&word, bytes + head, sizeof word);
    TRY(begin_writing(device, to, offset + head, middle, error));
    device->vk.CmdFillBuffer(device->queue.open->buffer, to->buffer, to->offset + offset + head, middle, word);
    return C2S_OK;
}

c2s_status transfer_fill(c2s_device *device, Block *to, uint64_t offset, uint64_t size, const void *pattern,
                         uint32_t pattern_size, c2s_error *error) {
    unsigned char bytes[8];
    if (!size) return C2S_OK;
    if (repeats_by_words(pattern, pattern_size, bytes)) return fill_with_words(device, to, offset, size, bytes, error);
    // Any other pattern is written once and then doubled.
    TRY(transfer_upload(device, to, offset, pattern, pattern_size, error));
    for (uint64_t done = pattern_size; done < size; done *= 2)
        TRY(transfer_copy(device, to, offset + done, to, offset, smaller(done, size - done), error));
    return C2S_OK;
}

c2s_status transfer_begin_readback(c2s_device *device, Block *from, uint64_t offset, uint64_t size, Readback *readback,
                                   c2s_error *error) {
    *readback = (Readback){.size = size};
    TRY(queue_allocate(device, HEAP_HOST, size, &readback->staging, error));
    c2s_status status = transfer_copy(device, readback->staging, 0, from, offset, size, error);
    readback->mark = queue_submit(device);
    if (status != C2S_OK) transfer_finish_readback(device, readback, NULL, NULL);
    return status;
}

c2s_status transfer_finish_readback(c2s_device *device, Readback *readback, void *to, c2s_error *error) {
    c2s_status status = to ? queue_wait(device, readback->mark, error) : C2S_OK;
    if (to && status == C2S_OK) transfer_on_host(device, (Copy){to, readback->staging->host, NULL, readback->size});
    queue_release(device, readback->staging);
    readback->staging = NULL;
    return status;
}

c2s_status transfer_download(c2s_device *device, Block *from, uint64_t offset, void *to, uint64_t size,
                             c2s_error *error) {
    if (from->host || !size) {
        TRY(queue_wait(device, from->last_batch, error));
        if (size) transfer_on_host(device, (Copy){to, from->host + offset, NULL, size});
        return C2S_OK;
    }
    Readback readbacks[READBACKS_AHEAD] = {0};
    uint64_t slice = choose_slice(device, size);
    uint64_t slice_count = divide_up(size, slice);
    c2s_status status = C2S_OK;
    for (uint64_t begun = 0, finished = 0; finished < slice_count && status == C2S_OK;) {
        if (begun < slice_count && begun - finished < READBACKS_AHEAD) {
            status = transfer_begin_readback(device, from, offset + begun * slice, smaller(slice, size - begun * slice),
                                             &readbacks[begun % READBACKS_AHEAD], error);
            begun++;
        } else {
            status = transfer_finish_readback(device, &readbacks[finished % READBACKS_AHEAD],
                                              (char *)to + finished * slice, error);
            finished++;
        }
    }
    for (uint32_t i = 0; i < READBACKS_AHEAD; i++) queue_release(device, readbacks[i].staging);
    return status;
}
