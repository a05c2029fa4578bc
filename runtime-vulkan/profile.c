// Measurements: counters, timestamps and profiles. Without the memory for one, it is left out and the work goes on.
#include "runtime-vulkan/job.h"

#include <stdlib.h>
#include <string.h>

enum { RECENT_PROFILES = 64 };

static bool create_timestamps(c2s_device *device, Batch *batch) {
    VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                  .queryCount = 2 * BATCH_COMMANDS};
    VkQueryPool pool = VK_NULL_HANDLE;
    if (device->vk.CreateQueryPool(device->handle, &info, NULL, &pool) != VK_SUCCESS) return false;
    batch->timestamps = pool;
    return true;
}

void profile_start_timing(c2s_device *device, Command *command) {
    Batch *batch = device->queue.open;
    if (!device->adapter.timestamp_bits || (!batch->timestamps && !create_timestamps(device, batch))) return;
    uint32_t query = 2 * (batch->command_count - 1);
    device->vk.CmdResetQueryPool(batch->buffer, batch->timestamps, query, 2);
    device->vk.CmdWriteTimestamp(batch->buffer, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, batch->timestamps, query);
    command->is_timed = true;
}

void profile_stop_timing(c2s_device *device, const Command *command) {
    const Batch *batch = device->queue.open;
    if (command->is_timed)
        device->vk.CmdWriteTimestamp(batch->buffer, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, batch->timestamps,
                                     2 * batch->command_count - 1);
}

void profile_collect(c2s_device *device, const Batch *batch, uint32_t command_index) {
    const Command *command = &batch->commands[command_index];
    uint64_t ticks[2];
    if (device->vk.GetQueryPoolResults(device->handle, batch->timestamps, 2 * command_index, 2, sizeof ticks, ticks,
                                       sizeof *ticks, VK_QUERY_RESULT_64_BIT) != VK_SUCCESS)
        return;
    uint64_t elapsed = (ticks[1] - ticks[0]) & UINT64_MAX >> (64 - device->adapter.timestamp_bits);
    double time = (double)elapsed * device->adapter.properties.limits.timestampPeriod;
    parts_note_time(device, command, time);
    profile_add(device, &(c2s_profile){.module = command->pipelines->module,
                                       .tag = command->tag,
                                       .device_nanoseconds = (uint64_t)time});
}

static c2s_profile *find_profile(Profiles *profiles, const c2s_module *module, uint64_t tag) {
    for (uint32_t age = 1; age <= smaller(profiles->count, RECENT_PROFILES); age++) {
        c2s_profile *profile = &profiles->items[profiles->count - age];
        if (profile->module == module && profile->tag == tag) return profile;
    }
    if (profiles->count == profiles->capacity) {
        uint32_t capacity = 2 * profiles->capacity + RECENT_PROFILES;
        c2s_profile *items = capacity > profiles->capacity ? realloc(profiles->items, capacity * sizeof *items) : NULL;
        if (!items) return NULL;
        profiles->items = items;
        profiles->capacity = capacity;
    }
    profiles->items[profiles->count] = (c2s_profile){.module = module, .tag = tag};
    return &profiles->items[profiles->count++];
}

void profile_add(c2s_device *device, const c2s_profile *cost) {
    c2s_profile *total = device->profiles.is_enabled ? find_profile(&device->profiles, cost->module, cost->tag) : NULL;
    if (!total) return;
    total->launches += cost->launches;
    total->device_nanoseconds += cost->device_nanoseconds;
    total->transfer_nanoseconds += cost->transfer_nanoseconds;
    total->uploaded += cost->uploaded;
    total->downloaded += cost->downloaded;
}

void c2s_device_set_profiling(c2s_device *device, int32_t enabled) {
    if (!device) return;
    lock_take(&device->lock);
    device->profiles.is_enabled = enabled != 0;
    lock_drop(&device->lock);
}

uint32_t c2s_device_take_profiles(c2s_device *device, c2s_profile *profiles, uint32_t capacity) {
    if (!device || !profiles) return 0;
    lock_take(&device->lock);
    queue_poll(device);
    uint32_t count = (uint32_t)smaller(capacity, device->profiles.count);
    device->profiles.count -= count;
    if (count) memcpy(profiles, device->profiles.items + device->profiles.count, count * sizeof *profiles);
    lock_drop(&device->lock);
    return count;
}

void c2s_device_counters(c2s_device *device, c2s_counters *counters) {
    if (!device || !counters) return;
    lock_take(&device->lock);
    *counters = device->counters;
    counters->memory_held = device->heap.held;
    lock_drop(&device->lock);
}
