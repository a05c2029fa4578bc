// Times dispatches by the device's clock, for c2s_profile and for cutting long launches. These need the device's lock.
#pragma once

#include "runtime-vulkan/queue.h"

typedef struct Profiles {
    c2s_profile *items;
    uint32_t count, capacity;
    bool is_enabled;
} Profiles;

// Go before and after the dispatch of the open batch's last command. Without timestamps, they do nothing.
void profile_start_timing(c2s_device *device, Command *command);
void profile_stop_timing(c2s_device *device, const Command *command);
// Reads the time of a timed command that has finished.
void profile_collect(c2s_device *device, const Batch *batch, uint32_t command_index);
// Adds to the totals of the cost's module and tag, if profiling is on.
void profile_add(c2s_device *device, const c2s_profile *cost);
